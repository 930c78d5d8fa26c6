// Package objects builds the objects that tests, the demo and the benchmark
// create. It does no I/O.
package objects

import (
	"fmt"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	clientgoscheme "k8s.io/client-go/kubernetes/scheme"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/client/apiutil"

	"rollcall.dev/rollcall/pkg/apis/kpt/v1alpha1"
)

// Group returns a ResourceGroup that lists the members, which need not exist.
func Group(namespace, name string, members ...client.Object) *v1alpha1.ResourceGroup {
	return &v1alpha1.ResourceGroup{
		ObjectMeta: metav1.ObjectMeta{Namespace: namespace, Name: name},
		Spec:       v1alpha1.ResourceGroupSpec{Resources: Refs(members...)},
	}
}

// Refs returns the exact references to objects.
func Refs(members ...client.Object) []v1alpha1.ObjectRef {
	var refs []v1alpha1.ObjectRef
	for _, member := range members {
		refs = append(refs, Ref(member))
	}
	return refs
}

// Ref returns the exact reference to a group, a CRD, an object of a built-in type,
// or one whose kind is filled in. It panics on any other.
func Ref(object client.Object) v1alpha1.ObjectRef {
	kind := object.GetObjectKind().GroupVersionKind()
	switch object.(type) {
	case *v1alpha1.ResourceGroup:
		kind = v1alpha1.GroupVersion.WithKind(v1alpha1.Kind)
	case *apiextensionsv1.CustomResourceDefinition:
		kind = apiextensionsv1.SchemeGroupVersion.WithKind("CustomResourceDefinition")
	}
	if kind.Empty() {
		var err error
		if kind, err = apiutil.GVKForObject(object, clientgoscheme.Scheme); err != nil {
			panic(fmt.Sprintf("objects: the kind of %s is not filled in: %v", object.GetName(), err))
		}
	}
	return v1alpha1.ObjectRef{Group: kind.Group, Kind: kind.Kind, Namespace: object.GetNamespace(), Name: object.GetName()}
}

// Namespace returns a Namespace.
func Namespace(name string) *corev1.Namespace {
	return &corev1.Namespace{ObjectMeta: metav1.ObjectMeta{Name: name}}
}

// ConfigMap returns a ConfigMap, which is Current as long as it exists.
func ConfigMap(namespace, name string) *corev1.ConfigMap {
	return &corev1.ConfigMap{
		ObjectMeta: metav1.ObjectMeta{Namespace: namespace, Name: name},
		Data:       map[string]string{"key": "value"},
	}
}

// Deployment returns a Deployment of one replica, with one container named
// like it. The simulator reads the pods' fate from the image's tag.
func Deployment(namespace, name, image string) *appsv1.Deployment {
	return &appsv1.Deployment{
		ObjectMeta: metav1.ObjectMeta{Namespace: namespace, Name: name},
		Spec: appsv1.DeploymentSpec{
			Replicas: new(int32(1)),
			Selector: &metav1.LabelSelector{MatchLabels: map[string]string{"app": name}},
			Template: corev1.PodTemplateSpec{
				ObjectMeta: metav1.ObjectMeta{Labels: map[string]string{"app": name}},
				Spec:       corev1.PodSpec{Containers: []corev1.Container{{Name: name, Image: image}}},
			},
		},
	}
}
