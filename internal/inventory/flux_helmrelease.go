package inventory

import (
	"cmp"

	"k8s.io/apimachinery/pkg/types"

	"rollcall.dev/rollcall/internal/field"
	"rollcall.dev/rollcall/internal/flux"
)

// fields decodes an object as package flux reads it.
func (o *Object) fields() (field.Object, error) {
	spec, specErr := decode[map[string]any]("spec", o.Spec)
	status, statusErr := decode[map[string]any]("status", o.Status)
	metadata := map[string]any{"namespace": o.Namespace, "name": o.Name, "generation": o.Generation}
	return field.ObjectOf(map[string]any{"metadata": metadata, "spec": spec, "status": status}), cmp.Or(specErr, statusErr)
}

// readHelmRelease finds the release that Flux made for a HelmRelease.
func readHelmRelease(object *Object) Inventory {
	obj, err := object.fields()
	namespace, name := flux.ReleaseOf(obj)
	if err != nil || name == "" {
		return Inventory{Absent: true}
	}
	return Inventory{Key: types.NamespacedName{Namespace: namespace, Name: name}}
}
