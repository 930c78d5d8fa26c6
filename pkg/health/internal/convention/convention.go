// Package convention judges an object of a kind that nobody wrote a rule for,
// by the habits that most APIs share.
//
// Every part of the status that speaks of health is heard, and the worst news
// wins. A summary, such as Ready=True, silences only details.
package convention

import (
	"time"

	"rollcall.dev/rollcall/internal/field"
	"rollcall.dev/rollcall/internal/reasons"
	kptv1alpha1 "rollcall.dev/rollcall/pkg/apis/kpt/v1alpha1"
	"rollcall.dev/rollcall/pkg/health/internal/finding"
)

// conditionsWait is how long conditions that a schema promises are waited for.
const conditionsWait = 2 * time.Minute

// generationFields are the names under which a status records the generation that it is about.
var generationFields = []string{
	"observedGeneration", "lastObservedGeneration", "reconciledGeneration", "lastReconciledGeneration",
	"lastEvaluatedGeneration", "processedGeneration", "syncedGeneration",
}

// Reading is what the conventions make of an object.
type Reading struct {
	finding.Finding
	// Stale is whether the status is about an older spec.
	Stale bool
	// Vetoed is whether it says Stalled, Reconciling or not Synced, which rules out Current in any API.
	Vetoed bool
	// Pause is the note on an object that was told to rest. Its Reason is empty on any other.
	Pause finding.Finding
}

// Read judges obj. promised is whether its schema has status.conditions.
func Read(obj field.Object, promised bool) Reading {
	e := evidence{obj: obj, pause: pauseInSpec(obj)}
	for _, key := range generationFields {
		e.stale = e.stale || obj.Behind(key)
	}
	e.readStatus(scope{fields: obj.Status, generation: obj.Generation})
	e.readScalarStatus()

	f := e.weigh(promised)
	if e.pause.Reason != "" && !f.IsFailed() && f.Status != kptv1alpha1.Unknown {
		// Nothing is on its way while the controller rests, so say why.
		f.Reason, f.Message = e.pause.Reason, e.pause.Message
	}
	return Reading{Finding: f, Stale: e.stale, Vetoed: e.vetoed, Pause: e.pause}
}

func (e *evidence) weigh(promised bool) finding.Finding {
	switch {
	case e.stale:
		return finding.Stale()
	case e.worst.weight > none:
		return e.worst.Finding
	case e.unreadable.Reason != "" && e.assurance < summarized:
		return e.unreadable
	case e.assurance > silent:
		return finding.Current()
	case e.doubt.Reason != "":
		return e.doubt
	case promised && !e.sawConditions:
		return finding.NoStatus().After(e.obj.Created(), conditionsWait,
			finding.Note(reasons.NoConditions, "its schema has conditions, but no controller has set any"))
	}
	return finding.Current()
}

func (e *evidence) notePause(reason, message string) {
	if e.pause.Reason == "" {
		e.pause = finding.Note(reason, message)
	}
}

func pauseInSpec(obj field.Object) finding.Finding {
	for _, key := range [...]string{"suspend", "suspended"} {
		if obj.Spec.True(key) {
			return finding.Note(reasons.Suspended, "spec."+key+" is set")
		}
	}
	for _, key := range [...]string{"paused", "pause"} {
		if obj.Spec.True(key) {
			return finding.Note(reasons.Paused, "spec."+key+" is set")
		}
	}
	return finding.Finding{}
}
