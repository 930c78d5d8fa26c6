package simulated

import (
	"bufio"
	"context"
	"fmt"
	"io"
	"net/http"
	"strconv"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/serializer/protobuf"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/watch"
)

// stream is the answer to one watch.
type stream struct {
	// ctx ends when the client goes, or its time is up.
	ctx    context.Context
	cancel context.CancelFunc
	// from is the version to resume, or 0 if every object is to be sent first.
	from int
	// marksEnd is true for a streamed list, which ends with a bookmark.
	marksEnd bool

	out      *bufio.Writer
	response *http.ResponseController
	// frames is nil for JSON.
	frames io.Writer
}

func openStream(w http.ResponseWriter, r *http.Request, mediaType string) (*stream, error) {
	query := r.URL.Query()
	if query.Get("watch") != "true" || query.Has("labelSelector") || query.Has("fieldSelector") {
		return nil, errNotSimulated
	}
	s := &stream{marksEnd: query.Get("sendInitialEvents") == "true", out: bufio.NewWriter(w), response: http.NewResponseController(w)}
	s.from, _ = strconv.Atoi(query.Get("resourceVersion"))
	length := time.Hour
	if seconds, err := strconv.Atoi(query.Get("timeoutSeconds")); err == nil {
		length = time.Duration(seconds) * time.Second
	}
	s.ctx, s.cancel = context.WithTimeout(r.Context(), length)
	if mediaType == runtime.ContentTypeProtobuf {
		s.frames, mediaType = protobuf.LengthDelimitedFramer.NewFrameWriter(s.out), mediaType+";stream=watch"
	}
	w.Header().Set("Content-Type", mediaType)
	s.flush()
	return s, nil
}

// send takes an object in the stream's encoding. It ignores errors: each means that the client has gone, which ends ctx.
func (s *stream) send(kind watch.EventType, object []byte) {
	if s.frames == nil {
		_, _ = fmt.Fprintf(s.out, `{"type":%q,"object":%s}`+"\n", kind, object)
		return
	}
	frame, _ := (&metav1.WatchEvent{Type: string(kind), Object: runtime.RawExtension{Raw: object}}).Marshal()
	_, _ = s.frames.Write(frame)
}

func (s *stream) flush() {
	_ = s.out.Flush()
	_ = s.response.Flush()
}

func endOfList(version int) metav1.ObjectMeta {
	return metav1.ObjectMeta{ResourceVersion: strconv.Itoa(version), Annotations: map[string]string{metav1.InitialEventsAnnotationKey: "true"}}
}

// created returns the metadata of the object whose creation made a version.
func created(stamp metav1.ObjectMeta, namespace, name string, version int) metav1.ObjectMeta {
	stamp.Namespace, stamp.Name, stamp.ResourceVersion = namespace, name, strconv.Itoa(version)
	stamp.UID = types.UID(fmt.Sprintf("00000000-0000-4000-8000-%012x", version))
	return stamp
}
