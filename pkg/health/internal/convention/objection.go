package convention

import (
	"cmp"
	"slices"
	"strings"

	"rollcall.dev/rollcall/internal/field"
	"rollcall.dev/rollcall/pkg/health/internal/finding"
	"rollcall.dev/rollcall/pkg/health/internal/words"
)

// objection returns what the condition holds against the object, or a zero Finding.
func (c condition) objection(vouched bool) finding.Finding {
	if c.Truth == field.True && ends[c.Type] && c.reasonIs(words.Bad) {
		return c.failed()
	}
	switch c.role {
	case summary, essential:
		return c.objectionOfWhole(vouched)
	case positive:
		return c.objectionOfPart(vouched)
	case activity:
		return c.objectionOfActivity(vouched)
	case shortfall:
		if c.asserted() {
			return c.unmet()
		}
	case negative:
		if c.asserted() && !c.minor() {
			return c.failed()
		}
	case unclear:
		return c.objectionByReason(vouched)
	case advisory:
		// Beside a summary, Active tells whether there is load. Alone, it is the summary.
		if c.Type == "Active" && c.Truth == field.False && !vouched {
			return c.objectionByReason(vouched)
		}
	case resting:
	}
	return finding.Finding{}
}

// ends are the types that hold once the work is over, however it went.
var ends = words.SetOf("Complete Completed Done Finished")

func (c condition) objectionOfWhole(vouched bool) finding.Finding {
	switch {
	case c.asserted(), c.pausesSync():
		return finding.Finding{}
	case c.Type == "Synced" && c.Truth == field.False && vouched && !c.reasonIs(words.Busy):
		// The old spec works, and the new one was refused.
		return c.failed()
	}
	return c.unmet()
}

func (c condition) pausesSync() bool { return c.Type == "Synced" && c.reasonIs(words.Paused) }

func (c condition) objectionOfPart(vouched bool) finding.Finding {
	switch {
	case c.Truth == field.True && c.Type == "Running" && c.Reason == "Running" && !vouched && describesPass(c.Message):
		// It is the controller's pass that runs, not the object.
		return c.inProgress()
	case c.Truth == field.True, c.Truth == field.Unset:
	case c.reasonIs(words.Busy) && (strings.HasSuffix(c.Type, "Updated") || strings.HasSuffix(c.Type, "UpToDate")):
		// A summary may speak of the old version, which still serves.
		return c.inProgress()
	case vouched && (c.minor() || !c.reasonIs(words.Bad)):
	case c.Type == "Running" && c.reasonIs(words.Good), c.turnedOff():
		// It has run to its end, or is a part that was turned off.
	default:
		return c.unmet()
	}
	return finding.Finding{}
}

// needless are the words that, after "not", say that a part was never asked for.
var needless = words.SetOf("applicable enabled needed requested required used")

func (c condition) turnedOff() bool {
	parts := words.Split(c.Reason)
	n := len(parts)
	return words.ToneOfWords(parts) == words.Paused && (c.Truth == field.False || !slices.Contains(parts, "stopped")) ||
		n > 1 && parts[n-2] == "not" && needless[parts[n-1]]
}

func describesPass(message string) bool {
	parts := words.Split(message)
	return words.ToneOfWords(parts) == words.Busy || slices.Contains(parts, "reconciliation")
}

func (c condition) objectionOfActivity(vouched bool) finding.Finding {
	switch {
	case vouched && c.Type == "Reconciling" && c.Message == "Fulfilling prerequisites":
		// Flux starts each routine pass over a HelmRelease so. It withdraws Ready if it finds work.
	case c.Truth == field.False && c.reasonIs(words.Bad):
		return c.failed()
	case c.Truth == field.True && !c.reportsEnd():
		return c.inProgress()
	}
	return finding.Finding{}
}

// reportsEnd knows the habit, learnt from Deployments, of leaving Progressing
// True with a reason such as NewReplicaSetAvailable.
func (c condition) reportsEnd() bool {
	parts := words.Split(c.Reason)
	return c.Type != "Reconciling" && words.ToneOfWords(parts) == words.Good && endings.HasAny(parts)
}

var endings = words.SetOf("available complete completed done finished ready reconciled succeeded success successful successfully")

func (c condition) objectionByReason(vouched bool) finding.Finding {
	switch {
	case c.minor():
	case c.reasonIs(words.Bad) && (c.Truth == field.False || !vouched):
		return c.failed()
	case c.Truth != field.True && !vouched && (c.reasonIs(words.Busy) || c.reasonIs(words.Lacking)):
		return c.inProgress()
	}
	return finding.Finding{}
}

// unmet judges a condition that should hold and does not: is that a failure, or a matter of time?
func (c condition) unmet() finding.Finding {
	severity, tone := c.Fields.String("severity"), words.ToneOf(c.Reason)
	switch {
	case severity == "Info":
	case tone == words.Bad, severity == "Error" && c.Truth == field.False:
		return c.failed()
	case tone == words.Busy, c.Truth == field.Unknown:
	case refusals[c.Type] && c.Truth == field.False, reportsFailure(c.Message):
		return c.failed()
	}
	return c.inProgress()
}

// refusals are the types whose False is an answer, and not a wait for one.
var refusals = words.SetOf("Accepted Admitted Compliant ResolvedRefs Succeeded Valid")

// asserted counts a condition without a status, which some APIs add only while it holds.
func (c condition) asserted() bool { return c.Truth == field.True || c.Truth == field.Unset }

func (c condition) minor() bool { return c.Fields.String("severity") == "Info" }

func (c condition) reasonIs(tone words.Tone) bool { return words.ToneOf(c.Reason) == tone }

func (c condition) failed() finding.Finding { return finding.Failed(c.explain()) }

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
		return name, cmp.Or(c.Message, c.Reason)
	case c.Reason == "", c.Reason == c.Type, c.reasonIs(words.Good):
		return cmp.Or(name, "NotReady"), cmp.Or(c.Message, fallback)
	}
	return c.Reason, cmp.Or(c.Message, fallback)
}
