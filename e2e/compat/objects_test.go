package compat

import (
	"strconv"
	"strings"

	"github.com/google/go-cmp/cmp"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/yaml"

	"rollcall.dev/rollcall/e2e/framework"
)

// padding is an annotation that keeps an oversized group small in a file: it
// gives the length of the group's description.
const padding = "compat.rollcall.dev/padding"

var description = []string{"spec", "descriptor", "description"}

const separator = "\n---\n"

func parseObjects(f *framework.Fixture, text string) (all []*unstructured.Unstructured) {
	f.T.Helper()
	for document := range strings.SplitSeq(text, separator) {
		object := &unstructured.Unstructured{}
		f.Must(yaml.Unmarshal([]byte(document), object))
		all = append(all, object)
	}
	return all
}

func formatObjects(f *framework.Fixture, all []*unstructured.Unstructured) string {
	f.T.Helper()
	var documents []string
	for _, object := range all {
		document, err := yaml.Marshal(object)
		f.Must(err)
		documents = append(documents, strings.TrimSuffix(string(document), "\n"))
	}
	return strings.Join(documents, separator) + "\n"
}

// load creates objects with their status. An owner comes before what it owns.
func load(f *framework.Fixture, all []*unstructured.Unstructured) {
	f.T.Helper()
	uids := map[string]types.UID{}
	for _, wanted := range all {
		object := wanted.DeepCopy()
		if length, padded := object.GetAnnotations()[padding]; padded {
			count, err := strconv.Atoi(length)
			f.Must(err)
			f.Must(unstructured.SetNestedField(object.Object, strings.Repeat("x", count), description...))
		}
		owners := object.GetOwnerReferences()
		for i, owner := range owners {
			owners[i].UID = uids[owner.Kind+"/"+owner.Name]
		}
		object.SetOwnerReferences(owners)
		f.Must(f.Client.Create(f.Ctx, object, client.FieldValidation("Strict")))
		uids[object.GetKind()+"/"+object.GetName()] = object.GetUID()
		if object.GetKind() == "CustomResourceDefinition" {
			f.Must(f.Cluster.AwaitCRD(f.Ctx, object.GetName()))
		} else if status, ok := wanted.Object["status"]; ok {
			object.Object["status"] = status
			f.Must(f.Client.Status().Update(f.Ctx, object, client.FieldValidation("Strict")))
		}
	}
}

// fetch reads an object, less its padding and what differs from one cluster to the next.
func fetch(f *framework.Fixture, like *unstructured.Unstructured) *unstructured.Unstructured {
	f.T.Helper()
	object := &unstructured.Unstructured{}
	object.SetGroupVersionKind(like.GroupVersionKind())
	f.Must(f.Client.Get(f.Ctx, client.ObjectKeyFromObject(like), object))
	for _, field := range []string{"uid", "resourceVersion", "creationTimestamp", "managedFields"} {
		unstructured.RemoveNestedField(object.Object, "metadata", field)
	}
	if _, padded := object.GetAnnotations()[padding]; padded {
		unstructured.RemoveNestedField(object.Object, description...)
	}
	return object
}

// isOurs reports whether an object is a ResourceGroup or a HealthRule.
func isOurs(object *unstructured.Unstructured) bool {
	return object.GetKind() == "ResourceGroup" || object.GetKind() == "HealthRule"
}

// expectStored wants each group and rule in the cluster exactly as given.
func expectStored(f *framework.Fixture, when string, all []*unstructured.Unstructured) {
	f.T.Helper()
	for _, want := range all {
		if !isOurs(want) {
			continue
		}
		if diff := cmp.Diff(want.Object, fetch(f, want).Object); diff != "" {
			f.T.Errorf("%s, %s %s differs (-released +now):\n%s", when, want.GetKind(), want.GetName(), diff)
		}
	}
}
