package native

import (
	"cmp"
	"strconv"
	"time"

	"rollcall.dev/rollcall/internal/field"
	"rollcall.dev/rollcall/internal/reasons"
	"rollcall.dev/rollcall/pkg/health/internal/finding"
)

// container is one container of a pod. The kubelet cycles a broken one through
// several states; each method gives one answer for the whole cycle.
type container struct {
	spec, status field.Map
	init         bool
	// runsToEnd is whether exit code 0 means done, and not another restart.
	runsToEnd bool
}

func containersOf(pod field.Object) []container {
	var containers []container
	for _, status := range pod.Status.Maps("initContainerStatuses") {
		spec := named(pod.Spec.Maps("initContainers"), status)
		containers = append(containers, container{spec, status, true, spec.String("restartPolicy") != "Always"})
	}
	runsToEnd := cmp.Or(pod.Spec.String("restartPolicy"), "Always") != "Always"
	for _, status := range pod.Status.Maps("containerStatuses") {
		containers = append(containers, container{named(pod.Spec.Maps("containers"), status), status, false, runsToEnd})
	}
	return containers
}

func named(specs []field.Map, status field.Map) field.Map {
	for _, spec := range specs {
		if spec.String("name") == status.String("name") {
			return spec
		}
	}
	return nil
}

func (c container) name() string {
	if c.init {
		return "init container " + c.status.String("name")
	}
	return "container " + c.status.String("name")
}

func (c container) isDone() bool {
	ended := c.status.Map("state", "terminated")
	return c.runsToEnd && ended != nil && ended.IntOr("exitCode", 0) == 0
}

// crashLoops covers the back-off, the short run after it and the next crash.
// The first back-off follows the first restart, so a single crash is no loop.
func (c container) crashLoops(unreadySince time.Time) bool {
	state, restarts := c.status.Map("state"), c.status.IntOr("restartCount", 0)
	switch {
	case state.Map("waiting") != nil:
		reason := state.Map("waiting").String("reason")
		return reason == "CrashLoopBackOff" || reason == "RunContainerError" && restarts > 0
	case state.Map("terminated") != nil:
		return restarts > 0 && !c.isDone() && lengthOf(state.Map("terminated")) < steadyRun
	}
	last := c.status.Map("lastState", "terminated")
	if c.status.True("ready") || last == nil || restarts < 2 {
		return false
	}
	// A crash from before the pod was last ready has nothing to do with today's trouble.
	const reportingLag = time.Minute
	crashed := last.Time("finishedAt")
	return crashed.IsZero() || !crashed.Add(reportingLag).Before(unreadySince)
}

// steadyRun is how long the kubelet lets a container run before it forgets its crashes.
const steadyRun = 10 * time.Minute

// lengthOf returns how long an ended run took, or 0 if that is not recorded.
func lengthOf(ended field.Map) time.Duration {
	started, finished := ended.Time("startedAt"), ended.Time("finishedAt")
	if started.IsZero() || finished.Before(started) {
		return 0
	}
	return finished.Sub(started)
}

// runningSince is zero unless the container runs.
func (c container) runningSince() time.Time {
	return c.status.Map("state", "running").Time("startedAt")
}

// probation returns how long a container that has just come out of a back-off
// must run to be believed. Without a probe it is ready from its first instant,
// so the only proof is that it clearly outlives its last run.
func (c container) probation() (time.Duration, bool) {
	const shortestBackOff = 10 * time.Second
	last := c.status.Map("lastState", "terminated")
	crashed := last.Time("finishedAt")
	backedOff := !crashed.IsZero() && c.runningSince().Sub(crashed) >= shortestBackOff
	probed := c.spec["readinessProbe"] != nil || c.spec["startupProbe"] != nil
	wait := 2*lengthOf(last) + shortestBackOff
	return wait, backedOff && !probed && c.status.IntOr("restartCount", 0) >= 2 && wait < steadyRun
}

func (c container) crashing() finding.Finding {
	return finding.Failed(reasons.CrashLoopBackOff, c.name()+" keeps crashing"+c.lastExit())
}

// lastExit says how the container last ended, as the end of a sentence.
func (c container) lastExit() string {
	ended := c.status.Map("state", "terminated")
	if ended == nil {
		ended = c.status.Map("lastState", "terminated")
	}
	code, ok := ended.Int("exitCode")
	switch {
	case ended.String("reason") == "OOMKilled":
		return ": OOMKilled"
	case ok:
		return ": exit code " + strconv.FormatInt(code, 10)
	}
	return ""
}

func (c container) cannotStart() (finding.Finding, bool) {
	waiting := c.status.Map("state", "waiting")
	image := cmp.Or(c.spec.String("image"), c.status.String("image"))
	switch reason := waiting.String("reason"); reason {
	case "ErrImagePull", "ImagePullBackOff", "RegistryUnavailable", "SignatureValidationFailed":
		// The kubelet's message differs between a pull and its back-off, so it is left out.
		return finding.InProgress(reasons.ImagePullBackOff, c.name()+" cannot pull image "+image), true
	case "InvalidImageName", "ErrImageNeverPull", "ImageInspectError":
		return finding.InProgress(reason, c.name()+" cannot use image "+image), true
	case "CreateContainerConfigError", "CreateContainerError", "RunContainerError":
		return finding.InProgress(reason, c.name()+": "+cmp.Or(waiting.String("message"), "it cannot be created")), true
	}
	return finding.Finding{}, false
}
