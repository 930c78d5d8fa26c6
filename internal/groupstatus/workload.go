package groupstatus

import kpt "rollcall.dev/rollcall/pkg/apis/kpt/v1alpha1"

// Reasons of a workload's entry.
const (
	// ReasonJustStarted is the note on a Current workload whose containers have been ready only briefly.
	ReasonJustStarted = "JustStarted"
	// ReasonTemplateReplaced means that the pod template is no longer the revision's.
	ReasonTemplateReplaced = "TemplateReplaced"
)

// Conditions of an entry that hold facts for Rollcall itself, and are no note for people.
const (
	// ConditionFailedBefore marks a failure that is older than the group's revision.
	ConditionFailedBefore = "FailedBefore"
	// ConditionPodTemplate records a workload's pod template at the group's revision.
	ConditionPodTemplate = "PodTemplate"
)

// IsLongRunning reports whether an item names a built-in workload whose
// containers are meant to keep running, or a Pod.
func IsLongRunning(ref kpt.ObjectRef) bool {
	switch ref.Kind {
	case "Deployment", "StatefulSet", "DaemonSet", "ReplicaSet":
		return ref.Group == "apps"
	case "ReplicationController", "Pod":
		return ref.Group == ""
	default:
		return false
	}
}
