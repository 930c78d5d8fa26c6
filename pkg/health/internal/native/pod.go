package native

import (
	"cmp"
	"slices"
	"time"

	"rollcall.dev/rollcall/internal/field"
	"rollcall.dev/rollcall/internal/reasons"
	"rollcall.dev/rollcall/pkg/health/internal/finding"
)

func pod(obj field.Object) finding.Finding {
	phase, ready := obj.Status.String("phase"), obj.Condition("Ready")
	switch {
	case phase == "Succeeded":
		return finding.Current()
	case phase == "Running" && ready.Truth == field.True:
		return readyPod(obj)
	case phase == "Failed":
		return failedPod(obj)
	}
	since := cmp.Or(ready.Since(), obj.Created())
	if c := obj.Condition("PodScheduled"); c.Truth == field.False && c.Reason == reasons.Unschedulable {
		return finding.InProgress(c.Reason, cmp.Or(c.Message, "no node fits it")).FailedOnceStuck(since)
	}
	containers := containersOf(obj)
	f := waitingPod(containers, phase, ready, since)
	for _, c := range slices.Backward(containers) {
		if c.crashLoops(ready.Since()) {
			f = c.crashing().After(c.runningSince(), steadyRun, f)
		}
	}
	return f
}

func readyPod(obj field.Object) finding.Finding {
	f := finding.Current()
	for _, c := range containersOf(obj) {
		if wait, ok := c.probation(); ok && c.runningSince().Add(wait).After(f.Until) {
			f = c.crashing().After(c.runningSince(), wait, finding.Current())
		}
	}
	return f
}

func waitingPod(containers []container, phase string, ready field.Condition, since time.Time) finding.Finding {
	for _, c := range containers {
		if f, ok := c.cannotStart(); ok {
			return f.FailedOnceStuck(since)
		}
	}
	if phase != "Running" {
		return finding.InProgress(reasons.PodPending, "its containers have not started")
	}
	return unreadyPod(containers, ready)
}

func unreadyPod(containers []container, ready field.Condition) finding.Finding {
	for _, c := range containers {
		if !c.status.True("ready") && !c.isDone() {
			return finding.InProgress(reasons.ReadinessNotReached, c.name()+" is not ready")
		}
	}
	return finding.InProgress(reasons.ReadinessNotReached, cmp.Or(ready.Message, "it is running, but not ready"))
}

func failedPod(obj field.Object) finding.Finding {
	if reason := obj.Status.String("reason"); reason != "" {
		return finding.Failed(reason, cmp.Or(obj.Status.String("message"), "the pod has failed"))
	}
	for _, c := range containersOf(obj) {
		if c.status.Map("state", "terminated").IntOr("exitCode", 0) != 0 {
			return finding.Failed(reasons.PodFailed, c.name()+" failed"+c.lastExit())
		}
	}
	return finding.Failed(reasons.PodFailed, cmp.Or(obj.Status.String("message"), "the pod has failed"))
}
