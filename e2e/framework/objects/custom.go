package objects

import (
	"strings"

	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"rollcall.dev/rollcall/pkg/apis/kpt/v1alpha1"
)

// CRD returns a namespaced kind, served as v1, that accepts any content and
// has a status subresource. Its plural is the lower-case kind and an "s".
func CRD(group, kind string) *apiextensionsv1.CustomResourceDefinition {
	plural := strings.ToLower(kind) + "s"
	return &apiextensionsv1.CustomResourceDefinition{
		ObjectMeta: metav1.ObjectMeta{Name: plural + "." + group},
		Spec: apiextensionsv1.CustomResourceDefinitionSpec{
			Group:    group,
			Names:    apiextensionsv1.CustomResourceDefinitionNames{Kind: kind, Plural: plural},
			Scope:    apiextensionsv1.NamespaceScoped,
			Versions: []apiextensionsv1.CustomResourceDefinitionVersion{CRDVersion("v1")},
		},
	}
}

// CRDVersion returns a served storage version like that of CRD.
func CRDVersion(name string) apiextensionsv1.CustomResourceDefinitionVersion {
	return apiextensionsv1.CustomResourceDefinitionVersion{
		Name:    name,
		Served:  true,
		Storage: true,
		Schema: &apiextensionsv1.CustomResourceValidation{
			OpenAPIV3Schema: &apiextensionsv1.JSONSchemaProps{Type: "object", XPreserveUnknownFields: new(true)},
		},
		Subresources: &apiextensionsv1.CustomResourceSubresources{Status: &apiextensionsv1.CustomResourceSubresourceStatus{}},
	}
}

// Custom returns an object of the CRD's kind, in its first served version.
// With no status it is Current.
func Custom(crd *apiextensionsv1.CustomResourceDefinition, namespace, name string) *unstructured.Unstructured {
	object := &unstructured.Unstructured{}
	for _, version := range crd.Spec.Versions {
		if version.Served {
			object.SetAPIVersion(crd.Spec.Group + "/" + version.Name)
			break
		}
	}
	object.SetKind(crd.Spec.Names.Kind)
	object.SetName(name)
	if crd.Spec.Scope == apiextensionsv1.NamespaceScoped {
		object.SetNamespace(namespace)
	}
	return object
}

// SetVerdict gives a custom object, in memory, the conventional status for
// Current, InProgress or Failed at its present generation.
func SetVerdict(object *unstructured.Unstructured, verdict v1alpha1.Status) {
	condition := func(name string, holds bool) map[string]any {
		status := metav1.ConditionFalse
		if holds {
			status = metav1.ConditionTrue
		}
		return map[string]any{"type": name, "status": string(status), "reason": string(verdict), "message": "the object is " + string(verdict)}
	}
	object.Object["status"] = map[string]any{
		"observedGeneration": object.GetGeneration(),
		"conditions": []any{
			condition("Ready", verdict == v1alpha1.Current),
			condition("Reconciling", verdict == v1alpha1.InProgress),
			condition("Stalled", verdict == v1alpha1.Failed),
		},
	}
}
