package resourcemap

import (
	"reflect"
	"slices"
	"time"
	"unique"

	"rollcall.dev/rollcall/internal/aggregate"
	"rollcall.dev/rollcall/internal/podtemplate"
	"rollcall.dev/rollcall/internal/related"
	kpt "rollcall.dev/rollcall/pkg/apis/kpt/v1alpha1"
	"rollcall.dev/rollcall/pkg/health"
)

// Observation is all that is kept of an object. One is held for every object
// of a watched kind, so the common case, plainly Current, takes three words.
type Observation struct {
	generation int64
	marks      unique.Handle[aggregate.Marks]
	// detail is nil for an object that is plainly Current.
	detail *detail
}

// Finding is what judging an object gave.
type Finding struct {
	Verdict health.Verdict
	// Refinement is set if related objects could refine the verdict.
	Refinement related.Refinement
	// Template is set for a workload, unless it is ignored or being deleted.
	Template podtemplate.Digest
	// Conditions are the object's own, for the kinds whose entries carry them.
	Conditions []kpt.Condition
	// Completed marks a finished Job that its TTL will remove.
	Completed bool
	// FailureOutlasts marks a failed Job that its TTL will remove.
	FailureOutlasts bool
}

type detail struct {
	Finding
	// removedAt is set on the record of a Job that its TTL has removed. One
	// can finish and go between two status writes.
	removedAt time.Time
}

var plainlyCurrent = Finding{Verdict: health.Verdict{Status: health.Current}}

// Observe packs an observation.
func Observe(generation int64, marks aggregate.Marks, finding Finding) Observation {
	observation := Observation{generation: generation, marks: unique.Make(marks)}
	if !finding.equal(plainlyCurrent) {
		observation.detail = &detail{Finding: finding}
	}
	return observation
}

func (o Observation) finding() Finding {
	if o.detail == nil {
		return plainlyCurrent
	}
	return o.detail.Finding
}

func (o Observation) removed() bool { return o.detail != nil && !o.detail.removedAt.IsZero() }

// sameStatus reports whether two observations give the same entry.
func (o Observation) sameStatus(other Observation) bool {
	return o.marks == other.marks && o.removed() == other.removed() && o.finding().equal(other.finding())
}

func (f Finding) equal(other Finding) bool {
	return f.Completed == other.Completed && f.FailureOutlasts == other.FailureOutlasts &&
		f.Template == other.Template && sameVerdict(f.Verdict, other.Verdict) && reflect.DeepEqual(f.Refinement, other.Refinement) &&
		slices.EqualFunc(f.Conditions, other.Conditions, aggregate.EqualCondition)
}

func sameVerdict(a, b health.Verdict) bool {
	if a.Status != b.Status || a.Reason != b.Reason || a.Message != b.Message {
		return false
	}
	if a.Next == nil || b.Next == nil {
		return a.Next == b.Next
	}
	return a.Next.At.Equal(b.Next.At) && sameVerdict(a.Next.Verdict, b.Next.Verdict)
}
