package simulator

import (
	"context"
	"fmt"
	"hash/fnv"
	"slices"
	"strconv"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/equality"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/util/rand"
	"k8s.io/client-go/tools/cache"
	"sigs.k8s.io/controller-runtime/pkg/client"
)

const revisionAnnotation = "deployment.kubernetes.io/revision"

func revisionOf(set *appsv1.ReplicaSet) int {
	revision, _ := strconv.Atoi(set.Annotations[revisionAnnotation])
	return revision
}

// replicaSetsOf returns the ReplicaSets of the named Deployment, oldest revision first.
func (s *simulator) replicaSetsOf(ctx context.Context, name cache.ObjectName) ([]*appsv1.ReplicaSet, error) {
	all, err := s.client.AppsV1().ReplicaSets(name.Namespace).List(ctx, metav1.ListOptions{})
	if err != nil {
		return nil, err
	}
	var owned []*appsv1.ReplicaSet
	for i := range all.Items {
		if owner := metav1.GetControllerOf(&all.Items[i]); owner != nil && owner.Name == name.Name {
			owned = append(owned, &all.Items[i])
		}
	}
	slices.SortFunc(owned, func(a, b *appsv1.ReplicaSet) int { return revisionOf(a) - revisionOf(b) })
	return owned, nil
}

// replicaSetFor returns the ReplicaSet that the Deployment's template calls for.
func replicaSetFor(deployment *appsv1.Deployment) *appsv1.ReplicaSet {
	hasher := fnv.New32a()
	_, _ = hasher.Write([]byte(deployment.Spec.Template.String()))
	hash := rand.SafeEncodeString(fmt.Sprint(hasher.Sum32()))
	hashLabel := labels.Set{appsv1.DefaultDeploymentUniqueLabelKey: hash}
	spec := deployment.Spec.DeepCopy()
	spec.Template.Labels = labels.Merge(spec.Template.Labels, hashLabel)
	spec.Selector.MatchLabels = labels.Merge(spec.Selector.MatchLabels, hashLabel)
	return &appsv1.ReplicaSet{
		ObjectMeta: metav1.ObjectMeta{
			Namespace:       deployment.Namespace,
			Name:            deployment.Name + "-" + hash,
			Labels:          spec.Template.Labels,
			OwnerReferences: []metav1.OwnerReference{*metav1.NewControllerRef(deployment, appsv1.SchemeGroupVersion.WithKind("Deployment"))},
		},
		Spec: appsv1.ReplicaSetSpec{Replicas: spec.Replicas, Selector: spec.Selector, Template: spec.Template},
	}
}

// scale gives a ReplicaSet that many pods, and updates it in place.
func (s *simulator) scale(ctx context.Context, set *appsv1.ReplicaSet, replicas int32) error {
	sets := s.client.AppsV1().ReplicaSets(set.Namespace)
	if *set.Spec.Replicas != replicas {
		set.Spec.Replicas = &replicas
		updated, err := sets.Update(ctx, set, metav1.UpdateOptions{})
		if err != nil {
			return err
		}
		*set = *updated
	}
	ready, err := s.scalePods(ctx, set)
	if err != nil {
		return err
	}
	status := appsv1.ReplicaSetStatus{
		ObservedGeneration: set.Generation,
		Replicas:           replicas, FullyLabeledReplicas: replicas,
		ReadyReplicas: ready, AvailableReplicas: ready,
	}
	if equality.Semantic.DeepEqual(set.Status, status) {
		return nil
	}
	set.Status = status
	_, err = sets.UpdateStatus(ctx, set, metav1.UpdateOptions{})
	return err
}

// scalePods starts new pods itself, so that a rollout need not wait for the kubelet's loop.
func (s *simulator) scalePods(ctx context.Context, set *appsv1.ReplicaSet) (ready int32, err error) {
	api := s.client.CoreV1().Pods(set.Namespace)
	list, err := api.List(ctx, metav1.ListOptions{LabelSelector: metav1.FormatLabelSelector(set.Spec.Selector)})
	if err != nil {
		return 0, err
	}
	want := int(*set.Spec.Replicas)
	for _, pod := range list.Items[min(want, len(list.Items)):] {
		if err := client.IgnoreNotFound(api.Delete(ctx, pod.Name, atOnce)); err != nil {
			return 0, err
		}
	}
	for i := range want {
		pod := podFor(set)
		if i < len(list.Items) {
			pod = &list.Items[i]
		} else if pod, err = api.Create(ctx, pod, metav1.CreateOptions{}); err != nil {
			return 0, err
		}
		if !slices.ContainsFunc(pod.Status.Conditions, isPodReady) {
			if pod, err = s.startPod(ctx, cache.MetaObjectToName(pod)); err != nil {
				return 0, err
			}
		}
		if slices.ContainsFunc(pod.Status.Conditions, isPodReady) {
			ready++
		}
	}
	return ready, nil
}

func isPodReady(condition corev1.PodCondition) bool {
	return condition.Type == corev1.PodReady && condition.Status == corev1.ConditionTrue
}

func podFor(set *appsv1.ReplicaSet) *corev1.Pod {
	template := set.Spec.Template.DeepCopy()
	pod := &corev1.Pod{ObjectMeta: template.ObjectMeta, Spec: template.Spec}
	pod.GenerateName = set.Name + "-"
	pod.OwnerReferences = []metav1.OwnerReference{*metav1.NewControllerRef(set, appsv1.SchemeGroupVersion.WithKind("ReplicaSet"))}
	pod.Spec.NodeName = nodeName
	return pod
}
