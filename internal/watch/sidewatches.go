package watch

import (
	"context"
	"fmt"

	corev1 "k8s.io/api/core/v1"
	storagev1 "k8s.io/api/storage/v1"

	"rollcall.dev/rollcall/internal/cause"
	"rollcall.dev/rollcall/internal/kube/reflector"
	"rollcall.dev/rollcall/internal/resourcemap"
)

func (m *Manager) syncSideWatches(ctx context.Context, wanted resourcemap.Wanted) {
	options := reflector.Options{Log: m.Log}
	for pods, stop := range m.pods {
		if _, ok := wanted.Pods[pods]; !ok {
			stop()
			delete(m.pods, pods)
		}
	}
	for pods, namespace := range wanted.Pods {
		if m.pods[pods] == nil {
			target := reflector.Target{Resource: corev1.SchemeGroupVersion.WithResource("pods"), Namespace: namespace}
			m.pods[pods] = m.run(ctx, reflector.New(reflector.NewFeed(m.Client, target, m.trimPod), pods, options).Start)
		}
	}

	for classes, stop := range m.classes {
		if classes != wanted.StorageClasses {
			stop()
			delete(m.classes, classes)
		}
	}
	if classes := wanted.StorageClasses; classes != nil && m.classes[classes] == nil {
		target := reflector.Target{Resource: storagev1.SchemeGroupVersion.WithResource("storageclasses")}
		m.classes[classes] = m.run(ctx, reflector.New(reflector.NewFeed(m.Client, target, trimStorageClass), classes, options).Start)
	}
}

// trimPod leaves out a pod that causes a panic: its workload's verdict stands without it.
func (m *Manager) trimPod(pod *reflector.Unstructured) cause.Pod {
	defer func() {
		if failure := recover(); failure != nil {
			m.Metrics.CountPanic("judge")
			m.Log.Error(fmt.Errorf("reading a pod failed: %v", failure), "Recovered from a panic", "namespace", pod.GetNamespace(), "name", pod.GetName())
		}
	}()
	return cause.PodOf(pod.As(corev1.SchemeGroupVersion.WithKind("Pod")))
}

func trimStorageClass(class *reflector.Unstructured) bool {
	return cause.WaitsForFirstConsumer(class.As(storagev1.SchemeGroupVersion.WithKind("StorageClass")))
}
