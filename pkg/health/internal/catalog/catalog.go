// Package catalog holds the built-in rules for widely used operators: a file
// for each project, with a list of HealthRule specs.
package catalog

import (
	"embed"
	"fmt"
	"path"
	"strings"

	"sigs.k8s.io/yaml"

	rollcallv1alpha1 "rollcall.dev/rollcall/pkg/apis/rollcall/v1alpha1"
)

//go:embed rules/*.yaml
var files embed.FS

// Project is the rules for one operator.
type Project struct {
	Name  string
	Rules []Rule
}

// Rule is a HealthRule's spec, with the tests that only a built-in rule has.
// Current may be left out: the conventions then decide what no other test does,
// except that an object without a status waits for one for ever.
type Rule struct {
	rollcallv1alpha1.HealthRuleSpec `json:",inline"`
	// Stale holds while the status is about an older spec. It replaces status.observedGeneration.
	Stale string `json:"stale"`
	// Passing holds in a trouble that usually passes: InProgress, and Failed once stuck.
	Passing string `json:"passing"`
	// Failing holds in a failure that may not last: InProgress, and Failed after a minute.
	Failing string `json:"failing"`
}

// Projects parses the rules, in order of name. It panics on a malformed file,
// which is a fault of the build that any test of this module's verdicts shows.
func Projects() []Project {
	entries, err := files.ReadDir("rules")
	if err != nil {
		panic(err)
	}
	projects := make([]Project, len(entries))
	for i, entry := range entries {
		projects[i].Name = strings.TrimSuffix(entry.Name(), ".yaml")
		data, err := files.ReadFile(path.Join("rules", entry.Name()))
		if err == nil {
			err = yaml.Unmarshal(data, &projects[i].Rules)
		}
		if err != nil {
			panic(fmt.Errorf("built-in rules %s: %w", entry.Name(), err))
		}
	}
	return projects
}
