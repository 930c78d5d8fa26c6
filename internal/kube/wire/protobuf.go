package wire

import (
	"encoding/base64"
	"fmt"
	"time"

	"google.golang.org/protobuf/encoding/protowire"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/intstr"
)

// Protobuf decodes an object, which then has neither kind nor apiVersion.
func (d *Decoder) Protobuf(raw []byte, schema *Schema) map[string]any {
	object := d.newMap()
	d.message(object, raw, schema)
	return object
}

// message defers all but the scalars. Kubernetes writes fields in the order of their numbers.
func (d *Decoder) message(into map[string]any, raw []byte, schema *Schema) {
	for last := 0; len(raw) > 0; {
		f, rest := cut(raw)
		if f.Number <= last {
			d.doubt(ErrMalformed)
			return
		}
		for last = f.Number; len(rest) > 0 && rest[0] == raw[0]; {
			next, after := cut(rest)
			if next.Number != last {
				break
			}
			rest = after
		}
		if last < len(schema.members) && schema.members[last] != nil {
			d.set(into, f, raw[:len(raw)-len(rest)], schema.members[last], schema)
		} else {
			d.markGap(into, schema)
		}
		raw = rest
	}
	for _, m := range schema.nullable {
		if _, present := into[m.name]; !present {
			// Protobuf cannot tell an empty list from none.
			if into[m.name] = nil; m.shape != shapePointer {
				d.markGap(into, schema)
			}
		}
	}
}

// set takes a member's first field, and the span of all that have its number.
func (d *Decoder) set(into map[string]any, f Field, span []byte, m *member, parent *Schema) {
	switch isZero := f.Int == 0 && len(f.Bytes) == 0; {
	case m.kind == kindUnsupported:
		d.doubt(fmt.Errorf("%s.%s cannot be read from protobuf", parent.name, m.name))
	case m.inline:
		d.message(into, f.Bytes, m.message)
	case m.shape == shapeValue && m.omitZero && (isZero || m.kind == kindMessage):
		// Older API servers write a zero value all the same.
		if d.markGap(into, parent); !isZero {
			into[m.name] = d.member(span, m)
		}
	case m.shape == shapeValue && m.omitEmpty && isZero && m.kind <= kindBytes:
	case m.shape < shapeList && m.kind != kindMessage:
		into[m.name] = d.value(f, m)
	case m.eager:
		into[m.name] = d.member(span, m)
	default:
		into[m.name] = d.postpone(part{raw: span, member: m})
	}
}

// member decodes the fields that have a member's number.
func (d *Decoder) member(span []byte, m *member) any {
	var f Field
	switch m.shape {
	case shapeList:
		from := len(d.pending)
		for len(span) > 0 {
			f, span = cut(span)
			element := d.value(f, m)
			d.pending = append(d.pending, element)
		}
		return d.newList(from)
	case shapeMap:
		entries := d.newMap()
		for len(span) > 0 {
			f, span = cut(span)
			key, rest := cut(f.Bytes)
			value, _ := cut(rest)
			if key.Number != 1 || value.Number != 2 {
				d.doubt(ErrMalformed)
			}
			entries[d.text(key.Bytes).(string)] = d.value(value, m)
		}
		return entries
	default:
		f, _ = cut(span)
		return d.value(f, m)
	}
}

func (d *Decoder) value(f Field, m *member) any {
	if isNumber := m.kind == kindBool || m.kind == kindInt; isNumber && f.kind != protowire.VarintType || !isNumber && f.kind != protowire.BytesType {
		d.doubt(ErrMalformed)
	}
	switch m.kind {
	case kindBool:
		return f.Int != 0
	case kindInt:
		return int64(f.Int)
	case kindString:
		return d.text(f.Bytes)
	case kindBytes:
		return base64.StdEncoding.EncodeToString(f.Bytes)
	case kindMessage:
		return d.Protobuf(f.Bytes, m.message)
	case kindTime:
		return d.time(Time(f.Bytes), time.RFC3339)
	case kindMicroTime:
		return d.time(Time(f.Bytes).Add(time.Duration(Find(f.Bytes, 2).Int)), metav1.RFC3339Micro)
	case kindDuration:
		return time.Duration(Find(f.Bytes, 1).Int).String()
	case kindQuantity:
		return d.text(Find(f.Bytes, 1).Bytes)
	case kindIntOrString:
		if intstr.Type(Find(f.Bytes, 1).Int) == intstr.String {
			return d.text(Find(f.Bytes, 3).Bytes)
		}
		return int64(Find(f.Bytes, 2).Int)
	default:
		return d.embeddedJSON(Find(f.Bytes, 1).Bytes)
	}
}

func (d *Decoder) time(t time.Time, layout string) any {
	if t.IsZero() {
		return nil
	}
	var buffer [len(metav1.RFC3339Micro)]byte
	return d.text(t.UTC().AppendFormat(buffer[:0], layout))
}

func (d *Decoder) embeddedJSON(raw []byte) any {
	switch {
	case len(raw) == 0:
		return nil
	case raw[0] == '{':
		return d.postpone(part{raw: raw})
	default:
		return d.json(raw, elsewhere)
	}
}

// gap marks a message that JSON may spell otherwise, as when a newer API server has added a field.
// Whoever reads fields by name never meets it. Whoever reads them all, as a digest does, must have JSON.
type gap struct {
	decoder *Decoder
	schema  *Schema
}

func (d *Decoder) markGap(in map[string]any, schema *Schema) { in[""] = gap{d, schema} }

// Decode implements field.Deferred.
func (g gap) Decode() any {
	g.decoder.doubt(fmt.Errorf("a %s has a field that only JSON gives exactly", g.schema.name))
	return nil
}

// MarshalJSON implements field.Deferred.
func (g gap) MarshalJSON() ([]byte, error) {
	g.Decode()
	return []byte("null"), nil
}
