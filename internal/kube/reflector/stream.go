package reflector

import (
	"context"
	"encoding/json"
	"io"
	"strconv"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/wait"
	"k8s.io/apimachinery/pkg/watch"

	"rollcall.dev/rollcall/internal/kube"
)

const (
	minWatchLength = 5 * time.Minute
	// watchOverrun is how long past its time-out a silent server may keep a watch.
	watchOverrun = 30 * time.Second
)

// stream is one open watch.
type stream[T any] struct {
	feed    Feed[T]
	body    io.ReadCloser
	cancel  context.CancelFunc
	decoder *json.Decoder
	frame   struct {
		Type   watch.EventType `json:"type"`
		Object json.RawMessage `json:"object"`
	}
}

type event[T any] struct {
	item[T]
	kind watch.EventType
	// endsList marks the bookmark that follows a streamed list.
	endsList bool
}

// watch opens a watch from a version, or, from none, one that first sends
// every object as it is now.
func (f Feed[T]) watch(ctx context.Context, version string) (*stream[T], error) {
	length := wait.Jitter(minWatchLength, 1)
	params := map[string]string{
		"watch": "true", "allowWatchBookmarks": "true", "resourceVersion": version,
		"timeoutSeconds": strconv.Itoa(int(length.Seconds())),
	}
	if version == "" {
		params["sendInitialEvents"], params["resourceVersionMatch"] = "true", string(metav1.ResourceVersionMatchNotOlderThan)
	}
	ctx, cancel := context.WithTimeout(ctx, length+watchOverrun)
	body, err := f.open(ctx, kube.AcceptMetadata, params)
	if err != nil {
		cancel()
		return nil, err
	}
	return &stream[T]{feed: f, body: body, cancel: cancel, decoder: json.NewDecoder(body)}, nil
}

func (s *stream[T]) close() {
	s.cancel()
	_ = s.body.Close()
}

// next blocks for an event. It returns io.EOF when the server ends the watch.
func (s *stream[T]) next() (event[T], error) {
	if err := s.decoder.Decode(&s.frame); err != nil {
		return event[T]{}, err
	}
	next := event[T]{kind: s.frame.Type}
	var err error
	switch next.kind {
	case watch.Error:
		failure := &apierrors.StatusError{}
		if err = json.Unmarshal(s.frame.Object, &failure.ErrStatus); err == nil {
			err = failure
		}
	case watch.Bookmark:
		var bookmark Header
		err = json.Unmarshal(s.frame.Object, &bookmark)
		next.version = bookmark.Metadata.ResourceVersion
		next.endsList = bookmark.Metadata.Annotations[metav1.InitialEventsAnnotationKey] == "true"
	default:
		next.item, err = s.feed.decode(s.frame.Object)
	}
	return next, err
}
