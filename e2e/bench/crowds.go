package main

import (
	"context"
	"fmt"
	"slices"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"
	"k8s.io/apimachinery/pkg/util/intstr"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"rollcall.dev/rollcall/e2e/framework/controlplane"
	"rollcall.dev/rollcall/e2e/framework/objects"
	kpt "rollcall.dev/rollcall/pkg/apis/kpt/v1alpha1"
)

const (
	crowdSize      = 10_000
	crowdNamespace = "crowd"
)

var (
	crowdOfDeployments = workload{"10,000 Deployments with 40 variables each", seedCrowdOfDeployments}
	crowdOfPods        = workload{"10,000 pods beside a broken Deployment", seedCrowdOfPods}
	crowdOfCustom      = workload{"10,000 custom resources of 4 KiB", seedCrowdOfCustom}
)

// seedCrowd returns a group that lists only the first object.
func seedCrowd(ctx context.Context, cluster *controlplane.ControlPlane, member func(namespace, name string, i int) client.Object) ([]*kpt.ResourceGroup, error) {
	groups, err := layout{prefix: "app", namespace: crowdNamespace, groups: 1, size: crowdSize, member: member}.seed(ctx, cluster)
	if err != nil {
		return nil, err
	}
	groups[0].Spec.Resources = groups[0].Spec.Resources[:1]
	return groups, nil
}

func seedCrowdOfDeployments(ctx context.Context, cluster *controlplane.ControlPlane) ([]*kpt.ResourceGroup, error) {
	return seedCrowd(ctx, cluster, func(namespace, name string, i int) client.Object {
		object := deployment(namespace, name, i).(*appsv1.Deployment)
		container := &object.Spec.Template.Spec.Containers[0]
		for n := len(container.Env); n < 40; n++ {
			container.Env = append(container.Env, corev1.EnvVar{Name: fmt.Sprintf("SETTING_%d", n), Value: filler(i*40+n, 24)})
		}
		return object
	})
}

func seedCrowdOfCustom(ctx context.Context, cluster *controlplane.ControlPlane) ([]*kpt.ResourceGroup, error) {
	crd := customKind(0)
	if err := cluster.InstallCRD(ctx, crd); err != nil {
		return nil, err
	}
	return seedCrowd(ctx, cluster, func(namespace, name string, i int) client.Object { return customResource(crd, namespace, name, i) })
}

// seedCrowdOfPods leaves out the owners of the pods that run, so that pods are all there is to read.
func seedCrowdOfPods(ctx context.Context, cluster *controlplane.ControlPlane) ([]*kpt.ResourceGroup, error) {
	broken, err := playModel(ctx, cluster, breakages[0])
	if err != nil {
		return nil, err
	}
	played, err := playModel(ctx, cluster, breakage{tag: "1"})
	if err != nil {
		return nil, err
	}
	var running model
	for _, object := range played {
		if pod, isPod := object.(*corev1.Pod); isPod {
			running = append(running, asInProduction(pod))
		}
	}
	if err := cluster.Client.Create(ctx, objects.Namespace(crowdNamespace)); err != nil {
		return nil, err
	}
	copies := append(slices.Repeat([]model{running}, crowdSize/brokenPods-1), broken)
	name := func(i int) string { return fmt.Sprintf("app-%04d", i) }
	group := objects.Group(crowdNamespace, "broken", objects.Deployment(crowdNamespace, name(len(copies)-1), ""))
	return []*kpt.ResourceGroup{group}, inParallel(ctx, len(copies), seeders, func(ctx context.Context, i int) error {
		return copies[i].copyTo(ctx, cluster, crowdNamespace, name(i))
	})
}

// asInProduction adds what a chart, the ServiceAccount admission and a real kubelet give to a pod.
func asInProduction(pod *corev1.Pod) *corev1.Pod {
	const token, tokenPath = "kube-api-access", "/var/run/secrets/kubernetes.io/serviceaccount"
	for _, label := range []string{"name", "instance", "part-of"} {
		pod.Labels["app.kubernetes.io/"+label] = modelName
	}
	pod.Spec.ServiceAccountName = "default"
	pod.Spec.Volumes = []corev1.Volume{{Name: token, VolumeSource: corev1.VolumeSource{Projected: &corev1.ProjectedVolumeSource{Sources: []corev1.VolumeProjection{
		{ServiceAccountToken: &corev1.ServiceAccountTokenProjection{Path: "token"}},
		{ConfigMap: &corev1.ConfigMapProjection{LocalObjectReference: corev1.LocalObjectReference{Name: "kube-root-ca.crt"}}},
		{DownwardAPI: &corev1.DownwardAPIProjection{Items: []corev1.DownwardAPIVolumeFile{{Path: "namespace", FieldRef: &corev1.ObjectFieldSelector{FieldPath: "metadata.namespace"}}}}},
	}}}}}
	size := corev1.ResourceList{corev1.ResourceCPU: resource.MustParse("250m"), corev1.ResourceMemory: resource.MustParse("256Mi")}
	probe := &corev1.Probe{ProbeHandler: corev1.ProbeHandler{HTTPGet: &corev1.HTTPGetAction{Path: "/healthz", Port: intstr.FromString("http")}}}
	container, status := &pod.Spec.Containers[0], &pod.Status.ContainerStatuses[0]
	container.Ports = []corev1.ContainerPort{{Name: "http", ContainerPort: 8080}}
	container.Resources, container.LivenessProbe, container.ReadinessProbe = corev1.ResourceRequirements{Requests: size, Limits: size}, probe, probe
	container.VolumeMounts = []corev1.VolumeMount{{Name: token, MountPath: tokenPath, ReadOnly: true}}
	status.VolumeMounts = []corev1.VolumeMountStatus{{Name: token, MountPath: tokenPath, ReadOnly: true, RecursiveReadOnly: new(corev1.RecursiveReadOnlyDisabled)}}
	status.Resources, status.AllocatedResources, pod.Status.QOSClass = &container.Resources, size, corev1.PodQOSGuaranteed
	return pod
}
