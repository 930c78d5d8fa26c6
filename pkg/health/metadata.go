package health

import (
	"strings"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"

	rollcallv1alpha1 "rollcall.dev/rollcall/pkg/apis/rollcall/v1alpha1"
	"rollcall.dev/rollcall/pkg/health/internal/native"
)

// MetadataOnly reports whether gk is a built-in kind without a status, for
// which JudgeMetadata gives the whole verdict.
func MetadataOnly(gk schema.GroupKind) bool {
	return native.MetadataOnly(gk)
}

// JudgeMetadata judges an object by its metadata alone: it is Current unless
// it is being deleted.
func JudgeMetadata(obj metav1.Object) Verdict {
	if v, ok := overruled(obj.GetDeletionTimestamp() != nil, obj.GetFinalizers(), obj.GetAnnotations()[rollcallv1alpha1.AnnotationHealth]); ok {
		return v
	}
	return Verdict{Status: Current, DecidedBy: DecidedByKubernetes}
}

// overruled gives the verdicts that come before any look at the status.
func overruled(deleted bool, finalizers []string, annotation string) (Verdict, bool) {
	switch {
	case deleted && len(finalizers) > 0:
		message := "it is being deleted, and is held by the finalizers " + strings.Join(finalizers, ", ")
		return Verdict{Status: Terminating, Reason: ReasonTerminating, Message: oneLine(message), DecidedBy: DecidedByDeletion}, true
	case deleted:
		return Verdict{Status: Terminating, Reason: ReasonTerminating, Message: "it is being deleted", DecidedBy: DecidedByDeletion}, true
	case annotation == rollcallv1alpha1.HealthIgnore:
		return Verdict{Status: Current, DecidedBy: DecidedByAnnotation}, true
	}
	return Verdict{}, false
}
