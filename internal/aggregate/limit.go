package aggregate

import (
	"fmt"
	"time"

	"rollcall.dev/rollcall/internal/groupstatus"
	kpt "rollcall.dev/rollcall/pkg/apis/kpt/v1alpha1"
)

const reasonMemberLimit = "MemberLimit"

// PastLimit returns the status of a group for which its namespace has no room.
// It claims nothing, and keeps only the entries that hold a syncer's fields.
func PastLimit(group *kpt.ResourceGroup, limit int, now time.Time) kpt.ResourceGroupStatus {
	status := kpt.ResourceGroupStatus{ObservedGeneration: group.Generation}
	for entry := range groupstatus.Entries(group) {
		if old, kept := dropEntry(entry.ResourceStatus); kept {
			old.Status, old.SourceHash, old.Conditions = kpt.Unknown, "", nil
			status.ResourceStatuses = append(status.ResourceStatuses, old)
		}
	}
	message := fmt.Sprintf("with this group its namespace would pass the limit of %d members (--max-namespace-members), so none of them is followed", limit)
	ready := kpt.Condition{Type: kpt.ConditionReady, Status: kpt.ConditionFalse, Reason: string(kpt.Unknown), Message: reasonMemberLimit + ": " + message}
	mark := kpt.Condition{Type: groupstatus.ConditionPastLimit, Status: kpt.ConditionTrue, Reason: reasonMemberLimit, Message: message}
	at := wireTime(now)
	status.Conditions = groupConditions(groupstatus.Finished(kpt.ConditionStalled), ready, group.Status, at, since(mark, group.Status.Conditions, at))
	return status
}
