// Command valuestable rewrites the table at the end of a chart's README from the comments in its values.yaml.
package main

import (
	"bytes"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"
)

const marker = "<!-- Generated from values.yaml by make generate. -->\n"

func main() {
	if len(os.Args) != 2 {
		fmt.Fprintln(os.Stderr, "usage: valuestable CHART")
		os.Exit(2)
	}
	if err := rewrite(os.Args[1]); err != nil {
		fmt.Fprintln(os.Stderr, "valuestable:", err)
		os.Exit(1)
	}
}

func rewrite(dir string) error {
	chart, err := os.OpenRoot(dir)
	if err != nil {
		return err
	}
	defer chart.Close()
	text, err := chart.ReadFile("values.yaml")
	if err != nil {
		return err
	}
	var document yaml.Node
	if err := yaml.Unmarshal(text, &document); err != nil {
		return err
	}
	readme, err := chart.ReadFile("README.md")
	if err != nil {
		return err
	}
	intro, _, found := bytes.Cut(readme, []byte(marker))
	if !found {
		return fmt.Errorf("%s lacks the line %s", filepath.Join(dir, "README.md"), marker)
	}
	table := bytes.NewBufferString(string(intro) + marker + "\n| value | default | meaning |\n|---|---|---|\n")
	if err := writeRows(table, "", document.Content[0]); err != nil {
		return err
	}
	return chart.WriteFile("README.md", table.Bytes(), 0o600)
}

// writeRows gives each key with a comment a row. A key may go without one only if keys below it have theirs.
func writeRows(table *bytes.Buffer, prefix string, mapping *yaml.Node) error {
	for pair := range slices.Chunk(mapping.Content, 2) {
		key, value := pair[0], pair[1]
		name := prefix + key.Value
		meaning := strings.TrimPrefix(strings.ReplaceAll(key.HeadComment, "\n#", ""), "# ")
		switch {
		case isSection(value):
			if meaning != "" {
				fmt.Fprintf(table, "| `%s` | | %s |\n", name, meaning)
			}
			if err := writeRows(table, name+".", value); err != nil {
				return err
			}
		case meaning == "":
			return fmt.Errorf("the value %s has no comment above it", name)
		default:
			shown, err := asJSON(value)
			if err != nil {
				return fmt.Errorf("%s: %w", name, err)
			}
			fmt.Fprintf(table, "| `%s` | `%s` | %s |\n", name, shown, meaning)
		}
	}
	return nil
}

func isSection(value *yaml.Node) bool {
	return value.Kind == yaml.MappingNode && slices.ContainsFunc(value.Content, func(n *yaml.Node) bool { return n.HeadComment != "" })
}

func asJSON(value *yaml.Node) ([]byte, error) {
	var decoded any
	if err := value.Decode(&decoded); err != nil {
		return nil, err
	}
	return json.Marshal(decoded)
}
