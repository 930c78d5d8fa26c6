package objects

import (
	"strings"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/client"
)

// The depths for Nest. Go's JSON decoder stops at 10,000 levels.
const (
	// DeepInAList can be decoded by itself, but not within a list or an event. Any kind can be this deep.
	DeepInAList = 10000
	// TooDeep cannot be decoded at all, and the API server closes any JSON watch that
	// comes to it. Only a built-in type can be this deep, since it is sent as protobuf.
	TooDeep = 10003
)

// Nest makes an object that many levels deep, through its managedFields, for an update.
// Another update, with Flatten, mends it.
func Nest(object client.Object, apiVersion string, depth int) {
	const above = 5 // The object, its metadata, the list, the entry, and the innermost braces.
	fields := strings.Repeat(`{"f:a":`, depth-above) + "{}" + strings.Repeat("}", depth-above)
	object.SetManagedFields([]metav1.ManagedFieldsEntry{{
		Manager: "deep", Operation: metav1.ManagedFieldsOperationUpdate, APIVersion: apiVersion,
		FieldsType: "FieldsV1", FieldsV1: metav1.NewFieldsV1(fields),
	}})
}

// Flatten undoes Nest.
func Flatten(object client.Object, apiVersion string) { Nest(object, apiVersion, 6) }

// ObservedGeneration patches the status of a custom resource. The API server takes
// 1.0000000001 for an integer, and then sends an object that no Go type can hold.
// Patch an Unstructured, since the answer is decoded too.
func ObservedGeneration(number string) client.Patch {
	return client.RawPatch(types.MergePatchType, []byte(`{"status":{"observedGeneration":`+number+`}}`))
}
