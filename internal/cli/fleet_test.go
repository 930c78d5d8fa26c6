package cli

import (
	"slices"
	"strings"
	"testing"
)

func TestContextsAreChosenByNameOrPattern(t *testing.T) {
	const eks = "arn:aws:eks:eu-west-1:123456789012:cluster/prod-eu"
	contexts := []string{"staging", "prod-2", "prod-1", eks, "odd[1]", "a,b"}
	for _, c := range []struct{ patterns, want []string }{
		{[]string{"prod-*"}, []string{"prod-1", "prod-2"}},
		{[]string{"*prod-*"}, []string{eks, "prod-1", "prod-2"}},
		{[]string{"arn:*"}, []string{eks}},
		{[]string{"*/prod-??"}, []string{eks}},
		{[]string{eks}, []string{eks}},
		{[]string{"staging, prod-[2-9]"}, []string{"prod-2", "staging"}},
		{[]string{"prod-[!2]"}, []string{"prod-1"}},
		{[]string{"prod-1", "prod-*"}, []string{"prod-1", "prod-2"}},
		{[]string{"odd[1]", "a,b"}, []string{"a,b", "odd[1]"}},
	} {
		if got, err := (fleetFlags{patterns: c.patterns}).choose(contexts); err != nil || !slices.Equal(got, c.want) {
			t.Errorf("%q chose %q, %v; want %q", c.patterns, got, err, c.want)
		}
	}
	for pattern, want := range map[string]string{
		"prod":             `no context matches "prod"`,
		"prod-*,stageing*": `no context matches "stageing*"`,
		"":                 "empty pattern",
		"staging,":         "empty pattern",
		"prod-[":           "not a valid pattern",
	} {
		if _, err := (fleetFlags{patterns: []string{pattern}}).choose(contexts); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%q gave %v, want %q", pattern, err, want)
		}
	}
}
