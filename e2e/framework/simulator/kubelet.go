package simulator

import (
	"context"
	"time"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/equality"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/client-go/tools/cache"
	"sigs.k8s.io/controller-runtime/pkg/client"
)

var atOnce = metav1.DeleteOptions{GracePeriodSeconds: new(int64(0))}

// podStart is how far a pod has come, so that it can go on after a failed write.
type podStart struct {
	written corev1.PodStatus
	left    []podStep
}

func (s *simulator) runPod(ctx context.Context, name cache.ObjectName) (time.Duration, error) {
	pod, err := s.startPod(ctx, name)
	if err == nil && pod.DeletionTimestamp != nil {
		err = s.client.CoreV1().Pods(name.Namespace).Delete(ctx, name.Name, atOnce)
	}
	return 0, client.IgnoreNotFound(err)
}

// startPod takes a new pod through its steps, and returns it at rest. It leaves
// alone any status that it did not write, so that a test can replace one.
func (s *simulator) startPod(ctx context.Context, name cache.ObjectName) (*corev1.Pod, error) {
	s.kubelet.Lock()
	defer s.kubelet.Unlock()
	pod, err := s.client.CoreV1().Pods(name.Namespace).Get(ctx, name.Name, metav1.GetOptions{})
	if err != nil {
		return nil, err
	}
	if len(pod.Status.Conditions) == 0 {
		s.starting[pod.UID] = &podStart{written: pod.Status, left: podSteps(pod, metav1.Now())}
	}
	p := s.starting[pod.UID]
	for p != nil && len(p.left) > 0 && equality.Semantic.DeepEqual(pod.Status, p.written) {
		if pod, err = s.write(ctx, pod, p.left[0]); err != nil {
			return nil, err
		}
		p.written, p.left = pod.Status, p.left[1:]
	}
	delete(s.starting, pod.UID)
	return pod, nil
}

// write puts the Events first, so that nothing follows a pod's last status.
func (s *simulator) write(ctx context.Context, pod *corev1.Pod, step podStep) (*corev1.Pod, error) {
	for _, event := range step.warnings {
		if _, err := s.client.CoreV1().Events(pod.Namespace).Create(ctx, &event, metav1.CreateOptions{}); client.IgnoreAlreadyExists(err) != nil {
			return nil, err
		}
	}
	pod.Status = step.status
	return s.client.CoreV1().Pods(pod.Namespace).UpdateStatus(ctx, pod, metav1.UpdateOptions{})
}
