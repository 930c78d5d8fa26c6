package simulator

import (
	"fmt"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

const nodeName, hostIP, podIP = "simulated", "192.0.2.1", "192.0.2.2"

// podStep is a status that the kubelet writes, and the Warning Events that go with it.
type podStep struct {
	status   corev1.PodStatus
	warnings []corev1.Event
}

// podSteps returns a new pod's steps. Its containers take theirs side by side.
func podSteps(pod *corev1.Pod, now metav1.Time) []podStep {
	var containers [][]containerStep
	longest := 0
	for _, container := range pod.Spec.Containers {
		steps := containerSteps(pod, container, now)
		containers, longest = append(containers, steps), max(longest, len(steps))
	}
	steps := make([]podStep, longest)
	for i := range steps {
		var statuses []corev1.ContainerStatus
		for _, own := range containers {
			step := own[min(i, len(own)-1)]
			statuses = append(statuses, step.status)
			if i >= len(own) {
				continue
			}
			for j, w := range step.warnings {
				event := eventOf(pod, step.status.Name, w, now)
				event.Name = fmt.Sprintf("%s.%s.%d.%d", pod.UID, step.status.Name, i, j)
				steps[i].warnings = append(steps[i].warnings, event)
			}
		}
		steps[i].status = podStatus(pod, statuses, i > 0, now)
	}
	return steps
}

func podStatus(pod *corev1.Pod, containers []corev1.ContainerStatus, hasSandbox bool, now metav1.Time) corev1.PodStatus {
	status := corev1.PodStatus{
		ObservedGeneration: pod.Generation, Phase: corev1.PodRunning, QOSClass: pod.Status.QOSClass, StartTime: &now,
		HostIP: hostIP, HostIPs: []corev1.HostIP{{IP: hostIP}}, ContainerStatuses: containers,
	}
	if hasSandbox {
		status.PodIP, status.PodIPs = podIP, []corev1.PodIP{{IP: podIP}}
	}
	var unready []string
	for _, container := range containers {
		if !container.Ready {
			unready = append(unready, container.Name)
		}
		if container.ContainerID == "" {
			status.Phase = corev1.PodPending
		}
	}
	add := func(kind corev1.PodConditionType, holds bool) {
		c := corev1.PodCondition{Type: kind, Status: corev1.ConditionTrue, ObservedGeneration: pod.Generation, LastTransitionTime: now}
		if !holds {
			c.Status = corev1.ConditionFalse
		}
		if !holds && kind != corev1.PodReadyToStartContainers {
			c.Reason, c.Message = "ContainersNotReady", fmt.Sprintf("containers with unready status: %s", unready)
		}
		status.Conditions = append(status.Conditions, c)
	}
	add(corev1.PodReadyToStartContainers, hasSandbox)
	add(corev1.PodInitialized, true)
	add(corev1.PodReady, len(unready) == 0)
	add(corev1.ContainersReady, len(unready) == 0)
	add(corev1.PodScheduled, true)
	return status
}

func eventOf(pod *corev1.Pod, container string, w warning, now metav1.Time) corev1.Event {
	return corev1.Event{
		InvolvedObject: corev1.ObjectReference{
			APIVersion: "v1", Kind: "Pod", Namespace: pod.Namespace, Name: pod.Name, UID: pod.UID,
			FieldPath: fmt.Sprintf("spec.containers{%s}", container),
		},
		Type: corev1.EventTypeWarning, Reason: w.reason, Message: w.message,
		Count: 1, FirstTimestamp: now, LastTimestamp: now,
		Source:              corev1.EventSource{Component: "kubelet", Host: nodeName},
		ReportingController: "kubelet", ReportingInstance: nodeName,
	}
}
