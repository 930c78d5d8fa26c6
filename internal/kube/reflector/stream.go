package reflector

import (
	"bytes"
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
	"rollcall.dev/rollcall/internal/kube/wire"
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
	feed   Feed[T]
	body   io.ReadCloser
	ctx    context.Context
	cancel context.CancelFunc
	frames scanner
	clock  kube.AnswerClock
	// listing is true until a streamed list has ended. Its events are no changes, and have no age.
	listing bool
}

type event[T any] struct {
	item[T]
	kind watch.EventType
	age  age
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
	var clock kube.AnswerClock
	body, err := f.open(kube.WithAnswerClock(ctx, &clock), metadataOfEvents, params)
	if err != nil {
		cancel()
		return nil, err
	}
	return &stream[T]{feed: f, body: body, ctx: ctx, cancel: cancel, frames: scanner{from: body}, clock: clock, listing: version == ""}, nil
}

func (s *stream[T]) close() {
	s.cancel()
	_ = s.body.Close()
}

// readError tells a watch that ended from one that went silent or sent something
// other than events.
func (s *stream[T]) readError(err error) error {
	switch {
	case errors.Is(s.ctx.Err(), context.DeadlineExceeded):
		return errSilent
	case errors.Is(err, errNotJSON), errors.Is(err, wire.ErrMalformed):
		return err
	default:
		return watchEndedError{err}
	}
}

// readFrame returns an event's type and object. The object is valid until the next call.
func (s *stream[T]) readFrame() (kind watch.EventType, object []byte, err error) {
	first, err := s.frames.peek()
	if err != nil {
		return "", nil, err
	}
	if first != '{' {
		return "", nil, errNotJSON
	}
	frame, err := s.frames.value()
	if err != nil {
		return "", nil, err
	}
	if fieldsOf(frame, func(name string, value []byte) {
		switch name {
		case "type":
			kind = watch.EventType(bytes.Trim(value, `"`))
		case "object":
			object = value
		}
	}) != nil {
		return "", nil, errNotJSON
	}
	return kind, object, nil
}

// next blocks until there is an event, or the watch is over.
func (s *stream[T]) next() (event[T], error) {
	if first, err := s.frames.first(); err == nil && first == 0 && s.feed.protobuf != nil {
		return s.nextProtobuf()
	}
	kind, object, err := s.readFrame()
	if err != nil {
		return event[T]{}, s.readError(err)
	}
	next := event[T]{kind: kind}
	switch kind {
	case watch.Error:
		failure := &apierrors.StatusError{}
		if err = json.Unmarshal(object, &failure.ErrStatus); err == nil {
			err = failure
		}
	case watch.Bookmark:
		var bookmark Header
		err = json.Unmarshal(object, &bookmark)
		next = s.bookmarkOf(&bookmark)
	case watch.Added, watch.Modified, watch.Deleted:
		next.item, err = s.feed.decode(object)
		next.age = s.ageOf(kind, object, jsonDates)
	default:
		err = errNotJSON
	}
	return next, err
}

func (s *stream[T]) bookmarkOf(bookmark *Header) event[T] {
	next := event[T]{kind: watch.Bookmark, endsList: bookmark.Metadata.Annotations[metav1.InitialEventsAnnotationKey] == "true"}
	next.version, s.listing = bookmark.Metadata.ResourceVersion, s.listing && !next.endsList
	return next
}

func (s *stream[T]) ageOf(kind watch.EventType, object []byte, dates datesReader) age {
	if s.listing {
		return ageUnknown
	}
	if now, known := s.clock.Now(); known {
		return ageOf(kind, object, dates, now)
	}
	return ageUnknown
}
