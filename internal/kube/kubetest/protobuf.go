package kubetest

import (
	"bytes"
	"encoding/binary"
	"io"
	"net/http"
	"strings"
	"testing"

	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/serializer/protobuf"
	"k8s.io/apimachinery/pkg/watch"
	"k8s.io/client-go/kubernetes/scheme"
)

// Protobuf encodes an object or a list with the API server's own serializer.
func Protobuf(t testing.TB, object runtime.Object) string {
	t.Helper()
	encoded, err := runtime.Encode(protobuf.NewSerializer(scheme.Scheme, scheme.Scheme), object)
	if err != nil {
		t.Fatal(err)
	}
	return string(encoded)
}

// ProtobufEvent is one frame of a watch.
func ProtobufEvent(t testing.TB, kind watch.EventType, object runtime.Object) string {
	t.Helper()
	frame, err := (&metav1.WatchEvent{Type: string(kind), Object: runtime.RawExtension{Raw: []byte(Protobuf(t, object))}}).Marshal()
	if err != nil {
		t.Fatal(err)
	}
	return string(binary.BigEndian.AppendUint32(nil, uint32(len(frame)))) + string(frame)
}

// AcceptsProtobuf reports whether a request prefers it.
func AcceptsProtobuf(request *http.Request) bool {
	return strings.HasPrefix(request.Header.Get("Accept"), runtime.ContentTypeProtobuf)
}

// ListOf answers every request with a list of one object, in the form that an API server would.
func ListOf(t testing.TB, object runtime.Object) Server {
	return func(request *http.Request) (*http.Response, error) {
		kind, item := object.GetObjectKind().GroupVersionKind(), object
		kind.Kind += "List"
		list, _ := scheme.Scheme.New(kind)
		if strings.Contains(request.Header.Get("Accept"), "as=PartialObjectMetadata") {
			list, item = &metav1.PartialObjectMetadataList{}, meta.AsPartialObjectMetadata(object.(metav1.Object))
		}
		if list == nil || !AcceptsProtobuf(request) {
			return OK(map[string][]runtime.Object{"items": {item}})
		}
		list.GetObjectKind().SetGroupVersionKind(kind)
		if err := meta.SetList(list, []runtime.Object{item}); err != nil {
			return nil, err
		}
		return &http.Response{
			StatusCode: http.StatusOK, Header: http.Header{"Content-Type": {runtime.ContentTypeProtobuf}},
			Body: io.NopCloser(bytes.NewBufferString(Protobuf(t, list))),
		}, nil
	}
}
