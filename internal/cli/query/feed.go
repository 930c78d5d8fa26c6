package query

import (
	"context"
	"crypto/tls"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"maps"
	"strconv"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/watch"

	"rollcall.dev/rollcall/internal/groupstatus"
	kpt "rollcall.dev/rollcall/pkg/apis/kpt/v1alpha1"
)

const (
	firstRetry = 100 * time.Millisecond
	lastRetry  = 2 * time.Second
	// The server ends each watch after watchLength, so one that outlasts it by
	// watchSlack has died without a word.
	watchLength = 30 * time.Second
	watchSlack  = 10 * time.Second
	listTimeout = time.Minute
)

// report is the whole state of one feed. It is immutable.
type report struct {
	groups  map[kpt.GroupRef]*groupstatus.Group
	trouble error
	fatal   bool
}

// feed lists and watches one scope. Unlike a reflector, it reports every change
// in order, and every time that it may have missed one.
type feed struct {
	client *Client
	scope  scope
	send   func(report)

	groups          map[kpt.GroupRef]*groupstatus.Group
	resourceVersion string
	// watched is set by the first watch. A refusal after that may be an API
	// server that is starting, or a token that is about to be renewed.
	watched bool
	delay   time.Duration
}

func (f *feed) run(ctx context.Context) {
	if !addressable(f.scope.GroupRef) {
		f.send(report{})
		return
	}
	for {
		err := f.listAndWatch(ctx)
		if ctx.Err() != nil {
			return
		}
		fatal := !f.watched && isRefusal(err)
		f.send(report{groups: f.groups, trouble: err, fatal: fatal})
		if fatal {
			return
		}
		f.pause(ctx)
	}
}

func isRefusal(err error) bool {
	_, untrusted := errors.AsType[*tls.CertificateVerificationError](err)
	return untrusted || apierrors.IsForbidden(err) || apierrors.IsUnauthorized(err) || apierrors.IsBadRequest(err)
}

func (f *feed) pause(ctx context.Context) {
	f.delay = min(max(2*f.delay, firstRetry), lastRetry)
	select {
	case <-ctx.Done():
	case <-time.After(f.delay):
	}
}

func (f *feed) listAndWatch(ctx context.Context) error {
	err := f.list(ctx)
	for err == nil {
		started := time.Now()
		if err = f.watch(ctx); time.Since(started) > lastRetry {
			f.delay = 0
		} else if err == nil {
			f.pause(ctx)
		}
	}
	return err
}

func (f *feed) list(ctx context.Context) error {
	ctx, cancel := context.WithTimeout(ctx, listTimeout)
	defer cancel()
	groups, resourceVersion, err := f.client.list(ctx, f.scope)
	if err != nil {
		return err
	}
	f.groups, f.resourceVersion = make(map[kpt.GroupRef]*groupstatus.Group, len(groups)), resourceVersion
	for _, group := range groups {
		f.groups[group.Ref()] = group
	}
	f.send(report{groups: f.groups})
	return nil
}

// watch returns nil if the stream ended or was cut, since the next one takes up
// where it left off.
func (f *feed) watch(ctx context.Context) error {
	ctx, cancel := context.WithTimeout(ctx, watchLength+watchSlack)
	defer cancel()
	stream, err := f.client.request(f.scope).MaxRetries(0).
		Param("watch", "true").Param("allowWatchBookmarks", "true").Param("resourceVersion", f.resourceVersion).
		Param("timeoutSeconds", strconv.Itoa(int(watchLength.Seconds()))).Stream(ctx)
	if err != nil {
		return explainNotFound(err)
	}
	defer stream.Close()
	f.watched = true
	if err := f.consume(stream); err != nil || ctx.Err() == nil {
		return err
	}
	return errors.New("the API server stopped answering")
}

func (f *feed) consume(stream io.Reader) error {
	for decoder := json.NewDecoder(stream); ; {
		var event metav1.WatchEvent
		if cut := decoder.Decode(&event) != nil; cut {
			return nil
		}
		if err := f.apply(watch.EventType(event.Type), event.Object.Raw); err != nil {
			return err
		}
	}
}

func (f *feed) apply(event watch.EventType, body []byte) error {
	if event == watch.Error {
		var failure apierrors.StatusError
		return errors.Join(&failure, json.Unmarshal(body, &failure.ErrStatus))
	}
	var object kpt.ResourceGroup
	if err := json.Unmarshal(body, &object); err != nil {
		return fmt.Errorf("cannot read the server's answer: %w", err)
	}
	f.resourceVersion = object.ResourceVersion
	if event == watch.Bookmark {
		return nil
	}
	f.groups = maps.Clone(f.groups)
	if group := groupstatus.NewGroup(&object); event == watch.Deleted {
		delete(f.groups, group.Ref())
	} else {
		f.groups[group.Ref()] = group
	}
	f.send(report{groups: f.groups})
	return nil
}
