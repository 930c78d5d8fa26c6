package convention

import (
	"strings"

	"rollcall.dev/rollcall/internal/field"
	"rollcall.dev/rollcall/internal/reasons"
	"rollcall.dev/rollcall/pkg/health/internal/finding"
)

// assurance is how firmly a status has said that all is well.
type assurance int

const (
	silent assurance = iota
	// hinted is good news about a part: Accepted=True, a full replica count.
	hinted
	// phased is a good word in the object's own phase.
	phased
	// summarized is Ready=True or its like.
	summarized
)

// weight orders bad news. Of equal weights the first stands, and the parts of a
// status are read in the order of how well they explain.
type weight int

const (
	none weight = iota
	waiting
	waitingSummary
	failing
	failingSummary
)

type objection struct {
	finding.Finding
	weight weight
}

// evidence is what has been heard of one object so far.
type evidence struct {
	obj       field.Object
	worst     objection
	assurance assurance
	// unreadable is a phase in unknown words, which only a summary makes up for.
	unreadable finding.Finding
	// doubt is weak bad news, which stands only if there is no good news at all.
	doubt         finding.Finding
	pause         finding.Finding
	vetoed        bool
	stale         bool
	sawConditions bool
}

func (e *evidence) object(f finding.Finding) { e.weighIn(f, waiting, failing) }

// objectFirst is object for the news that explains best among its status.
func (e *evidence) objectFirst(f finding.Finding) { e.weighIn(f, waitingSummary, failingSummary) }

func (e *evidence) weighIn(f finding.Finding, w, ifFailed weight) {
	if f.IsFailed() {
		w = ifFailed
	}
	if w > e.worst.weight {
		e.worst = objection{f, w}
	}
}

func (e *evidence) suspect(f finding.Finding) {
	if e.doubt.Reason == "" {
		e.doubt = f
	}
}

func (e *evidence) cannotRead(s scope, name, value string) {
	if e.unreadable.Reason == "" {
		e.unreadable = unrecognizedPhase(s, name, value)
	}
}

func unrecognizedPhase(s scope, name, value string) finding.Finding {
	return finding.Unknown(reasons.UnrecognizedPhase, s.name(name)+" is "+value+"; a HealthRule can say what that means")
}

// assure records good news. News of a part never speaks for the whole.
func (e *evidence) assure(s scope, a assurance) {
	if s.depth > 0 {
		a = hinted
	}
	e.assurance = max(e.assurance, a)
}

// scope is the status, or an object nested in it.
type scope struct {
	fields field.Map
	// path leads from the status to fields, and ends with a dot unless it is empty.
	path  string
	depth int
	// listed is whether the path goes through a list, whose items may be records of the past.
	listed bool
	// generation is the one that conditions here should be about. It is 0 where
	// they may be copied from another object, with that object's generations.
	generation int64
}

func (s scope) name(key string) string { return strings.TrimSuffix("status."+s.path+key, ".") }

// detail returns the explanation that stands beside a phase or flag, if any.
func (s scope) detail(fallback string) string {
	if text := s.fields.String("message", "errorMessage", "failureMessage", "error", "phaseReason", "reason", "description"); text != "" {
		return text
	}
	return fallback
}
