package wire

import (
	"cmp"
	"encoding/json"
	"reflect"
	"slices"
	"strconv"
	"strings"
	"sync"

	"k8s.io/apimachinery/pkg/api/resource"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/util/intstr"
	"k8s.io/client-go/kubernetes/scheme"
)

// Schema says what JSON a protobuf message stands for. It is read from the tags of its Go type.
type Schema struct {
	name string
	// members is indexed by field number.
	members []*member
	// nullable are those that JSON has as null when protobuf leaves them out.
	nullable []*member
}

// member is a field of a message.
type member struct {
	name  string
	shape shape
	kind  kind
	// message is set for kindMessage.
	message                     *Schema
	omitEmpty, omitZero, inline bool
	// eager is for what the getters of unstructured.Unstructured read.
	eager bool
}

type shape uint8

const (
	shapeValue shape = iota
	shapePointer
	shapeList
	shapeMap
)

type kind uint8

const (
	kindUnsupported kind = iota
	kindBool
	kindInt
	kindString
	kindBytes
	kindMessage
	kindTime
	kindMicroTime
	kindDuration
	kindQuantity
	kindIntOrString
	kindFields
)

// ownJSON are the types with a MarshalJSON that this package can follow.
var ownJSON = map[reflect.Type]kind{
	reflect.TypeFor[metav1.Time]():        kindTime,
	reflect.TypeFor[metav1.MicroTime]():   kindMicroTime,
	reflect.TypeFor[metav1.Duration]():    kindDuration,
	reflect.TypeFor[metav1.FieldsV1]():    kindFields,
	reflect.TypeFor[resource.Quantity]():  kindQuantity,
	reflect.TypeFor[intstr.IntOrString](): kindIntOrString,
}

// schemas are built on demand, so a kind that nobody watches costs no memory.
var schemas = struct {
	sync.Mutex
	byType map[reflect.Type]*Schema
}{byType: map[reflect.Type]*Schema{}}

// SchemaFor returns nil unless the kind is built in and stable. Fields of other versions may have changed their meaning.
func SchemaFor(gvk schema.GroupVersionKind) *Schema {
	object, err := scheme.Scheme.New(gvk)
	if _, hasMetadata := object.(metav1.Object); err != nil || !hasMetadata || strings.Trim(gvk.Version, "v0123456789") != "" {
		return nil
	}
	return schemaOfObject(reflect.TypeOf(object).Elem())
}

// MetadataSchema is that of any kind, when only its metadata is asked for.
func MetadataSchema() *Schema { return schemaOfObject(reflect.TypeFor[metav1.PartialObjectMetadata]()) }

func schemaOfObject(t reflect.Type) *Schema {
	schemas.Lock()
	defer schemas.Unlock()
	return schemaOf(t)
}

func schemaOf(t reflect.Type) *Schema {
	if known := schemas.byType[t]; known != nil {
		return known
	}
	s := &Schema{name: t.Name()}
	schemas.byType[t] = s
	for f := range t.Fields() {
		tag := strings.Split(f.Tag.Get("protobuf"), ",")
		number, err := strconv.Atoi(tag[min(1, len(tag)-1)])
		if err != nil {
			continue // TypeMeta travels in the envelope.
		}
		m := memberOf(f)
		m.eager = f.Type == reflect.TypeFor[metav1.ObjectMeta]() || t == reflect.TypeFor[metav1.ObjectMeta]() && m.name != "managedFields"
		s.members = append(s.members, make([]*member, max(0, number+1-len(s.members)))...)
		s.members[number] = m
		if !m.omitEmpty && !m.omitZero && (m.shape != shapeValue || m.kind == kindBytes) {
			s.nullable = append(s.nullable, m)
		}
	}
	return s
}

func memberOf(f reflect.StructField) *member {
	tag := strings.Split(f.Tag.Get("json"), ",")
	m := &member{
		name: cmp.Or(tag[0], f.Name), inline: f.Anonymous && tag[0] == "",
		omitEmpty: slices.Contains(tag[1:], "omitempty"), omitZero: slices.Contains(tag[1:], "omitzero"),
	}
	t := f.Type
	switch {
	case t.Kind() == reflect.Pointer:
		m.shape, t = shapePointer, t.Elem()
	case t.Kind() == reflect.Slice && t.Elem().Kind() != reflect.Uint8:
		m.shape, t = shapeList, t.Elem()
	case t.Kind() == reflect.Map:
		m.shape, t = shapeMap, t.Elem()
	}
	if m.kind = kindOf(t); m.kind == kindMessage {
		m.message = schemaOf(t)
	}
	// A list or a map with a name of its own may be wrapped in a message.
	_, wrapped := reflect.Zero(f.Type).Interface().(interface{ Size() int })
	if wrapped && m.shape >= shapeList || m.name == "-" || slices.Contains(tag[1:], "string") {
		m.kind = kindUnsupported
	}
	return m
}

func kindOf(t reflect.Type) kind {
	if reflect.PointerTo(t).Implements(reflect.TypeFor[json.Marshaler]()) {
		return ownJSON[t]
	}
	switch t.Kind() {
	case reflect.Bool:
		return kindBool
	case reflect.Int32, reflect.Int64:
		return kindInt
	case reflect.String:
		return kindString
	case reflect.Struct:
		return kindMessage
	case reflect.Slice:
		if t.Elem().Kind() == reflect.Uint8 {
			return kindBytes
		}
	default:
	}
	return kindUnsupported
}
