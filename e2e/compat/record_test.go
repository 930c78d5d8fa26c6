package compat

import (
	"flag"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"rollcall.dev/rollcall/e2e/tools"
)

var recordFrom = flag.String("record", "", "absolute path of a release's checkout, after `make build`, to write testdata/release from")

func recording() bool { return *recordFrom != "" }

// product is what the tests look at: this checkout, or the release being recorded.
type product struct{ root, controller, plugin string }

func productUnderTest(t *testing.T) product {
	t.Helper()
	if recording() {
		bin := filepath.Join(*recordFrom, "bin")
		return product{*recordFrom, filepath.Join(bin, "rollcall"), filepath.Join(bin, "kubectl-rollcall")}
	}
	root, err := tools.Root()
	must(t, err)
	controller, err := tools.Rollcall()
	must(t, err)
	plugin, err := tools.Plugin()
	must(t, err)
	return product{root, controller, plugin}
}

func recordPath(name string) string { return filepath.Join("testdata", "release", name) }

// recorded returns a file of the record. When recording, it first writes it.
func recorded(t *testing.T, name string, content func() string) string {
	t.Helper()
	if recording() {
		must(t, os.WriteFile(recordPath(name), []byte(content()), 0o644))
	}
	return readFile(t, recordPath(name))
}

// expectKept fails for each line of a recorded list that the product lacks.
func expectKept(t *testing.T, name string, present []string) {
	t.Helper()
	released := recorded(t, name, func() string { return asList(present) })
	expectAll(t, name, strings.Split(strings.TrimSuffix(released, "\n"), "\n"), present)
}

func asList(lines []string) string {
	return strings.Join(slices.Compact(slices.Sorted(slices.Values(lines))), "\n") + "\n"
}

// expectAll allows additions. A line of the form "name: value" that is missing
// is shown beside the new values of that name.
func expectAll(t *testing.T, source string, released, present []string) {
	t.Helper()
	for _, line := range released {
		if slices.Contains(present, line) {
			continue
		}
		name, _, _ := strings.Cut(line, ": ")
		now := slices.DeleteFunc(slices.Clone(present), func(other string) bool {
			return !strings.HasPrefix(other, name+": ") || slices.Contains(released, other)
		})
		if len(now) == 0 {
			t.Errorf("%s: removed since the release: %s", source, line)
		} else {
			t.Errorf("%s: changed since the release:\nwas %s\nnow %s", source, line, strings.Join(now, "\nnow "))
		}
	}
}

func readFile(t *testing.T, path ...string) string {
	t.Helper()
	content, err := os.ReadFile(filepath.Join(path...))
	must(t, err)
	return string(content)
}

// outputOf runs a command that must succeed, and returns its standard output.
func outputOf(t *testing.T, cmd *exec.Cmd) string {
	t.Helper()
	var stderr strings.Builder
	cmd.Stderr = &stderr
	stdout, err := cmd.Output()
	if err != nil {
		t.Fatalf("%s: %v\n%s", cmd, err, &stderr)
	}
	return string(stdout)
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}
