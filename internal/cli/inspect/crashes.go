package inspect

import (
	"cmp"
	"context"
	"slices"

	corev1 "k8s.io/api/core/v1"

	"rollcall.dev/rollcall/internal/cli/gate"
	kpt "rollcall.dev/rollcall/pkg/apis/kpt/v1alpha1"
)

// crash is a container whose last run ended when it should not have.
type crash struct {
	pod *corev1.Pod
	corev1.ContainerStatus
}

func (c crash) lastRun() *corev1.ContainerStateTerminated {
	return cmp.Or(c.State.Terminated, c.LastTerminationState.Terminated)
}

// isPrevious reports whether the API calls the last run that ended the previous one.
func (c crash) isPrevious() bool { return c.State.Terminated == nil }

// crashesIn leaves out the sidecars of a pod that runs to an end, since they are killed at that end.
func crashesIn(pod *corev1.Pod) (crashes []crash) {
	add := func(status corev1.ContainerStatus, runsToEnd bool) {
		c := crash{pod, status}
		if run := c.lastRun(); run != nil && (run.ExitCode != 0 || !runsToEnd) {
			crashes = append(crashes, c)
		}
	}
	podRunsToEnd := pod.Spec.RestartPolicy == corev1.RestartPolicyNever || pod.Spec.RestartPolicy == corev1.RestartPolicyOnFailure
	for _, status := range pod.Status.InitContainerStatuses {
		sidecar := slices.ContainsFunc(pod.Spec.InitContainers, func(c corev1.Container) bool {
			return c.Name == status.Name && c.RestartPolicy != nil && *c.RestartPolicy == corev1.ContainerRestartPolicyAlways
		})
		if !sidecar || !podRunsToEnd {
			add(status, !sidecar)
		}
	}
	for _, status := range pod.Status.ContainerStatuses {
		add(status, podRunsToEnd)
	}
	return crashes
}

// Crashes counts the runs of a member's crashed containers. It is empty if its pods cannot be read.
func (c *Client) Crashes(ctx context.Context, id kpt.ObjectRef) gate.Crashes {
	ctx, cancel := context.WithTimeout(ctx, readTimeout)
	defer cancel()
	owner, _ := c.workload(ctx, id) // Pods can be found without it.
	pods, _ := c.troubledPods(ctx, id, owner)
	counts := gate.Crashes{}
	for i := range pods {
		if pods[i].Status.Phase == corev1.PodFailed {
			continue // It was evicted or the like, and will not run again.
		}
		for _, crashed := range crashesIn(&pods[i]) {
			runs := gate.Runs{Ended: crashed.RestartCount, Running: crashed.State.Running != nil}
			if !runs.Running {
				runs.Ended++
			}
			counts[string(pods[i].UID)+"/"+crashed.Name] = runs
		}
	}
	return counts
}

// worthShowing returns one crash for each container name, those that are down
// first. A container that is ready again is of interest only in a loop.
func worthShowing(pods []corev1.Pod, looping bool) []crash {
	var down, unready, ready []crash
	for i := range pods {
		for _, c := range crashesIn(&pods[i]) {
			switch {
			case c.State.Running == nil:
				down = append(down, c)
			case !c.Ready:
				unready = append(unready, c)
			case looping:
				ready = append(ready, c)
			}
		}
	}
	if len(down)+len(unready) > 0 {
		ready = nil
	}
	var shown []crash
	for _, c := range slices.Concat(down, unready, ready) {
		if !slices.ContainsFunc(shown, func(other crash) bool { return other.Name == c.Name }) {
			shown = append(shown, c)
		}
	}
	return shown
}
