package manifest

import (
	"fmt"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
)

const itemsKey = "items"

// item is a mapping that is not a list of others.
type item struct {
	origin origin
	fields map[string]any
}

// flattener finds the items in documents.
type flattener struct {
	note  func(text string)
	visit func(item) error
	// unwrap, if set, returns the content of a mapping that is no list, but only wraps items.
	unwrap func(fields map[string]any) (content any, ok bool)
}

func (f flattener) document(d document) error { return f.flatten(d.origin, d.value, nil) }

// flatten takes the list that the value is in, if any.
func (f flattener) flatten(at origin, value any, list map[string]any) error {
	switch value := decoded(value).(type) {
	case nil:
		return nil
	case []any:
		for i, element := range value {
			value[i] = nil // A large list shrinks as it is read.
			if err := f.flatten(at.item(i), element, list); err != nil {
				return err
			}
		}
		return nil
	case map[string]any:
		inheritType(value, list)
		return f.mapping(item{origin: at, fields: value})
	default:
		return at.errorf("expected an object, found %s", describe(value))
	}
}

func (f flattener) mapping(it item) error {
	if f.unwrap != nil {
		if content, ok := f.unwrap(it.fields); ok {
			return f.flatten(it.origin, content, nil)
		}
	}
	if isList(it) {
		if kind := kindOf(it.fields); nameOf(it.fields) != "" && !strings.HasSuffix(kind, "List") {
			f.note(fmt.Sprintf("left out %s %s: it has the field items, so kubectl takes it for a list", kind, nameOf(it.fields)))
		}
		return f.flatten(it.origin, it.fields[itemsKey], it.fields)
	}
	if len(it.fields) == 0 {
		return nil
	}
	elements, _ := it.fields[itemsKey].([]any)
	for i, element := range elements {
		elements[i] = decoded(element)
	}
	return f.visit(it)
}

// isList follows kubectl, for which any document with items is a list. Where
// kubectl could not apply those items, as with the addresses of an AllowList,
// an object with a name is itself.
func isList(it item) bool {
	content, hasItems := it.fields[itemsKey]
	kind := kindOf(it.fields)
	if !hasItems || kind == "" {
		return false
	}
	if strings.EqualFold(kind, "List") || (strings.HasSuffix(kind, "List") && nameOf(it.fields) == "") {
		return true
	}
	elements, isArray := content.([]any)
	return it.origin.items == "" && (isArray || content == nil) && !slices.ContainsFunc(elements, func(element any) bool {
		fields, _ := decoded(element).(map[string]any)
		return nameOf(fields) == ""
	})
}

// inheritType completes an item of a typed list, such as the API server's PodList.
func inheritType(fields, list map[string]any) {
	kind := kindOf(list)
	if kind == "" || strings.EqualFold(kind, "List") || (fields["kind"] != nil && fields["kind"] != "") {
		return
	}
	fields["kind"], fields["apiVersion"] = strings.TrimSuffix(kind, "List"), list["apiVersion"]
}

func kindOf(fields map[string]any) string {
	kind, _ := fields["kind"].(string)
	return strings.TrimSpace(kind)
}

func nameOf(fields map[string]any) string {
	return (&unstructured.Unstructured{Object: fields}).GetName()
}
