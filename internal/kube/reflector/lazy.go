package reflector

import (
	"cmp"
	"errors"

	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/client-go/rest"

	"rollcall.dev/rollcall/internal/field"
	"rollcall.dev/rollcall/internal/kube/wire"
)

var errNameless = errors.New("an object has no name")

// NewLazyFeed is NewLenientFeed at a fraction of the cost. It asks for protobuf if it can, and
// decodes only what trim reads. For that, trim must read the object through package field, and keep
// none of its maps or lists. It may be called again for the same object, and only the last result counts.
func NewLazyFeed[T any](client rest.Interface, target Target, kind schema.GroupVersionKind, trim func(*Unstructured, *DecodeError) T) Feed[T] {
	feed := NewLenientFeed(client, target, trim)
	trimmed := func(decoder *wire.Decoder, object Unstructured, lacks *DecodeError) (decoded item[T], err error) {
		if decoder.Err() == nil {
			decoded = itemOf(&object, trim(&object, lacks))
		}
		if decoded.key.Name == "" {
			err = errNameless
		}
		return decoded, cmp.Or(decoder.Err(), err)
	}

	plain := feed.decode
	feed.decode = func(raw []byte) (item[T], error) {
		decoder := wire.NewDecoder()
		defer decoder.Release()
		if decoded, err := trimmed(decoder, decoder.JSON(raw), nil); err == nil {
			return decoded, nil
		}
		return plain(raw)
	}

	message := wire.MetadataSchema()
	if !target.MetadataOnly {
		message = wire.SchemaFor(kind)
	}
	if message != nil {
		feed.protobuf = &protobufDecoder[T]{read: func(raw []byte) (item[T], error) {
			decoder := wire.NewDecoder()
			defer decoder.Release()
			object, lacks := decoder.Protobuf(raw, message), tooDeep(raw)
			if lacks != nil {
				delete(field.Map(object).Map("metadata"), "managedFields")
			}
			return trimmed(decoder, object, lacks)
		}}
	}
	return feed
}

// NewHeaderFeed is NewLenientFeed for the metadata alone, which it asks for as protobuf.
func NewHeaderFeed[T any](client rest.Interface, target Target, trim func(*Header, *DecodeError) T) Feed[T] {
	target.MetadataOnly = true
	feed := NewLenientFeed(client, target, trim)
	feed.protobuf = &protobufDecoder[T]{read: func(raw []byte) (item[T], error) {
		header, err := decodeHeader(raw)
		if err != nil || header.GetName() == "" {
			return item[T]{}, cmp.Or(err, errNameless)
		}
		return itemOf(header, trim(header, tooDeep(raw))), nil
	}}
	return feed
}
