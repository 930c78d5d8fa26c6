package main

import (
	"context"

	corev1 "k8s.io/api/core/v1"
	discoveryv1 "k8s.io/api/discovery/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/intstr"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"rollcall.dev/rollcall/e2e/framework/controlplane"
	kpt "rollcall.dev/rollcall/pkg/apis/kpt/v1alpha1"
)

const (
	serviceGroups = 20
	// backendLabel is on each Service's pod and EndpointSlice, and has its name.
	backendLabel = "service"
)

var services = workload{"2,000 Services, each with a pod and an EndpointSlice", seedServices}

func seedServices(ctx context.Context, cluster *controlplane.ControlPlane) ([]*kpt.ResourceGroup, error) {
	if _, err := (apps{count: 1, deployments: 1}).seed(ctx, cluster); err != nil {
		return nil, err
	}
	var played corev1.PodList
	if err := cluster.Client.List(ctx, &played); err != nil {
		return nil, err
	}
	groups, err := layout{prefix: "team", groups: serviceGroups, size: groupSize, member: service}.seed(ctx, cluster)
	if err != nil {
		return nil, err
	}
	return groups, inParallel(ctx, serviceGroups*groupSize, seeders, func(ctx context.Context, i int) error {
		return createBackend(ctx, cluster, groups[i/groupSize].Spec.Resources[i%groupSize], &played.Items[0])
	})
}

// service is headless, as the control plane has too few addresses.
func service(namespace, name string, _ int) client.Object {
	return &corev1.Service{ObjectMeta: named(namespace, name), Spec: corev1.ServiceSpec{
		ClusterIP: corev1.ClusterIPNone, Selector: map[string]string{backendLabel: name},
		Ports: []corev1.ServicePort{{Port: 80, TargetPort: intstr.FromInt32(8080)}},
	}}
}

// createBackend gives a Service a copy of a running pod, and an EndpointSlice. All three have one name.
func createBackend(ctx context.Context, cluster *controlplane.ControlPlane, service kpt.ObjectRef, model *corev1.Pod) error {
	pod := &corev1.Pod{ObjectMeta: named(service.Namespace, service.Name), Spec: *model.Spec.DeepCopy()}
	pod.Labels, pod.OwnerReferences = map[string]string{backendLabel: service.Name}, model.DeepCopy().OwnerReferences
	if err := cluster.Client.Create(ctx, pod); err != nil {
		return err
	}
	pod.Status = *model.Status.DeepCopy()
	if err := cluster.Client.Status().Update(ctx, pod); err != nil {
		return err
	}
	slice := &discoveryv1.EndpointSlice{
		ObjectMeta: named(service.Namespace, service.Name), AddressType: discoveryv1.AddressTypeIPv4,
		Endpoints: []discoveryv1.Endpoint{{Addresses: []string{pod.Status.PodIP}, Conditions: discoveryv1.EndpointConditions{Ready: new(true)}}},
	}
	slice.Labels = map[string]string{backendLabel: service.Name, discoveryv1.LabelServiceName: service.Name}
	return cluster.Client.Create(ctx, slice)
}

// endpoints has pods lose and regain readiness, which is what changes an endpoint.
func endpoints(ctx context.Context, b *bench) ([]row, error) {
	running, err := b.settle(ctx)
	if err != nil {
		return nil, err
	}
	defer running.stop()
	var pods corev1.PodList
	var slices discoveryv1.EndpointSliceList
	for _, list := range []client.ObjectList{&pods, &slices} {
		// Both come in the order of their names.
		if err := b.site.cluster.Client.List(ctx, list, client.HasLabels{backendLabel}); err != nil {
			return nil, err
		}
	}
	const flapping = churnUpdates / 2
	return b.measureUpdates(ctx, running, 0.15, func(ctx context.Context, i int) error {
		return b.site.setReady(ctx, &pods.Items[i%flapping], &slices.Items[i%flapping], i >= flapping)
	})
}

// setReady writes what the kubelet and then the EndpointSlice controller would.
func (s *site) setReady(ctx context.Context, pod *corev1.Pod, slice *discoveryv1.EndpointSlice, ready bool) error {
	status := corev1.ConditionFalse
	if ready {
		status = corev1.ConditionTrue
	}
	for i, condition := range pod.Status.Conditions {
		if condition.Type == corev1.PodReady || condition.Type == corev1.ContainersReady {
			pod.Status.Conditions[i].Status, pod.Status.Conditions[i].LastTransitionTime = status, metav1.Now()
		}
	}
	pod.Status.ContainerStatuses[0].Ready, slice.Endpoints[0].Conditions.Ready = ready, &ready
	if err := s.cluster.Client.Status().Update(ctx, pod); err != nil {
		return err
	}
	return s.cluster.Client.Update(ctx, slice)
}
