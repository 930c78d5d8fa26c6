package convention

import (
	"cmp"
	"slices"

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
	if len(items) == 0 {
		e.suspect(finding.NoStatus())
	}
	if wanted := e.obj.Spec.Maps("parentRefs"); k.name == "parents" && len(wanted) > 0 {
		items = e.answersOf(wanted, items)
	}
	for _, item := range items {
		if item["controllerName"] != nil && item["conditions"] != nil && (field.Object{Status: item}).Condition("Accepted").Type == "" {
			e.object(finding.InProgress(reasons.ParentPending, "controller "+item.String("controllerName")+" has not accepted it yet"))
		}
	}
	return items
}

func (e *evidence) answersOf(wanted, items []field.Map) []field.Map {
	var answers []field.Map
	for _, ref := range wanted {
		before := len(answers)
		for _, item := range items {
			if e.sameParent(ref, item.Map("parentRef")) {
				answers = append(answers, item)
			}
		}
		if len(answers) == before {
			e.object(finding.InProgress(reasons.ParentPending, "parent "+ref.String("name")+" has not answered yet"))
		}
	}
	return answers
}

// sameParent compares two references. What either leaves out is not compared,
// since controllers differ in which defaults they write back.
func (e *evidence) sameParent(wanted, got field.Map) bool {
	own := e.obj.Metadata.String("namespace")
	return wanted.String("name") == got.String("name") &&
		agree(cmp.Or(wanted.String("namespace"), own), cmp.Or(got.String("namespace"), own)) &&
		agree(wanted.IntOr("port", 0), got.IntOr("port", 0)) &&
		!slices.ContainsFunc([]string{"kind", "sectionName"}, func(key string) bool {
			return !agree(wanted.String(key), got.String(key))
		})
}

func agree[T comparable](a, b T) bool {
	var unset T
	return a == b || a == unset || b == unset
}
