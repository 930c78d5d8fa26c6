package flux

import (
	"crypto/sha256"
	"fmt"
	"slices"
	"strings"

	yamlv2 "go.yaml.in/yaml/v2"
	"sigs.k8s.io/yaml"
)

// DigestValues returns what helm-controller records as lastAttemptedConfigDigest for
// some YAML documents, of which later ones win. It is empty if one holds no values.
func DigestValues(documents []string) string {
	merged := map[string]any{}
	for _, document := range documents {
		var values map[string]any
		if yaml.Unmarshal([]byte(document), &values) != nil {
			return ""
		}
		overlay(merged, values)
	}
	var encoded []byte
	if len(merged) > 0 {
		ordered := yaml.JSONObjectToYAMLObject(merged)
		sortKeys(ordered)
		var err error
		if encoded, err = yamlv2.Marshal(ordered); err != nil {
			return ""
		}
	}
	return fmt.Sprintf("sha256:%x", sha256.Sum256(encoded))
}

func overlay(base, top map[string]any) {
	for key, value := range top {
		below, _ := base[key].(map[string]any)
		if above, isMap := value.(map[string]any); isMap && below != nil {
			overlay(below, above)
		} else {
			base[key] = value
		}
	}
}

func sortKeys(value any) {
	switch value := value.(type) {
	case yamlv2.MapSlice:
		slices.SortFunc(value, func(a, b yamlv2.MapItem) int { return strings.Compare(fmt.Sprint(a.Key), fmt.Sprint(b.Key)) })
		for _, item := range value {
			sortKeys(item.Value)
		}
	case []any:
		for _, item := range value {
			sortKeys(item)
		}
	}
}
