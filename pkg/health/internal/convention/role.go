package convention

import (
	"slices"
	"strings"

	"rollcall.dev/rollcall/pkg/health/internal/words"
)

// role is what a condition's type says about how to read its status.
type role int

const (
	// unclear types are read by their reason, and may only object.
	unclear role = iota
	// summary types speak for the whole object.
	summary
	// essential types must be True, whatever the summary says.
	essential
	// step types should be True, but a summary overrules them.
	step
	// activity types are True while work is under way.
	activity
	// shortfall types are True while something is lacking.
	shortfall
	// alarm types are True when something went wrong.
	alarm
	// resting types are True while the object is paused.
	resting
	// advisory types describe a capability or a setting, and never decide.
	advisory
)

var (
	// The keys of these sets are whole types, their words run together.
	summaryTypes   = words.SetOf("ready available healthy succeeded")
	essentialTypes = words.SetOf(`accepted admitted applied compliant established installed programmed reconciled
		reconcilesuccess reconcilecomplete released resolvedrefs synced synchronized uptodate valid`)
	advisoryTypes = words.SetOf("updateavailable upgradeable upgradeavailable")

	// The keys of these are last words.
	advisoryEndings = words.SetOf("allowed deprecated drifted enabled idle limited managed warning warnings")
	stepEndings     = words.SetOf("health readiness scheduled")
)

func (e *evidence) roleOf(parts []string) role {
	if len(parts) == 0 {
		return unclear
	}
	whole, last, tone := strings.Join(parts, ""), parts[len(parts)-1], words.ToneOfWords(parts)
	// The last word is what is asserted: ScalingComplete is about being complete.
	if ending := words.ToneOfWords(parts[len(parts)-1:]); (ending == words.Good || ending == words.Paused) &&
		tone != words.Lacking && last != "up" && !slices.Contains(parts, "non") && !slices.Contains(parts, "not") {
		tone = ending
	}
	switch {
	case summaryTypes[whole], last == "ready" && slices.Equal(parts[:len(parts)-1], e.kind):
		return summary
	case essentialTypes[whole], last == "synced" && tone == words.Good:
		return essential
	case advisoryEndings[last], advisoryTypes[whole]:
		return advisory
	case tone == words.Bad, last == "pressure":
		return alarm
	case tone == words.Lacking, tone == words.Neutral && parts[0] == "no":
		return shortfall
	case tone == words.Paused:
		return resting
	case tone == words.Busy && (slices.ContainsFunc(parts, words.IsWork) || last == "progress"):
		return activity
	case tone == words.Good, stepEndings[last]:
		return step
	}
	return unclear
}
