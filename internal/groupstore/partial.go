package groupstore

import (
	"hash/maphash"
	"slices"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"rollcall.dev/rollcall/internal/aggregate"
	"rollcall.dev/rollcall/internal/groupstatus"
	"rollcall.dev/rollcall/internal/ownerlabels"
	kpt "rollcall.dev/rollcall/pkg/apis/kpt/v1alpha1"
	rollcall "rollcall.dev/rollcall/pkg/apis/rollcall/v1alpha1"
)

// What a Partial group keeps of its metadata.
const (
	maxKeptLabels      = 16
	maxKeptTextBytes   = 256
	maxKeptSourceBytes = 8 * 1024
)

var keptAnnotations = map[string]int{
	kpt.AnnotationSourceStatus: maxKeptSourceBytes, kpt.AnnotationStatus: maxKeptTextBytes,
	kpt.AnnotationOwningInventory: maxKeptTextBytes, rollcall.AnnotationHealth: maxKeptTextBytes, ownerlabels.Annotation: maxKeptSourceBytes,
}

// partial returns a copy of a group whose size does not depend on what its author wrote.
func (g *Group) partial(limit int) *Group {
	small, object := *g, g.WithEntries()
	if g.Partial {
		return &small
	}
	small.Partial, small.Links, small.runs, small.content = true, nil, nil, contentDigest(object)
	small.Object = &kpt.ResourceGroup{ObjectMeta: keptMetadata(&object.ObjectMeta)}
	if g.cost.rank == rankRefused && !groupstatus.StatusDisabled(object) && aggregate.Equal(aggregate.PastLimit(object, limit, time.Time{}), object.Status) {
		ours := 1 + slices.IndexFunc(object.Status.Conditions, func(c kpt.Condition) bool { return c.Type == groupstatus.ConditionPastLimit })
		small.Object.Status = kpt.ResourceGroupStatus{ObservedGeneration: object.Generation, Conditions: slices.Clone(object.Status.Conditions[:ours])}
	}
	return &small
}

func keptMetadata(whole *metav1.ObjectMeta) metav1.ObjectMeta {
	kept := metav1.ObjectMeta{
		Namespace: whole.Namespace, Name: whole.Name, UID: whole.UID, ResourceVersion: whole.ResourceVersion, Generation: whole.Generation,
		CreationTimestamp: whole.CreationTimestamp, DeletionTimestamp: whole.DeletionTimestamp, Labels: whole.Labels,
	}
	if len(whole.Labels) > maxKeptLabels {
		kept.Labels = map[string]string{kpt.LabelManagedBy: whole.Labels[kpt.LabelManagedBy]}
	}
	for key, limit := range keptAnnotations {
		if value, set := whole.Annotations[key]; set && len(value) <= limit {
			metav1.SetMetaDataAnnotation(&kept, key, value)
		}
	}
	return kept
}

// SaysPastLimit reports whether a Partial group's stored status is already that of one past the limit.
func (g *Group) SaysPastLimit() bool { return g.Partial && len(g.Object.Status.Conditions) > 0 }

// HasContentOf reports whether a Partial group has the members, subgroups, revision and source of an object.
func (g *Group) HasContentOf(object *kpt.ResourceGroup) bool {
	return g.content == contentDigest(object)
}

func contentDigest(object *kpt.ResourceGroup) uint64 {
	var digest maphash.Hash
	digest.SetSeed(digestSeed)
	for _, ref := range object.Spec.Resources {
		maphash.WriteComparable(&digest, ref)
	}
	for _, ref := range object.Spec.Subgroups {
		maphash.WriteComparable(&digest, ref)
	}
	if descriptor := object.Spec.Descriptor; descriptor != nil {
		maphash.WriteComparable(&digest, descriptor.Revision)
	}
	maphash.WriteComparable(&digest, object.Annotations[kpt.AnnotationSourceStatus])
	return digest.Sum64()
}
