package groupstatus

import (
	"fmt"

	kpt "rollcall.dev/rollcall/pkg/apis/kpt/v1alpha1"
)

// wanted reports whether an entry is as the syncer wants it.
func wanted(entry kpt.ResourceStatus) bool {
	switch {
	case entry.Actuation == kpt.ActuationPending:
		return false
	case entry.Strategy == kpt.StrategyDelete:
		return entry.Status == kpt.NotFound || IsAbandoned(entry)
	case entry.Actuation == kpt.ActuationSkipped:
		// Only a member that may drift on purpose gets these two after a skip.
		return entry.Status == kpt.Current && entry.Reconcile == kpt.ReconcileSucceeded
	default:
		return entry.Status == kpt.Current && (entry.Actuation == "" || entry.Actuation == kpt.ActuationSucceeded)
	}
}

// IsAbandoned reports whether a syncer skipped a Delete and the object is no longer
// in its inventory's name. While it is, as when a dependent blocks it, the syncer tries again.
func IsAbandoned(entry kpt.ResourceStatus) bool {
	return entry.Strategy == kpt.StrategyDelete && entry.Actuation == kpt.ActuationSkipped &&
		kpt.FindCondition(entry.Conditions, kpt.ConditionOwnershipOverlap) != nil
}

// ProblemOf returns the status by which an entry keeps its group from being
// Ready, or "" if the entry is as the syncer wants it.
func ProblemOf(entry kpt.ResourceStatus) kpt.Status {
	switch {
	case wanted(entry):
		return ""
	case entry.Status == kpt.Current && entry.Strategy == kpt.StrategyDelete:
		return kpt.InProgress
	case Severity(entry.Status) == 0:
		return kpt.Unknown
	default:
		return entry.Status
	}
}

// Severity orders problems, the worst highest. Anything else is 0.
func Severity(status kpt.Status) int {
	switch status {
	case kpt.Failed:
		return 5
	case kpt.NotFound:
		return 4
	case kpt.Unknown:
		return 3
	case kpt.Terminating:
		return 2
	case kpt.InProgress:
		return 1
	default:
		return 0
	}
}

// Explain returns the condition that says why an entry has its status. Where
// the writer left none, it is an undated one about the actuation, or empty.
func Explain(entry kpt.ResourceStatus) kpt.Condition {
	if health := kpt.FindCondition(entry.Conditions, kpt.ConditionHealthy); health != nil {
		return *health
	}
	var condition kpt.Condition
	if entry.Actuation != "" && entry.Actuation != kpt.ActuationSucceeded {
		condition.Reason, condition.Message = ExplainActuation(entry)
	}
	return condition
}

// ExplainActuation words an entry's actuation, which must not be Succeeded or empty.
func ExplainActuation(entry kpt.ResourceStatus) (reason, message string) {
	strategy, verb := kpt.StrategyApply, "apply"
	if entry.Strategy == kpt.StrategyDelete {
		strategy, verb = kpt.StrategyDelete, "delete"
	}
	reason = string(strategy) + string(entry.Actuation)
	switch entry.Actuation {
	case kpt.ActuationPending:
		return reason, "the syncer has yet to " + verb + " this object"
	case kpt.ActuationSkipped:
		return reason, "the syncer chose not to " + verb + " this object"
	case kpt.ActuationFailed:
		return reason, "the syncer failed to " + verb + " this object"
	default:
		return "UnknownActuation", fmt.Sprintf("the syncer reports the actuation %q, which Rollcall does not know", entry.Actuation)
	}
}
