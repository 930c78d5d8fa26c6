package catalog

import (
	"io/fs"
	"regexp"
	"testing"

	"sigs.k8s.io/yaml"
)

// sourceLine is a repository with a path in it, or the address of a document.
var sourceLine = regexp.MustCompile(`\A# Source: ([\w.-]+/[\w.-]+ \S+|https://\S+)\n`)

func TestEveryFileNamesASourceAndOnlyKnownFields(t *testing.T) {
	t.Parallel()
	names, err := fs.Glob(files, "rules/*")
	if err != nil || len(names) == 0 {
		t.Fatalf("found %d files: %v", len(names), err)
	}
	for _, name := range names {
		data, err := files.ReadFile(name)
		if err != nil {
			t.Fatal(err)
		}
		if !sourceLine.Match(data) {
			t.Errorf(`%s must start with "# Source: OWNER/REPO PATH" or "# Source: URL"`, name)
		}
		// Projects would drop a misspelled test without a word. UnmarshalStrict would refuse merge keys too.
		if err := yaml.Unmarshal(data, new([]Rule), yaml.DisallowUnknownFields); err != nil {
			t.Errorf("%s: %v", name, err)
		}
	}
}
