// Package reflector keeps a store in step with one API resource, and says at
// every moment whether the store can be believed.
//
// It speaks the protocol of client-go's reflector. That one hides its errors
// and reconnects, and holds a whole list in memory where the server cannot
// stream it. Rollcall needs to know the first and cannot afford the second.
package reflector

import (
	"cmp"
	"context"
	"sync"
	"time"

	"github.com/go-logr/logr"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/utils/clock"
)

// Listing describes a complete list.
type Listing struct {
	// StartedAt is when it was asked for. It holds every change made before.
	StartedAt time.Time
	Version   Version
}

// Store receives what a reflector sees. Replace, Put and Delete are called
// from one goroutine, and SetHealth possibly from another.
type Store[T any] interface {
	// Replace hands over the map.
	Replace(items map[types.NamespacedName]T, listing Listing)
	Put(key types.NamespacedName, item T, version Version)
	// Delete gives the object's last state.
	Delete(key types.NamespacedName, last T, version Version)
	// SetHealth is called on each change. A store starts as Syncing.
	SetHealth(Health)
}

// Options tune a reflector. The zero value is fine.
type Options struct {
	// Log gets a line when the resource starts to fail, and when it recovers.
	Log logr.Logger
	// Grace is how long the store may go without a live watch before it is Failing.
	Grace time.Duration
	// DeniedRetry is how often to try again without permission.
	DeniedRetry time.Duration
	// Clock dates each Listing; nil is the real one. Time-outs and retries are
	// about the connection, and run in real time.
	Clock clock.PassiveClock
}

// Reflector lists a resource and then watches it, for as long as Start runs.
type Reflector[T any] struct {
	store   Store[T]
	health  *healthTracker
	options Options

	mu        sync.Mutex
	feed      Feed[T]
	interrupt context.CancelFunc
}

// New returns a reflector that has not started.
func New[T any](feed Feed[T], store Store[T], options Options) *Reflector[T] {
	log := options.Log.WithValues("resource", feed.target.Resource.GroupResource().String())
	if feed.target.Namespace != "" {
		log = log.WithValues("namespace", feed.target.Namespace)
	}
	if options.Clock == nil {
		options.Clock = clock.RealClock{}
	}
	health := &healthTracker{
		resource: feed.target.Resource.GroupResource(), grace: cmp.Or(options.Grace, DefaultGrace), report: store.SetHealth, log: log,
	}
	return &Reflector[T]{store: store, health: health, options: options, feed: feed}
}

// Relist starts over with a feed. The store keeps its items meanwhile, and is
// no longer Live when Relist returns.
func (r *Reflector[T]) Relist(feed Feed[T]) {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.feed = feed
	if r.interrupt != nil {
		r.interrupt()
		r.health.lost(nil)
	}
}

// Start blocks until the context ends, and makes no call to the store after
// that. It never fails: errors are retried, and shown as the store's health.
func (r *Reflector[T]) Start(ctx context.Context) error {
	r.health.start()
	defer r.health.stop()
	for ctx.Err() == nil {
		r.mu.Lock()
		feedCtx, interrupt := context.WithCancel(ctx)
		s := session[T]{Reflector: r, feed: r.feed}
		r.interrupt = interrupt
		r.mu.Unlock()
		s.run(feedCtx)
		interrupt()
	}
	return nil
}
