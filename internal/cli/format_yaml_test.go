package cli

import (
	"fmt"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"sigs.k8s.io/yaml"
)

func TestLargeYAMLIsWhatOneConversionGives(t *testing.T) {
	var members []map[string]any
	for i := range 3000 {
		members = append(members, map[string]any{"name": fmt.Sprint(i), "message": "a\n\n  b\n", "empty": []string{}, "text": strings.Repeat("x", 60)})
	}
	value := map[string]any{"kind": "yes", "spec": map[string]any{"items": []any{map[string]any{"a": 1, "members": members}, nil}}}
	got, err := encode(formatYAML, value)
	want, _ := yaml.Marshal(value)
	if err != nil || len(got) < yamlChunk || got != string(want) {
		t.Errorf("%d bytes, %v: %.2000s", len(got), err, cmp.Diff(string(want), got))
	}
}
