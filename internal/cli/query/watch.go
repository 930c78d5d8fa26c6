package query

import (
	"context"
	"crypto/tls"
	"errors"
	"maps"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/types"

	"rollcall.dev/rollcall/internal/groupstatus"
	"rollcall.dev/rollcall/internal/kube/reflector"
)

// Someone is waiting, so retries are quicker than the controller's, and a dead
// connection is noticed sooner: 10 s after the watch should have ended.
const (
	maxRetryDelay = 2 * time.Second
	watchLength   = 30 * time.Second
)

// report is the whole state of one watch. It is immutable.
type report struct {
	groups  map[types.NamespacedName]*groupstatus.Group
	trouble error
	fatal   bool
}

// watch sends a report for every change, in order, and one with trouble whenever
// a change may be missed. It returns when the context ends, or after a fatal report.
func (c *Client) watch(ctx context.Context, in filter, send func(report)) {
	if !addressable(in.GroupRef) {
		send(report{})
		return
	}
	ctx, stop := context.WithCancel(ctx)
	defer stop()
	store := &reportingStore{send: send}
	onGap := func(cause error, watched bool) {
		// After the first watch, a refusal may come from an API server that is
		// starting, or be about a token that will soon be renewed.
		fatal := !watched && IsRefusal(cause)
		send(report{groups: store.groups, trouble: explainNotFound(cause), fatal: fatal})
		if fatal {
			stop()
		}
	}
	options := reflector.Options{PagedList: true, WatchLength: watchLength, MaxRetryDelay: maxRetryDelay, OnGap: onGap}
	_ = reflector.New(c.feed(in), store, options).Start(ctx)
}

// IsRefusal reports whether trying again is unlikely to help.
func IsRefusal(err error) bool {
	_, untrusted := errors.AsType[*tls.CertificateVerificationError](err)
	return untrusted || apierrors.IsForbidden(err) || apierrors.IsUnauthorized(err) || apierrors.IsBadRequest(err)
}

// reportingStore is a reflector.Store that sends a report for each change. It
// copies the map before changing it, because earlier reports share it.
type reportingStore struct {
	send   func(report)
	groups map[types.NamespacedName]*groupstatus.Group
}

func (s *reportingStore) Replace(groups map[types.NamespacedName]*groupstatus.Group, _ reflector.Listing) {
	s.groups = groups
	s.send(report{groups: s.groups})
}

func (s *reportingStore) Put(key types.NamespacedName, group *groupstatus.Group, _ reflector.Version) {
	s.groups = maps.Clone(s.groups)
	s.groups[key] = group
	s.send(report{groups: s.groups})
}

func (s *reportingStore) Delete(key types.NamespacedName, _ *groupstatus.Group, _ reflector.Version) {
	s.groups = maps.Clone(s.groups)
	delete(s.groups, key)
	s.send(report{groups: s.groups})
}

// SetHealth does nothing: a Health hides errors for a grace period, and OnGap does not.
func (s *reportingStore) SetHealth(reflector.Health) {}
