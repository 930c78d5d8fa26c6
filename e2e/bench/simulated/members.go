package simulated

import (
	"bytes"
	"encoding/json"
	"net/http"
	"strings"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/serializer/protobuf"
	"k8s.io/apimachinery/pkg/watch"

	kpt "rollcall.dev/rollcall/pkg/apis/kpt/v1alpha1"
)

var partialType = metav1.TypeMeta{APIVersion: metav1.SchemeGroupVersion.String(), Kind: "PartialObjectMetadata"}

// members are made anew for each watch, and never change. Only their metadata is served.
type members struct {
	groups []*kpt.ResourceGroup
	stamp  metav1.ObjectMeta
	// version is that of the last one.
	version int
}

func newMembers(groups []*kpt.ResourceGroup, stamp metav1.ObjectMeta) *members {
	m := &members{groups: groups, stamp: stamp}
	for _, group := range groups {
		m.version += len(group.Spec.Resources)
	}
	return m
}

func (m *members) watch(w http.ResponseWriter, r *http.Request) error {
	preferred, _, _ := strings.Cut(r.Header.Get("Accept"), ",")
	mediaType, parameters, _ := strings.Cut(preferred, ";")
	if !strings.Contains(parameters, "as="+partialType.Kind) {
		return errNotSimulated
	}
	events, err := openStream(w, r, mediaType)
	if err != nil {
		return err
	}
	defer events.cancel()
	encode, version := partialEncoder(mediaType), 0
	for _, group := range m.groups {
		for _, ref := range group.Spec.Resources {
			if version++; version > events.from && events.ctx.Err() == nil {
				events.send(watch.Added, encode(created(m.stamp, ref.Namespace, ref.Name, version)))
			}
		}
	}
	if events.marksEnd && events.ctx.Err() == nil {
		events.send(watch.Bookmark, encode(endOfList(version)))
	}
	events.flush()
	<-events.ctx.Done()
	return nil
}

// partialEncoder's result is valid until its next call.
func partialEncoder(mediaType string) func(metav1.ObjectMeta) []byte {
	var buffer bytes.Buffer
	asJSON, asProtobuf := json.NewEncoder(&buffer), protobuf.NewSerializer(nil, nil)
	return func(meta metav1.ObjectMeta) []byte {
		buffer.Reset()
		object := &metav1.PartialObjectMetadata{TypeMeta: partialType, ObjectMeta: meta}
		if mediaType == runtime.ContentTypeProtobuf {
			_ = asProtobuf.Encode(object, &buffer)
			return buffer.Bytes()
		}
		_ = asJSON.Encode(object) //nolint:errchkjson // API types always encode.
		return bytes.TrimSpace(buffer.Bytes())
	}
}
