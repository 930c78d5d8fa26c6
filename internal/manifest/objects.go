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

// Objects returns the objects of the input in order, with lists flattened. An
// input without any is an error, as it usually means that a generator failed.
func (in Input) Objects() ([]Object, error) {
	items, err := in.items(listItems)
	if err != nil {
		return nil, err
	}
	if len(items) == 0 {
		return nil, fmt.Errorf("no objects in %s", in)
	}
	objects := make([]Object, len(items))
	for i, item := range items {
		if objects[i], err = objectOf(item); err != nil {
			return nil, err
		}
	}
	return objects, nil
}

// item is a mapping that is not a list of others.
type item struct {
	origin origin
	fields map[string]any
}

// unwrapper returns the content of a mapping that only wraps other items, as a List does.
type unwrapper func(fields map[string]any) (content any, ok bool)

func (in Input) items(unwrap unwrapper) ([]item, error) {
	documents, err := in.documents()
	if err != nil {
		return nil, err
	}
	var items []item
	for _, document := range documents {
		if items, err = flatten(items, document.origin, document.value, unwrap); err != nil {
			return nil, err
		}
	}
	return items, nil
}

func flatten(items []item, at origin, value any, unwrap unwrapper) ([]item, error) {
	switch value := value.(type) {
	case nil:
		return items, nil
	case []any:
		for i, element := range value {
			var err error
			if items, err = flatten(items, at.item(i), element, unwrap); err != nil {
				return nil, err
			}
		}
		return items, nil
	case map[string]any:
		if content, ok := unwrap(value); ok {
			return flatten(items, at, content, unwrap)
		}
		if len(value) == 0 {
			return items, nil
		}
		return append(items, item{origin: at, fields: value}), nil
	default:
		return nil, at.errorf("expected an object, found %s", describe(value))
	}
}

// listItems unwraps a List, or a typed list such as the API server's PodList,
// whose items do not repeat their kind. An object with a name is no list, even
// if its kind ends in List, as AllowList does.
func listItems(fields map[string]any) (any, bool) {
	list := unstructured.Unstructured{Object: fields}
	kind := strings.TrimSpace(list.GetKind())
	if strings.EqualFold(kind, "List") {
		content, hasItems := fields["items"]
		return content, hasItems
	}
	itemKind, isList := strings.CutSuffix(kind, "List")
	content, hasItems := fields["items"]
	if !isList || !hasItems || list.GetName() != "" {
		return nil, false
	}
	elements, _ := content.([]any)
	for _, element := range elements {
		if element, ok := element.(map[string]any); ok && element["kind"] == nil {
			element["kind"], element["apiVersion"] = itemKind, list.GetAPIVersion()
		}
	}
	return content, true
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
