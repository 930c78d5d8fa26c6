package convention

import (
	"slices"
	"strings"

	"rollcall.dev/rollcall/internal/field"
	"rollcall.dev/rollcall/pkg/health/internal/finding"
	"rollcall.dev/rollcall/pkg/health/internal/words"
)

// ownGeneration has the words that may come before "generation" in the name of a field
// that records the object's own. Any other, as in passwordGeneration, names something else's.
var ownGeneration = words.SetOf(`applied current evaluated handled last latest observed processed reconcile reconciled
	seen spec successful sync synced`)

// recorded reports whether a field of the status names the present generation, and whether one names an older one.
func recorded(obj field.Object) (present, older bool) {
	for name := range obj.Status {
		if !namesOwnGeneration(name) && (name != "generation" || obj.Status["observedGeneration"] != nil) {
			continue
		}
		if generation, ok := obj.Status.Int(name); ok {
			present, older = present || generation >= obj.Generation, older || generation < obj.Generation
		}
	}
	return present, older
}

func namesOwnGeneration(name string) bool {
	rest, ok := strings.CutSuffix(name, "Generation")
	if !ok {
		rest, ok = strings.CutSuffix(name, "_generation")
	}
	return ok && !slices.ContainsFunc(words.Split(rest), func(word string) bool { return !ownGeneration[word] })
}

// lags reports whether the parts of the status that name no generation are about
// an older spec. Without a field that tells, they are as fresh as the freshest condition.
func lags(obj field.Object) bool {
	if present, older := recorded(obj); present || older {
		return !present
	}
	var freshest int64
	for _, m := range obj.Status.Maps("conditions") {
		freshest = max(freshest, m.IntOr("observedGeneration", 0))
	}
	return freshest > 0 && freshest < obj.Generation
}

// isStale reports whether a condition is about an older spec.
func (s scope) isStale(c field.Condition) bool {
	return c.Behind(s.generation) || s.old && !s.isFresh(c)
}

// isFresh reports whether a condition itself names the present generation.
func (s scope) isFresh(c field.Condition) bool {
	return s.generation > 0 && c.Generation() >= s.generation
}

// noteGenerations holds back a status that lags, unless a fresh condition speaks for it.
func (e *evidence) noteGenerations(top scope) {
	_, older := recorded(e.obj)
	e.Stale = top.old && !e.sawFresh
	if e.Incomplete = e.Incomplete || (top.old || older) && (!e.sawFresh || e.proof == unproven); e.Incomplete {
		e.object(top, nothing, finding.Stale())
	}
}

// FreshConditions returns the object's own conditions, without those that are about an older spec.
func FreshConditions(obj field.Object) (fresh []field.Map) {
	top := scope{generation: obj.Generation, old: lags(obj)}
	for _, m := range obj.Status.Maps("conditions") {
		if !top.isStale(field.ConditionOf(m)) {
			fresh = append(fresh, m)
		}
	}
	return fresh
}
