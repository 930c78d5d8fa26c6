package reflector

import (
	"context"
	"fmt"
	"io"
	"strconv"

	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/client-go/rest"

	"rollcall.dev/rollcall/internal/kube"
)

// Target selects the objects to follow.
type Target struct {
	Resource schema.GroupVersionResource
	// Namespace is empty for all namespaces, and for a cluster-scoped resource.
	Namespace                    string
	LabelSelector, FieldSelector string
	// MetadataOnly asks the server for the objects' metadata alone.
	MetadataOnly bool
}

// Path is the URL path of the target's collection.
func (t Target) Path() string { return kube.Path(t.Resource, t.Namespace) }

// Object is what a feed decodes into: an API type, Unstructured, or a struct
// that embeds Header and holds only the fields of interest.
type Object interface {
	GetNamespace() string
	GetName() string
	GetResourceVersion() string
}

// Feed reads a target, and trims each object to a T as it arrives, so that no
// list of whole objects is ever in memory.
type Feed[T any] struct {
	client rest.Interface
	target Target
	decode func(raw []byte) (item[T], error)
	// protobuf is nil for a feed that reads only JSON.
	protobuf *protobufDecoder[T]
	// retryPages is set by WithRetries.
	retryPages bool
	// notOlderThan is set by NotOlderThan.
	notOlderThan Version
}

type item[T any] struct {
	key     types.NamespacedName
	version string
	value   T
}

func itemOf[T any](object Object, value T) item[T] {
	return item[T]{types.NamespacedName{Namespace: Intern(object.GetNamespace()), Name: object.GetName()}, object.GetResourceVersion(), value}
}

type pointerTo[O any] interface {
	*O
	Object
}

// NewFeed returns a feed that decodes each object into a new O, and keeps only the
// result of trim. An object whose content does not fit an O fails the list or watch,
// so use NewLenientFeed wherever the API server may accept what an O cannot hold.
func NewFeed[O any, PO pointerTo[O], T any](client rest.Interface, target Target, trim func(PO) T) Feed[T] {
	return newFeed(client, target, func(object PO, lacks *DecodeError) (value T, err error) {
		if lacks != nil && !lacks.Harmless() {
			return value, lacks
		}
		return trim(object), nil
	})
}

// NewLenientFeed is NewFeed for a trim that also takes an object which could
// only be decoded in part. Its second argument is nil for any other.
func NewLenientFeed[O any, PO pointerTo[O], T any](client rest.Interface, target Target, trim func(PO, *DecodeError) T) Feed[T] {
	return newFeed(client, target, func(object PO, lacks *DecodeError) (T, error) { return trim(object, lacks), nil })
}

func newFeed[O any, PO pointerTo[O], T any](client rest.Interface, target Target, trim func(PO, *DecodeError) (T, error)) Feed[T] {
	return Feed[T]{client: client, target: target, decode: func(raw []byte) (decoded item[T], err error) {
		object, lacks, err := Decode[O, PO](raw)
		if err != nil {
			return decoded, fmt.Errorf("decoding one of %s: %w", target.Resource.GroupResource(), err)
		}
		decoded = itemOf(object, decoded.value)
		if decoded.value, err = trim(object, lacks); err != nil {
			err = fmt.Errorf("decoding %s %q: %w", target.Resource.GroupResource(), decoded.key.Name, err)
		}
		return decoded, err
	}}
}

// WithRetries returns a feed whose paged lists retry as kubectl's do: up to ten
// times after a Retry-After or a reset connection. It holds a whole page in memory.
func (f Feed[T]) WithRetries() Feed[T] {
	f.retryPages = true
	return f
}

// open does not retry, so that the caller learns of every failure.
func (f Feed[T]) open(ctx context.Context, metadata metadataTypes, params map[string]string) (io.ReadCloser, error) {
	return f.request(metadata, params).MaxRetries(0).Stream(ctx)
}

// metadataTypes are the media types that ask for metadata alone.
type metadataTypes struct{ json, protobuf string }

var (
	metadataOfEvents = metadataTypes{kube.AcceptMetadata, kube.AcceptProtobufMetadata}
	metadataOfList   = metadataTypes{kube.AcceptMetadataList, kube.AcceptProtobufMetadataList}
)

func (f Feed[T]) request(metadata metadataTypes, params map[string]string) *rest.Request {
	request := f.client.Get().AbsPath(f.target.Path())
	switch protobuf := f.protobuf.usable(); {
	case protobuf && f.target.MetadataOnly:
		request.SetHeader("Accept", metadata.protobuf)
	case protobuf:
		request.SetHeader("Accept", kube.AcceptProtobuf)
	case f.target.MetadataOnly:
		request.SetHeader("Accept", metadata.json)
	}
	params["labelSelector"], params["fieldSelector"] = f.target.LabelSelector, f.target.FieldSelector
	for name, value := range params {
		if value != "" {
			request.Param(name, value)
		}
	}
	return request
}

// Version is a resource version as a number, which orders the events of one
// resource. It is 0 where a server uses something other than numbers.
type Version uint64

// ParseVersion reads a resource version.
func ParseVersion(resourceVersion string) Version {
	number, err := strconv.ParseUint(resourceVersion, 10, 64)
	if err != nil {
		return 0
	}
	return Version(number)
}
