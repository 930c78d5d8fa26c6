package health

import (
	"maps"
	"slices"
	"strings"
	"sync"

	"k8s.io/apimachinery/pkg/runtime/schema"

	"rollcall.dev/rollcall/internal/field"
	"rollcall.dev/rollcall/pkg/health/internal/catalog"
	"rollcall.dev/rollcall/pkg/health/internal/convention"
	"rollcall.dev/rollcall/pkg/health/internal/finding"
)

// builtInRules is read when the first custom resource is judged, and each rule
// is compiled when the first object of its kind is.
var builtInRules = sync.OnceValue(func() map[schema.GroupKind]func() *Rule {
	rules := map[schema.GroupKind]func() *Rule{}
	for _, project := range catalog.Projects() {
		for _, spec := range project.Rules {
			target := targetOf(spec)
			rules[target] = sync.OnceValue(func() *Rule {
				r := &Rule{name: project.Name, target: target}
				r.err = r.compile(spec)
				return r
			})
		}
	}
	return rules
})

// builtInRuleFor prefers a rule for the kind, then for its group, then for a family such as *.services.k8s.aws.
func builtInRuleFor(gk schema.GroupKind) *Rule {
	rules := builtInRules()
	_, parent, _ := strings.Cut(gk.Group, ".")
	for _, target := range [...]schema.GroupKind{gk, {Group: gk.Group}, {Group: "*." + parent}} {
		if rule := rules[target]; rule != nil {
			return rule()
		}
	}
	return nil
}

// applyBuiltIn differs from apply in leaving to the conventions what they know
// already, so that no rule has to repeat it: what holds in any API, pauses,
// and whether an object that the rule has no name for is waiting or has failed.
func (r *Rule) applyBuiltIn(obj field.Object, facts Facts) finding.Finding {
	if r.err != nil {
		return r.invalid()
	}
	reading := convention.Read(obj, true)
	if reading.Stale {
		return reading.Finding
	}
	obj.Root = withRegularStatus(obj)
	return r.overTime(obj, facts, func(m *moment) finding.Finding { return r.withConventions(obj, reading, m) })
}

func (r *Rule) withConventions(obj field.Object, reading convention.Reading, m *moment) finding.Finding {
	f := r.evaluate(obj, m)
	if !f.IsCurrent() {
		reading.Finding = m.resolve(reading.Finding)
	}
	switch {
	case f.IsCurrent() && reading.Vetoed:
		return reading.Finding
	case f.IsCurrent() && reading.Pause.Reason != "":
		return reading.Pause
	case f.IsCurrent(), f.Status == Unknown:
		return f
	case f.Reason == ReasonRuleNotMet && reading.IsFailed():
		return r.explain(reading.Finding, reading.Finding, obj, m)
	default:
		return r.explain(f, reading.Finding, obj, m)
	}
}

// withRegularStatus returns the object as the built-in rules expect it. An
// absent status is an empty one, so that a rule can accept an object which never
// gets any; and a condition's True, typed without quotes in YAML, is a string.
func withRegularStatus(obj field.Object) field.Map {
	conditions := obj.Status.Maps("conditions")
	unquoted := slices.ContainsFunc(conditions, func(c field.Map) bool { return c["status"] == true || c["status"] == false })
	if obj.Status != nil && !unquoted {
		return obj.Root
	}
	status := map[string]any{}
	maps.Copy(status, obj.Status)
	if unquoted {
		status["conditions"] = quoted(conditions)
	}
	root := maps.Clone(obj.Root)
	root["status"] = status
	return root
}

func quoted(conditions []field.Map) []any {
	list := make([]any, len(conditions))
	for i, c := range conditions {
		c = maps.Clone(c)
		switch c["status"] {
		case true:
			c["status"] = "True"
		case false:
			c["status"] = "False"
		}
		list[i] = map[string]any(c)
	}
	return list
}
