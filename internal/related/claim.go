package related

import (
	"cmp"
	"time"

	storagev1 "k8s.io/api/storage/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"rollcall.dev/rollcall/pkg/health"
)

// storageClasses is public: a claim's own Events tell its tenant the binding mode.
var storageClasses = &Kind{
	GVK: storagev1.SchemeGroupVersion.WithKind("StorageClass"), Resource: "storageclasses", Public: true,
	Keep: func(obj *unstructured.Unstructured) Object {
		return storageClass{name: obj.GetName(), waitsForConsumer: stringAt(obj, "volumeBindingMode") == string(storagev1.VolumeBindingWaitForFirstConsumer)}
	},
}

type storageClass struct {
	name             string
	waitsForConsumer bool
}

func (c storageClass) Keys() []string { return []string{c.name} }

// pendingClaim is Current if it only waits for a pod to use it.
type pendingClaim struct{ class string }

func claimOf(obj *unstructured.Unstructured, v health.Verdict) Refinement {
	if obj.GetKind() != "PersistentVolumeClaim" || v.DecidedBy != health.DecidedByKubernetes || v.Status != health.InProgress {
		return nil
	}
	annotations := obj.GetAnnotations()
	class := cmp.Or(annotations["volume.beta.kubernetes.io/storage-class"], stringAt(obj, "spec", "storageClassName"))
	// A claim for which a node or a volume has been chosen waits for no consumer.
	chosen := annotations["volume.kubernetes.io/selected-node"] != "" || stringAt(obj, "spec", "volumeName") != ""
	if class == "" || chosen {
		return nil
	}
	return pendingClaim{class: class}
}

func (c pendingClaim) Refine(m Member) (health.Verdict, time.Time) {
	classes, _ := find[storageClass](m, Query{Kind: storageClasses, Key: c.class}, Decides)
	if len(classes) == 0 || !classes[0].waitsForConsumer {
		return m.Verdict, time.Time{}
	}
	return health.Verdict{
		Status: health.Current, Reason: "WaitForFirstConsumer", DecidedBy: m.Verdict.DecidedBy,
		Message: "StorageClass " + c.class + " binds it once a pod uses it",
	}, time.Time{}
}
