package reflector

import (
	"context"
	"encoding/json"
	"errors"
	"io"
	"strconv"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/watch"

	"rollcall.dev/rollcall/internal/kube"
)

// A watch that the server has not ended on time is given up as dead, after a
// third of its length or maxWatchOverrun, whichever is shorter.
const maxWatchOverrun = 30 * time.Second

var errSilent = errors.New("the API server stopped answering")

// watchEndedError means that the server closed a watch, or its connection was
// cut. A new watch can resume from the last event.
type watchEndedError struct{ cause error }

func (e watchEndedError) Error() string { return "the watch ended: " + e.cause.Error() }
func (e watchEndedError) Unwrap() error { return e.cause }

// stream is one open watch.
type stream[T any] struct {
	feed    Feed[T]
	body    io.ReadCloser
	ctx     context.Context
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

// watch opens a watch from a version. With an empty version, the server first
// streams a list.
func (f Feed[T]) watch(ctx context.Context, version string, length time.Duration) (*stream[T], error) {
	params := map[string]string{
		"watch": "true", "allowWatchBookmarks": "true", "resourceVersion": version,
		"timeoutSeconds": strconv.Itoa(int(length.Seconds())),
	}
	if version == "" {
		params["sendInitialEvents"], params["resourceVersionMatch"] = "true", string(metav1.ResourceVersionMatchNotOlderThan)
	}
	ctx, cancel := context.WithTimeout(ctx, length+min(length/3, maxWatchOverrun))
	body, err := f.open(ctx, kube.AcceptMetadata, params)
	if err != nil {
		cancel()
		return nil, err
	}
	return &stream[T]{feed: f, body: body, ctx: ctx, cancel: cancel, decoder: json.NewDecoder(body)}, nil
}

func (s *stream[T]) close() {
	s.cancel()
	_ = s.body.Close()
}

// readError tells a watch that ended from one that went silent or sent something
// other than events.
func (s *stream[T]) readError(err error) error {
	_, notJSON := errors.AsType[*json.SyntaxError](err)
	_, notEvent := errors.AsType[*json.UnmarshalTypeError](err)
	switch {
	case errors.Is(s.ctx.Err(), context.DeadlineExceeded):
		return errSilent
	case notJSON, notEvent:
		return err
	default:
		return watchEndedError{err}
	}
}

// next blocks until there is an event, or the watch is over.
func (s *stream[T]) next() (event[T], error) {
	if err := s.decoder.Decode(&s.frame); err != nil {
		return event[T]{}, s.readError(err)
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
