package simulator

import (
	"crypto/sha256"
	"fmt"
	"strings"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

type containerStep struct {
	status   corev1.ContainerStatus
	warnings []warning
}

type warning struct{ reason, message string }

// containerSteps returns what becomes of a container, up to the first time that a real kubelet would wait.
func containerSteps(pod *corev1.Pod, container corev1.Container, now metav1.Time) []containerStep {
	blank := corev1.ContainerStatus{Name: container.Name, Image: container.Image, Started: new(false), VolumeMounts: mountStatuses(container)}
	steps := []containerStep{{status: waiting(blank, "ContainerCreating", "")}}
	switch container.Image[strings.LastIndex(container.Image, ":")+1:] {
	case "broken":
		return append(steps, failedPull(blank)...)
	case "crash":
		return append(steps, crashLoop(pod, blank, now)...)
	case "unready":
		refused := warning{"Unhealthy", "Readiness probe failed: dial tcp " + podIP + ":9999: connect: connection refused"}
		return append(steps, containerStep{running(pod, blank, now), []warning{refused}})
	default:
		ready := running(pod, blank, now)
		ready.Ready = true
		return append(steps, containerStep{status: ready})
	}
}

func failedPull(blank corev1.ContainerStatus) []containerStep {
	cause := fmt.Sprintf("rpc error: code = NotFound desc = failed to pull and unpack image %[1]q: failed to resolve reference %[1]q: %[1]s: not found", blank.Image)
	return []containerStep{
		{
			waiting(blank, "ErrImagePull", cause),
			[]warning{{"Failed", fmt.Sprintf("Failed to pull image %q: %s", blank.Image, cause)}, {"Failed", "Error: ErrImagePull"}},
		},
		{
			waiting(blank, "ImagePullBackOff", fmt.Sprintf("Back-off pulling image %q: ErrImagePull: %s", blank.Image, cause)),
			[]warning{{"Failed", "Error: ImagePullBackOff"}},
		},
	}
}

// crashLoop has two runs, since the kubelet restarts a container once before it backs off.
func crashLoop(pod *corev1.Pod, blank corev1.ContainerStatus, now metav1.Time) []containerStep {
	crashed := func(restarts int32) corev1.ContainerStatus {
		status := created(pod, blank, restarts)
		status.State.Terminated = &corev1.ContainerStateTerminated{ExitCode: 1, Reason: "Error", StartedAt: now, FinishedAt: now, ContainerID: status.ContainerID}
		return status
	}
	first, second := crashed(0), crashed(1)
	second.LastTerminationState = first.State

	podName := fmt.Sprintf("%s_%s(%s)", pod.Name, pod.Namespace, pod.UID)
	backOff := waiting(second, "CrashLoopBackOff", fmt.Sprintf("back-off 10s restarting failed container=%s pod=%s", blank.Name, podName))
	backOff.LastTerminationState = second.State
	return []containerStep{
		{status: first},
		{status: second},
		{backOff, []warning{{"BackOff", fmt.Sprintf("Back-off restarting failed container %s in pod %s", blank.Name, podName)}}},
	}
}

func waiting(status corev1.ContainerStatus, reason, message string) corev1.ContainerStatus {
	status.State = corev1.ContainerState{Waiting: &corev1.ContainerStateWaiting{Reason: reason, Message: message}}
	return status
}

func running(pod *corev1.Pod, blank corev1.ContainerStatus, now metav1.Time) corev1.ContainerStatus {
	status := created(pod, blank, 0)
	status.Started, status.State.Running = new(true), &corev1.ContainerStateRunning{StartedAt: now}
	return status
}

// created adds what a status has once the runtime has made the container.
func created(pod *corev1.Pod, status corev1.ContainerStatus, restarts int32) corev1.ContainerStatus {
	status.RestartCount, status.Resources = restarts, &corev1.ResourceRequirements{}
	status.ImageID = fmt.Sprintf("sha256:%x", sha256.Sum256([]byte(status.Image)))
	status.ContainerID = fmt.Sprintf("containerd://%x", sha256.Sum256(fmt.Append(nil, pod.UID, status.Name, restarts)))
	return status
}

func mountStatuses(container corev1.Container) []corev1.VolumeMountStatus {
	var statuses []corev1.VolumeMountStatus
	for _, mount := range container.VolumeMounts {
		status := corev1.VolumeMountStatus{Name: mount.Name, MountPath: mount.MountPath, ReadOnly: mount.ReadOnly}
		if mount.ReadOnly {
			status.RecursiveReadOnly = new(corev1.RecursiveReadOnlyDisabled)
		}
		statuses = append(statuses, status)
	}
	return statuses
}
