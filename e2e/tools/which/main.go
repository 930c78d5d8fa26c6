// Command which prints the path of each named tool, installing it first if
// need be. With no name it does so for all but the peers.
package main

import (
	"fmt"
	"log"
	"os"
	"slices"

	"rollcall.dev/rollcall/e2e/tools"
)

func main() {
	log.SetFlags(0)
	for _, tool := range chosen(os.Args[1:]) {
		path, err := tool.Path()
		if err != nil {
			log.Fatal(err)
		}
		fmt.Println(path)
	}
}

func chosen(names []string) []tools.Tool {
	if len(names) == 0 {
		return tools.All
	}
	var found []tools.Tool
	known := slices.Concat(tools.All, tools.Peers)
	for _, name := range names {
		i := slices.IndexFunc(known, func(tool tools.Tool) bool { return tool.Name == name })
		if i < 0 {
			log.Fatalf("no tool is named %q: see e2e/tools/tools.go", name)
		}
		found = append(found, known[i])
	}
	return found
}
