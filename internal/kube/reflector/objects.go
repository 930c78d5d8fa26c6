package reflector

import (
	"unique"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"
)

// Header is the part of an object's metadata that is worth decoding. Embed it
// in a struct to make that an Object.
type Header struct {
	Metadata struct {
		Namespace         string            `json:"namespace"`
		Name              string            `json:"name"`
		ResourceVersion   string            `json:"resourceVersion"`
		Generation        int64             `json:"generation"`
		DeletionTimestamp *metav1.Time      `json:"deletionTimestamp"`
		Finalizers        []string          `json:"finalizers"`
		Annotations       map[string]string `json:"annotations"`
	} `json:"metadata"`
}

// GetNamespace implements Object.
func (h *Header) GetNamespace() string { return h.Metadata.Namespace }

// GetName implements Object.
func (h *Header) GetName() string { return h.Metadata.Name }

// GetResourceVersion implements Object.
func (h *Header) GetResourceVersion() string { return h.Metadata.ResourceVersion }

// Unstructured is an Object of any kind. Unlike unstructured.Unstructured it
// decodes without a kind, which the items of a built-in list do not have.
type Unstructured map[string]any

// As returns the object with its kind set. It shares the content.
func (u *Unstructured) As(gvk schema.GroupVersionKind) *unstructured.Unstructured {
	object := u.view()
	object.SetGroupVersionKind(gvk)
	return object
}

func (u *Unstructured) view() *unstructured.Unstructured {
	return &unstructured.Unstructured{Object: *u}
}

// GetNamespace implements Object.
func (u *Unstructured) GetNamespace() string { return u.view().GetNamespace() }

// GetName implements Object.
func (u *Unstructured) GetName() string { return u.view().GetName() }

// GetResourceVersion implements Object.
func (u *Unstructured) GetResourceVersion() string { return u.view().GetResourceVersion() }

// Intern returns a shared copy of a string that many objects repeat.
func Intern[S ~string](s S) S {
	if s == "" {
		return s
	}
	return S(unique.Make(string(s)).Value())
}
