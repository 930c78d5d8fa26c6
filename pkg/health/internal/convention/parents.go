package convention

import (
	"cmp"
	"slices"
	"strings"

	"rollcall.dev/rollcall/internal/field"
	"rollcall.dev/rollcall/internal/reasons"
	"rollcall.dev/rollcall/pkg/health/internal/finding"
)

// itemsThatCount returns the items of a list in the status that speak of the
// object as it is now. The lists of the Gateway API get special care: each item
// is one parent's answer, and nobody need remove it when the parent is dropped.
func (e *evidence) itemsThatCount(s scope, k key) []field.Map {
	items := s.fields.Maps(k.name)
	if s.depth > 0 || k.name != "parents" && k.name != "ancestors" {
		return items
	}
	items = slices.DeleteFunc(items, isRemark)
	// A controller renews all the answers that it still means.
	renewed := map[string]bool{}
	for _, item := range items {
		if s.isFresh(accepted(item)) {
			renewed[item.String("controllerName")] = true
		}
	}
	items = slices.DeleteFunc(items, func(item field.Map) bool {
		return renewed[item.String("controllerName")] && accepted(item).Behind(s.generation)
	})
	if wanted := e.obj.Spec.Maps("parentRefs"); k.name == "parents" && len(wanted) > 0 {
		all := items
		items = nil
		for _, ref := range wanted {
			items = append(items, e.answersTo(s, ref, all)...)
		}
	} else if len(items) == 0 {
		e.object(s, byPart, finding.NoStatus())
	}
	for _, item := range items {
		if item["controllerName"] != nil && accepted(item).Type == "" {
			e.object(s, nothing, finding.InProgress(reasons.ParentPending, "controller "+item.String("controllerName")+" has not accepted it yet"))
		}
	}
	return items
}

// answersTo finds the answers to one reference. Controllers differ in which parts of it they write back, so what
// either side leaves out may match. But such an answer may be left over from before the reference gained or lost
// a section or port, so it does not count beside an exact one.
func (e *evidence) answersTo(s scope, ref field.Map, items []field.Map) []field.Map {
	own := e.obj.Metadata.String("namespace")
	answers := slices.DeleteFunc(slices.Clone(items), func(item field.Map) bool {
		got := item.Map("parentRef")
		return ref.String("name") != got.String("name") || differ(ref.String("kind"), got.String("kind")) ||
			differ(cmp.Or(ref.String("namespace"), own), cmp.Or(got.String("namespace"), own)) ||
			differ(ref.IntOr("port", 0), got.IntOr("port", 0)) || differ(ref.String("sectionName"), got.String("sectionName"))
	})
	exact := slices.DeleteFunc(slices.Clone(answers), func(item field.Map) bool {
		got := item.Map("parentRef")
		return ref.IntOr("port", 0) != got.IntOr("port", 0) || ref.String("sectionName") != got.String("sectionName")
	})
	if len(exact) > 0 {
		return exact
	}
	if len(answers) == 0 {
		e.object(s, nothing, finding.InProgress(reasons.ParentPending, "parent "+ref.String("name")+" has not answered yet"))
	}
	return answers
}

// isRemark knows the entry of a policy's controller, which says example.com/SomePolicyAffected and never accepts.
func isRemark(item field.Map) bool {
	conditions := item.Maps("conditions")
	return len(conditions) > 0 && !slices.ContainsFunc(conditions, func(c field.Map) bool {
		return !strings.Contains(c.String("type"), "/") || !strings.HasSuffix(c.String("type"), "Affected")
	})
}

func accepted(answer field.Map) field.Condition {
	return field.Object{Status: answer}.Condition("Accepted")
}

// differ reports whether two values are both set, and are not the same.
func differ[T comparable](a, b T) bool {
	var unset T
	return a != b && a != unset && b != unset
}
