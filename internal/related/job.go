package related

import (
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"
)

// RemovedWhenDone reports whether obj is a complete Job that Kubernetes will
// remove, or is removing, because of its ttlSecondsAfterFinished.
func RemovedWhenDone(obj *unstructured.Unstructured) bool {
	return obj.GroupVersionKind().GroupKind() == schema.GroupKind{Group: "batch", Kind: "Job"} &&
		valueAt(obj, "spec", "ttlSecondsAfterFinished") != nil &&
		conditionOf(obj, "Complete").status == "True"
}
