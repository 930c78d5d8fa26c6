package inspect

import (
	"context"
	"slices"
	"strconv"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"rollcall.dev/rollcall/internal/kube"
	"rollcall.dev/rollcall/internal/kube/reflector"
	kpt "rollcall.dev/rollcall/pkg/apis/kpt/v1alpha1"
)

const (
	maxPods = 500
	// maxOwners bounds the owners that are read to find one member's pods.
	maxOwners          = 20
	revisionAnnotation = "deployment.kubernetes.io/revision"
)

var (
	deploymentKind = schema.GroupKind{Group: "apps", Kind: "Deployment"}
	replicaSetKind = schema.GroupKind{Group: "apps", Kind: "ReplicaSet"}
)

// troubledPods returns a member's pods that have crashed or are not ready, newest
// first. Without its workload, it looks for them among those of the namespace.
func (c *Client) troubledPods(ctx context.Context, id kpt.ObjectRef, owner *workload) ([]corev1.Pod, error) {
	request := c.request(podKind, id.Namespace)
	if kindOf(id) == podKind {
		pod, err := fetch[corev1.Pod](ctx, podKind, request.Name(id.Name))
		if err != nil {
			return nil, err
		}
		return []corev1.Pod{*pod}, nil
	}
	selector := owner.selector()
	if selector != "" {
		request.Param("labelSelector", selector)
	}
	pods, err := fetchWith(ctx, podKind, request.Param("limit", strconv.Itoa(maxPods)), reflector.DecodeList[corev1.Pod])
	if err != nil {
		return nil, err
	}
	slices.SortStableFunc(pods, func(a, b corev1.Pod) int { return b.CreationTimestamp.Compare(a.CreationTimestamp.Time) })
	owners := ownerChain{client: c, member: id, workload: owner, read: map[kpt.ObjectRef]*metav1.PartialObjectMetadata{}}
	return slices.DeleteFunc(pods, func(pod corev1.Pod) bool {
		if pod.DeletionTimestamp != nil || isHealthy(&pod) && len(crashesIn(&pod)) == 0 {
			return true
		}
		if metav1.GetControllerOf(&pod) == nil && selector != "" {
			return false
		}
		return !owners.owns(ctx, &pod)
	}), nil
}

func isHealthy(pod *corev1.Pod) bool {
	return pod.Status.Phase == corev1.PodSucceeded || slices.ContainsFunc(pod.Status.Conditions, func(c corev1.PodCondition) bool {
		return c.Type == corev1.PodReady && c.Status == corev1.ConditionTrue
	})
}

// ownerChain follows pods' controllers to a member, through built-in workloads.
type ownerChain struct {
	client *Client
	member kpt.ObjectRef
	// workload is the member, if it was read.
	workload *workload
	// read holds nil for an owner that cannot be read.
	read map[kpt.ObjectRef]*metav1.PartialObjectMetadata
}

func (o *ownerChain) owns(ctx context.Context, pod *corev1.Pod) bool {
	owner := controllerOf(&pod.ObjectMeta)
	if kindOf(o.member) == deploymentKind {
		return kindOf(owner) == replicaSetKind && o.isCurrentReplicaSet(ctx, owner, pod)
	}
	for range maxOwners {
		if owner == o.member {
			return true
		}
		object := o.get(ctx, owner)
		if object == nil {
			break
		}
		owner = controllerOf(&object.ObjectMeta)
	}
	return false
}

// isCurrentReplicaSet leaves out the pods of a Deployment's older templates, if it can tell them.
func (o *ownerChain) isCurrentReplicaSet(ctx context.Context, id kpt.ObjectRef, pod *corev1.Pod) bool {
	named := id.Name == o.member.Name+"-"+pod.Labels[appsv1.DefaultDeploymentUniqueLabelKey]
	if o.workload == nil {
		return named
	}
	replicaSet := o.get(ctx, id)
	if replicaSet == nil {
		return named
	}
	return controllerOf(&replicaSet.ObjectMeta) == o.member && replicaSet.Annotations[revisionAnnotation] == o.workload.Annotations[revisionAnnotation]
}

func (o *ownerChain) get(ctx context.Context, id kpt.ObjectRef) *metav1.PartialObjectMetadata {
	if _, asked := o.read[id]; !asked && isWorkload(id) && len(o.read) < maxOwners {
		request := o.client.request(kindOf(id), id.Namespace).Name(id.Name).SetHeader("Accept", kube.AcceptMetadata)
		o.read[id], _ = fetch[metav1.PartialObjectMetadata](ctx, kindOf(id), request) // An unread owner ends the chain.
	}
	return o.read[id]
}

// controllerOf is zero for an object without an owner.
func controllerOf(object *metav1.ObjectMeta) kpt.ObjectRef {
	owner := metav1.GetControllerOf(object)
	if owner == nil && len(object.OwnerReferences) > 0 {
		owner = &object.OwnerReferences[0]
	}
	if owner == nil {
		return kpt.ObjectRef{}
	}
	return kpt.ObjectRef{Group: schema.FromAPIVersionAndKind(owner.APIVersion, owner.Kind).Group, Kind: owner.Kind, Namespace: object.Namespace, Name: owner.Name}
}
