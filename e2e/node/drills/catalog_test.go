package drills

import (
	"regexp"
	"slices"
	"testing"

	"k8s.io/apimachinery/pkg/util/validation"
)

// Most drills are played only by hand, so this finds their slips without a node.
func TestEveryDrillCanBePlayed(t *testing.T) {
	taken := map[string]bool{}
	for _, drill := range All {
		if problems := validation.IsDNS1123Label(drill.Name); len(problems) > 0 || taken[drill.Name] {
			t.Errorf("%q cannot name a namespace of its own: %q", drill.Name, problems)
		}
		taken[drill.Name] = true
		for _, objects := range append(slices.Clone(drill.Before), drill.Deploy) {
			if text, err := objects.manifests(); err != nil || len(text) == 0 {
				t.Errorf("%s has a deploy with no manifests: %v", drill.Name, err)
			}
		}
		for _, pattern := range drill.Cause {
			if compiled, err := regexp.Compile(pattern); err != nil || compiled.MatchString("") {
				t.Errorf("%s: the pattern %q is invalid or matches anything: %v", drill.Name, pattern, err)
			}
		}
	}
}
