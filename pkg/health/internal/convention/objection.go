package convention

import (
	"cmp"
	"strings"

	"rollcall.dev/rollcall/internal/field"
	"rollcall.dev/rollcall/pkg/health/internal/finding"
	"rollcall.dev/rollcall/pkg/health/internal/words"
)

var (
	// endTypes hold once the work is over, however it went.
	endTypes = words.SetOf("Complete Completed Done Finished")
	// refusals are the types whose False is an answer, and not a wait for one.
	refusals = words.SetOf("Accepted Admitted Compliant ResolvedRefs Succeeded Valid")
	// endings are the words of a reason that say that the work is over.
	endings = words.SetOf("available complete completed done finished ready reconciled succeeded success successful successfully")
	// needless are the words that, after "not", say that a part was never asked for.
	needless = words.SetOf("applicable enabled needed requested required used")
)

// objection returns what the condition holds against the object, or a zero Finding.
// vouched is whether a summary beside it says that all is well.
func (c condition) objection(vouched bool) finding.Finding {
	switch {
	case c.broken, c.holds() && endTypes[c.Type] && c.reasonIs(words.Bad),
		c.role == alarm && c.asserted() && !c.minor(),
		c.role == activity && c.Truth == field.False && c.reasonIs(words.Bad),
		c.role == unclear && c.reasonIs(words.Bad) && !c.minor() && (c.Truth == field.False || !vouched):
		return c.failed()
	case c.role == activity && c.holds() && !c.reportsEnd(),
		c.role == unclear && !c.holds() && !vouched && !c.minor() && c.Reason != c.Type && (c.reasonIs(words.Busy) || c.reasonIs(words.Lacking)):
		return c.inProgress()
	case c.role == shortfall && c.asserted():
		return c.unmet()
	case c.asserted(), c.pausesSync():
	case c.Type == "Synced" && vouched && !c.reasonIs(words.Busy):
		// The old spec works, and the new one was refused.
		return c.failed()
	case c.role == summary, c.role == essential, c.role == step && c.stepCounts(vouched):
		return c.unmet()
	}
	return finding.Finding{}
}

// stepCounts reports whether a step that does not hold is missed.
func (c condition) stepCounts(vouched bool) bool {
	reason := words.Split(c.Reason)
	tone, n := words.ToneOfWords(reason), len(reason)
	switch {
	case tone == words.Busy && (strings.HasSuffix(c.Type, "Updated") || strings.HasSuffix(c.Type, "UpToDate")):
		// A summary may speak of the old version, which still serves.
		return true
	case vouched:
		return tone == words.Bad && !c.minor()
	}
	turnedOff := tone == words.Paused && c.Truth == field.False || n > 1 && reason[n-2] == "not" && needless[reason[n-1]]
	return !turnedOff && (c.Type != "Running" || tone != words.Good)
}

// unmet judges a condition that should hold and does not: is that a failure, or a matter of time?
func (c condition) unmet() finding.Finding {
	switch tone := words.ToneOf(c.Reason); {
	case c.minor():
	case tone == words.Bad, c.Fields.String("severity") == "Error",
		tone != words.Busy && (refusals[c.Type] || reportsFailure(c.Message)):
		return c.failed()
	}
	return c.inProgress()
}

// reportsEnd knows the habit, learnt from Deployments, of leaving Progressing
// True with a reason such as NewReplicaSetAvailable.
func (c condition) reportsEnd() bool {
	return c.Type != "Reconciling" && c.reasonIs(words.Good) && endings.HasAny(words.Split(c.Reason))
}

// describesPass reports whether it is the controller's pass that is Running, and not the object.
func (c condition) describesPass() bool {
	return c.Reason == "Running" && words.ToneOf(c.Message) == words.Busy
}

func (c condition) pausesSync() bool { return c.Type == "Synced" && c.reasonIs(words.Paused) }

func (c condition) holds() bool { return c.Truth == field.True }

// asserted counts a condition without a status, which some APIs add only while it holds.
func (c condition) asserted() bool { return c.holds() || c.Truth == field.Unset }

func (c condition) minor() bool { return c.Fields.String("severity") == "Info" }

func (c condition) reasonIs(tone words.Tone) bool { return words.ToneOf(c.Reason) == tone }

// failed is InProgress for a condition that is Unknown: its controller has not made up its mind.
func (c condition) failed() finding.Finding {
	if c.Truth == field.Unknown {
		return c.inProgress()
	}
	return finding.Failed(c.explain())
}

func (c condition) inProgress() finding.Finding { return finding.InProgress(c.explain()) }

func (c condition) explain() (reason, message string) {
	name, state := c.Type[strings.LastIndexByte(c.Type, '/')+1:], "holds"
	if !c.asserted() {
		name, state = "Not "+name, "does not hold"
	}
	fallback := "condition " + c.Type + " " + state
	switch {
	case strings.Contains(c.Reason, " "):
		// Some controllers write a sentence where a word belongs.
		return cmp.Or(name, "NotReady"), cmp.Or(c.Message, c.Reason)
	case c.Reason == "", c.Reason == c.Type, c.reasonIs(words.Good):
		return cmp.Or(name, "NotReady"), cmp.Or(c.Message, fallback)
	}
	return c.Reason, cmp.Or(c.Message, fallback)
}
