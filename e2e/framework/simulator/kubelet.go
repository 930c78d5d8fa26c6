package simulator

import (
	"context"
	"fmt"
	"strings"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/client-go/tools/cache"
	"sigs.k8s.io/controller-runtime/pkg/client"
)

var atOnce = metav1.DeleteOptions{GracePeriodSeconds: new(int64(0))}

// runPod gives a new pod its status, once, so that a test can replace it.
func (s *simulator) runPod(ctx context.Context, name cache.ObjectName) (time.Duration, error) {
	pods := s.client.CoreV1().Pods(name.Namespace)
	pod, err := pods.Get(ctx, name.Name, metav1.GetOptions{})
	switch {
	case err != nil:
	case pod.DeletionTimestamp != nil:
		err = pods.Delete(ctx, pod.Name, atOnce)
	case len(pod.Status.Conditions) == 0:
		setPodStatus(pod)
		_, err = pods.UpdateStatus(ctx, pod, metav1.UpdateOptions{})
	}
	return 0, client.IgnoreNotFound(err)
}

func setPodStatus(pod *corev1.Pod) {
	now := metav1.Now()
	ready := corev1.PodCondition{Status: corev1.ConditionTrue, LastTransitionTime: now}
	pod.Status.Phase, pod.Status.StartTime = corev1.PodRunning, &now
	for _, container := range pod.Spec.Containers {
		status := containerStatus(pod, container, now)
		pod.Status.ContainerStatuses = append(pod.Status.ContainerStatuses, status)
		if !status.Ready {
			ready.Status, ready.Reason = corev1.ConditionFalse, "ContainersNotReady"
			ready.Message = fmt.Sprintf("containers with unready status: [%s]", container.Name)
		}
		if status.State.Waiting != nil && status.RestartCount == 0 {
			pod.Status.Phase = corev1.PodPending
		}
	}
	containersReady := ready
	ready.Type, containersReady.Type = corev1.PodReady, corev1.ContainersReady
	pod.Status.Conditions = []corev1.PodCondition{
		{Type: corev1.PodInitialized, Status: corev1.ConditionTrue, LastTransitionTime: now},
		ready,
		containersReady,
		{Type: corev1.PodScheduled, Status: corev1.ConditionTrue, LastTransitionTime: now},
	}
}

func containerStatus(pod *corev1.Pod, container corev1.Container, now metav1.Time) corev1.ContainerStatus {
	status := corev1.ContainerStatus{Name: container.Name, Image: container.Image, Started: new(false)}
	switch tag := container.Image[strings.LastIndex(container.Image, ":")+1:]; tag {
	case "broken":
		status.State.Waiting = &corev1.ContainerStateWaiting{
			Reason:  "ImagePullBackOff",
			Message: fmt.Sprintf("Back-off pulling image %q", container.Image),
		}
	case "crash":
		status.RestartCount = 3
		status.LastTerminationState.Terminated = &corev1.ContainerStateTerminated{ExitCode: 1, Reason: "Error", StartedAt: now, FinishedAt: now}
		status.State.Waiting = &corev1.ContainerStateWaiting{
			Reason:  "CrashLoopBackOff",
			Message: fmt.Sprintf("back-off 40s restarting failed container=%s pod=%s_%s(%s)", container.Name, pod.Name, pod.Namespace, pod.UID),
		}
	default:
		status.State.Running = &corev1.ContainerStateRunning{StartedAt: now}
		status.Started, status.Ready = new(true), tag != "unready"
	}
	return status
}
