package groupstatus

import (
	"strings"

	kpt "rollcall.dev/rollcall/pkg/apis/kpt/v1alpha1"
)

// ConditionWarning is on the entry of a member or subgroup that has a warning, whatever its status.
const ConditionWarning = "Warning"

// ReasonSubgroupHasWarnings is the warning of a subgroup that has any.
const ReasonSubgroupHasWarnings = "SubgroupHasWarnings"

const warningsInMessage = 3

// Warning says that something is likely wrong, but too often deliberate to
// change Ready. Its JSON form is part of the plugin's output.
type Warning struct {
	Reason  string `json:"reason"`
	Message string `json:"message"`
	// Awaits is what would end it. It is not stored.
	Awaits Awaits `json:"-"`
}

// Warned is a member or subgroup, and its warning.
type Warned struct {
	ID kpt.ObjectRef
	Warning
}

// WarningsCondition returns the Warnings condition for one or more warnings, undated.
func WarningsCondition(warned []Warned) kpt.Condition {
	named := make([]string, min(len(warned), warningsInMessage))
	for i := range named {
		named[i] = DisplayName(warned[i].ID) + ": " + warned[i].Message
	}
	return kpt.Condition{
		Type: kpt.ConditionWarnings, Status: kpt.ConditionTrue, Reason: warned[0].Reason,
		Message: strings.Join(named, partSeparator) + andMore(len(warned)-len(named)),
	}
}

// FirstWarning returns the warnings of a group in the tree, or nil. A subgroup's
// come first: they name the member, and the parent's status lags behind them.
func (n *Node) FirstWarning() *Warning {
	for _, subgroup := range n.Subgroups {
		if warning := subgroup.FirstWarning(); warning != nil && subgroup.Group != nil {
			return warning
		}
	}
	return n.Warnings
}

// WarningOf returns an entry's warning, or nil.
func WarningOf(entry kpt.ResourceStatus) *Warning {
	return warningIn(entry.Conditions, ConditionWarning)
}

func warningIn(conditions []kpt.Condition, conditionType string) *Warning {
	if c := kpt.FindCondition(conditions, conditionType); c != nil && c.Status == kpt.ConditionTrue {
		return &Warning{Reason: c.Reason, Message: c.Message}
	}
	return nil
}

// Awaits names what the rest of a rollout may yet bring.
type Awaits int

// Whatever may bring objects may bring ready pods too.
const (
	AwaitsNothing Awaits = iota
	// AwaitsObjects is for objects that are yet to be applied, or made by an operator.
	AwaitsObjects
	// AwaitsReadyPods is for the pods of any member.
	AwaitsReadyPods
)

// MayBring reports whether something that is on its way may bring what is
// awaited. It is false for a group that is Ready.
func (t *Tally) MayBring(awaited Awaits) (may bool) {
	if awaited == AwaitsNothing {
		return false
	}
	t.eachProblem(func(c Component) {
		bringsIt := awaited == AwaitsReadyPods || !IsLongRunning(c.ID)
		may = may || t.applying || c.problem == kpt.NotFound || c.problem == kpt.InProgress && bringsIt
	})
	return may
}
