package aggregate

import (
	"rollcall.dev/rollcall/internal/groupstatus"
	kpt "rollcall.dev/rollcall/pkg/apis/kpt/v1alpha1"
)

// RunsOtherTemplate reports whether a workload's pod template was not that of
// the manifests when it was recorded: a webhook changed it, or they were not applied.
func RunsOtherTemplate(entry kpt.ResourceStatus) bool {
	record := kpt.FindCondition(entry.Conditions, groupstatus.ConditionPodTemplate)
	return record != nil && record.Reason == templateStored
}
