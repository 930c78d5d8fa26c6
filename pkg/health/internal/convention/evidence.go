package convention

import (
	"cmp"
	"slices"
	"time"

	"rollcall.dev/rollcall/internal/field"
	kptv1alpha1 "rollcall.dev/rollcall/pkg/apis/kpt/v1alpha1"
	"rollcall.dev/rollcall/pkg/health/internal/finding"
)

// proof is how firmly a status has said that all is well.
type proof int

const (
	unproven proof = iota
	// byPart is a standard condition such as Accepted=True, or a count that is met.
	byPart
	// byPhase is a known goal in the object's own phase.
	byPhase
	// bySummary is Ready=True or its like.
	bySummary
	// nothing is more than any status can say.
	nothing
)

// objection is a reason not to call the object Current.
type objection struct {
	finding.Finding
	// unless is the least proof that silences it.
	unless proof
	since  time.Time
	// leads is whether it speaks of the whole, and so explains best.
	leads bool
	// final is whether it is the API's own last word, and no failure that was inferred.
	final bool
}

var gravity = map[kptv1alpha1.Status]int{kptv1alpha1.InProgress: 1, kptv1alpha1.Failed: 2}

// evidence is what has been heard of one object so far.
type evidence struct {
	Reading
	obj        field.Object
	kind       []string
	proof      proof
	objections []objection
	// reported is whether the status has conditions, at any depth.
	reported bool
	// observed is whether a field of the status names the present generation, and sawFresh whether a condition does.
	observed, sawFresh bool
}

// prove records good news. What is nested proves nothing, unless it is one of ownParts.
func (e *evidence) prove(s scope, p proof) {
	if s.depth > 0 {
		p = min(p, byPart)
	}
	if !s.old && s.unless == nothing {
		e.proof = max(e.proof, p)
	}
}

// object records what a field holds against the object.
func (e *evidence) object(s scope, unless proof, f finding.Finding) {
	if s.old {
		f = finding.Stale()
	}
	e.objections = append(e.objections, objection{Finding: f, unless: min(unless, s.unless), since: s.fields.Time("lastTransitionTime")})
}

// hasObjection reports whether something that could be read has spoken against the object.
func (e *evidence) hasObjection() bool {
	return slices.ContainsFunc(e.objections, func(o objection) bool { return gravity[o.Status] > 0 && o.unless > byPart })
}

// weigh settles the finding. Of equal objections the first is taken.
func (e *evidence) weigh() {
	standing := slices.DeleteFunc(e.objections, func(o objection) bool { return o.unless <= e.proof })
	if len(standing) == 0 {
		e.Finding, e.Since = finding.Current(), e.obj.Created()
		return
	}
	worst := slices.MaxFunc(standing, func(a, b objection) int { return a.weight() - b.weight() })
	e.Finding, e.Failing = worst.Finding, worst.IsFailed()
	e.Since = cmp.Or(
		earliest(standing, func(o objection) bool { return o.Status == worst.Status }),
		earliest(standing, func(o objection) bool { return o.leads }),
		e.obj.Created())
	if e.Failing && !worst.final {
		e.Finding = e.FailedOnceLasting(e.Since)
	}
}

func (o objection) weight() int {
	weight := 4 * gravity[o.Status]
	switch {
	case o.final:
		return weight + 3
	case o.leads:
		return weight + 2
	case o.unless > byPart:
		return weight + 1
	}
	return weight
}

func earliest(objections []objection, counts func(objection) bool) (since time.Time) {
	for _, o := range objections {
		if counts(o) && !o.since.IsZero() && (since.IsZero() || o.since.Before(since)) {
			since = o.since
		}
	}
	return since
}
