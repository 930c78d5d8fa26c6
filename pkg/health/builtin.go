package health

import (
	"cmp"
	"maps"
	"strings"
	"sync"

	"k8s.io/apimachinery/pkg/runtime/schema"

	"rollcall.dev/rollcall/internal/field"
	"rollcall.dev/rollcall/pkg/health/internal/catalog"
	"rollcall.dev/rollcall/pkg/health/internal/convention"
	"rollcall.dev/rollcall/pkg/health/internal/expression"
	"rollcall.dev/rollcall/pkg/health/internal/finding"
)

// builtInRules is read when the first custom resource is judged, and each rule
// is compiled when the first object of its kind is.
var builtInRules = sync.OnceValue(func() map[schema.GroupKind]func() *Rule {
	rules := map[schema.GroupKind]func() *Rule{}
	for _, project := range catalog.Projects() {
		for _, spec := range project.Rules {
			rules[targetOf(spec.HealthRuleSpec)] = sync.OnceValue(func() *Rule { return compileBuiltIn(project.Name, spec) })
		}
	}
	return rules
})

func compileBuiltIn(project string, spec catalog.Rule) *Rule {
	r := &Rule{
		name: project, target: targetOf(spec.HealthRuleSpec),
		namesFailures: spec.Failed != "" || spec.Failing != "", namesCurrent: spec.Current != "",
	}
	if spec.Stale != "" {
		r.stale, r.err = expression.Compile[bool](spec.Stale)
	}
	r.err = cmp.Or(r.err, r.compile(spec))
	return r
}

// builtInRuleFor prefers a rule for the kind, then for its group, then for a family such as *.services.k8s.aws.
// A family's rule for one kind reaches any depth. Crossplane's providers have groups of any name, and show by their spec.
func builtInRuleFor(gk schema.GroupKind, spec field.Map) *Rule {
	rules := builtInRules()
	_, parent, _ := strings.Cut(gk.Group, ".")
	for _, target := range [...]schema.GroupKind{gk, {Group: gk.Group}, {Group: "*." + parent}} {
		if rule := rules[target]; rule != nil {
			return rule()
		}
	}
	for ; parent != ""; _, parent, _ = strings.Cut(parent, ".") {
		if rule := rules[schema.GroupKind{Group: "*." + parent, Kind: gk.Kind}]; rule != nil {
			return rule()
		}
	}
	if spec.Map("forProvider") != nil {
		return rules[managedResources]()
	}
	return nil
}

// managedResources is one of the targets of the rule for Crossplane's managed resources.
var managedResources = schema.GroupKind{Group: "*.aws.crossplane.io"}

// applyBuiltIn differs from apply in leaving to the conventions what they know
// already, so that no rule has to repeat it: generations, pauses, and whichever
// of Failed and Current the rule has no test for.
func (r *Rule) applyBuiltIn(obj field.Object, facts Facts) finding.Finding {
	if r.err != nil {
		return r.invalid()
	}
	seen := obj
	if r.stale != nil {
		seen.Status = maps.Clone(obj.Status)
		delete(seen.Status, "observedGeneration")
	}
	reading := readRequiredStatus(seen)
	if reading.Stale {
		return reading.Finding
	}
	obj.Root = withRegularStatus(obj, convention.FreshConditions(seen))
	return r.overTime(obj, facts, func(m *moment) finding.Finding { return r.withConventions(obj, reading, m) })
}

// readRequiredStatus is for a kind that never turns Current by waiting.
func readRequiredStatus(obj field.Object) convention.Reading {
	reading := convention.Read(obj, true)
	if !reading.Failing {
		reading.Then = nil
	}
	return reading
}

func (r *Rule) withConventions(obj field.Object, reading convention.Reading, m *moment) finding.Finding {
	if r.stale != nil {
		// What the test cannot read is left to the other tests.
		if stale, _ := r.stale.Eval(obj.Root, &m.Clock); stale {
			return finding.Stale()
		}
	}
	f := r.evaluate(obj, reading.Since, m)
	undecided := f.Reason == ReasonRuleNotMet
	switch {
	case f.Status == Unknown:
		return f
	case f.IsCurrent() && reading.Incomplete:
		return finding.Stale()
	case f.IsCurrent() && (r.namesFailures || !reading.Vetoed):
		return cmp.Or(reading.Pause, f)
	case f.IsCurrent(), undecided && !r.namesFailures && reading.Failing, undecided && !r.namesCurrent && !reading.Failing:
		if f = m.resolve(reading.Finding); f.IsCurrent() || f.Status == Unknown {
			return f
		}
	}
	return r.explain(f, reading.Finding, obj, m)
}

// withRegularStatus returns the object as the built-in rules expect it. An absent spec or
// status is an empty one, so that a rule can accept an object which never gets any. It
// has only the given conditions, and their True, typed without quotes in YAML, is a string.
func withRegularStatus(obj field.Object, conditions []field.Map) field.Map {
	status := map[string]any{}
	maps.Copy(status, obj.Status)
	if _, isList := status["conditions"].([]any); isList {
		status["conditions"] = quoted(conditions)
	}
	root := maps.Clone(obj.Root)
	root["status"], root["spec"] = status, field.Whole(map[string]any(obj.Spec))
	return root
}

func quoted(conditions []field.Map) []any {
	list := make([]any, len(conditions))
	for i, c := range conditions {
		if holds, isBool := c["status"].(bool); isBool {
			c = maps.Clone(c)
			c["status"] = map[bool]string{true: "True", false: "False"}[holds]
		}
		list[i] = map[string]any(c)
	}
	return list
}
