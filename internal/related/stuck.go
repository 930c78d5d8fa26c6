package related

import (
	"slices"
	"strings"
	"time"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
)

const (
	// longestBackOff is where the kubelet stops doubling the wait between restarts.
	longestBackOff = 5 * time.Minute
	// restartsWhenStuck is how many restarts a crash loop has made after stuckAfter.
	restartsWhenStuck = 7
)

// unreadySince returns the moment from which a pod's time to be stuck is counted.
func unreadySince(pod *unstructured.Unstructured) time.Time {
	since, err := time.Parse(time.RFC3339, conditionOf(pod, "Ready").lastTransitionTime)
	statuses, _ := valueAt(pod, "status", "containerStatuses").([]any)
	if err != nil || slices.ContainsFunc(statuses, func(status any) bool {
		fields, _ := status.(map[string]any)
		return hidesLongLoop(&unstructured.Unstructured{Object: fields}, since)
	}) {
		return pod.GetCreationTimestamp().Time
	}
	return since
}

// hidesLongLoop finds a container that has crash-looped for long, but is ready
// for a moment on each run. Its pod's last transition is never old enough.
func hidesLongLoop(status *unstructured.Unstructured, transition time.Time) bool {
	restarts, _ := valueAt(status, "restartCount").(int64)
	lastRun := timeAt(status, "lastState", "terminated", "startedAt")
	if restarts < restartsWhenStuck || lastRun.IsZero() || transition.Before(lastRun) {
		return false
	}
	// The count may be from long ago; only the back-off shows that the loop is one.
	crashed := timeAt(status, "lastState", "terminated", "finishedAt")
	return strings.Contains(stringAt(status, "state", "waiting", "message"), " "+longestBackOff.String()) ||
		timeAt(status, "state", "running", "startedAt").Sub(crashed) >= longestBackOff ||
		timeAt(status, "state", "terminated", "startedAt").Sub(crashed) >= longestBackOff
}
