package manifest

import (
	"cmp"
	"fmt"
	"strings"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
)

// Object is a manifest that has an apiVersion and a kind.
type Object struct {
	*unstructured.Unstructured
	origin origin
}

// Each visits the objects of the input in order, with lists flattened, and keeps
// none. After an error, what was visited is not the whole input. An input
// without an object is an error, as it usually means that a generator failed.
func (in Input) Each(visit func(Object) error) error {
	found := false
	err := in.eachDocument(flattener{note: in.Note, visit: func(item item) error {
		object, err := objectOf(item)
		if err != nil {
			return err
		}
		found = true
		return visit(object)
	}}.document)
	if err == nil && !found {
		return fmt.Errorf("no objects in %s", in)
	}
	return err
}

func objectOf(item item) (Object, error) {
	metadata, isMapping := item.fields["metadata"].(map[string]any)
	if !isMapping && item.fields["metadata"] != nil {
		return Object{}, item.origin.errorf("metadata must be a mapping, not %s", describe(item.fields["metadata"]))
	}
	err := cmp.Or(
		requireText(item.fields, "apiVersion"), requireText(item.fields, "kind"),
		trimText(metadata, "name"), trimText(metadata, "namespace"),
	)
	if err != nil {
		return Object{}, item.origin.errorf("%w", err)
	}
	if kind, _ := item.fields["kind"].(string); strings.EqualFold(kind, "List") {
		return Object{}, item.origin.errorf("this List has no items")
	}
	object := Object{Unstructured: &unstructured.Unstructured{Object: item.fields}, origin: item.origin}
	if err := checkType(object.GetAPIVersion(), object.GetKind()); err != nil {
		return Object{}, item.origin.errorf("%w", err)
	}
	return object, nil
}

func requireText(fields map[string]any, key string) error {
	if err := trimText(fields, key); err != nil {
		return err
	}
	if text, _ := fields[key].(string); text != "" {
		return nil
	}
	for typed := range fields {
		if typed != key && strings.EqualFold(strings.TrimSpace(typed), key) {
			return fmt.Errorf("%s is missing: it is misspelled as %q", key, typed)
		}
	}
	return fmt.Errorf("%s is missing", key)
}

// trimText drops the spaces around a field that, if it is set, must be text.
func trimText(fields map[string]any, key string) error {
	switch value := fields[key].(type) {
	case nil:
		return nil
	case string:
		fields[key] = strings.TrimSpace(value)
		return nil
	case map[string]any, []any:
		return fmt.Errorf("%s must be text, not %s", key, describe(value))
	default:
		return fmt.Errorf("%s must be text, not %s: put it in quotes", key, describe(value))
	}
}
