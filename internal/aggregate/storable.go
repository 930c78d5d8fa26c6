package aggregate

import (
	"slices"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"rollcall.dev/rollcall/internal/groupstatus"
	kpt "rollcall.dev/rollcall/pkg/apis/kpt/v1alpha1"
)

// One value that a CRD refuses would block the whole status, and leave the old one
// standing. So nothing of a member goes into a status as it is.

const maxCopiedConditions = 10

// entryConditions are the types that an entry gets from us, and that we read back.
var entryConditions = []string{
	kpt.ConditionHealthy, kpt.ConditionOwnershipOverlap, conditionJobFailed, conditionJobRevision,
	groupstatus.ConditionWarning, groupstatus.ConditionStarted, groupstatus.ConditionFailedBefore, groupstatus.ConditionPodTemplate,
}

// wireTime truncates a time as the API server does, so that comparisons hold.
// It is zero, and so left out, for one that RFC 3339 cannot express in UTC.
func wireTime(t time.Time) metav1.Time {
	if year := t.UTC().Year(); year < 0 || year > 9999 {
		return metav1.Time{}
	}
	return metav1.NewTime(t.Truncate(time.Second))
}

// copiedConditions makes a member's own conditions fit for its entry. None may pass for one of ours.
func copiedConditions(own []kpt.Condition) (copied []kpt.Condition) {
	for _, c := range own[:min(len(own), maxCopiedConditions)] {
		if c.Status != kpt.ConditionTrue && c.Status != kpt.ConditionFalse {
			c.Status = kpt.ConditionUnknown
		}
		if !slices.Contains(entryConditions, c.Type) {
			copied = append(copied, kpt.Condition{
				Type: groupstatus.Reason(c.Type), Status: c.Status, Reason: groupstatus.Reason(c.Reason), Message: groupstatus.Message(c.Message),
				LastTransitionTime: wireTime(c.LastTransitionTime.Time),
			})
		}
	}
	return copied
}

// isDated is false for a time that a write would leave out.
func isDated(c kpt.Condition) bool { return !wireTime(c.LastTransitionTime.Time).Time.IsZero() }
