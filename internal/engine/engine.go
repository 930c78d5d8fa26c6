// Package engine keeps the statuses of groups live against one cluster. It takes
// groups from a Source, gives statuses to a Sink, and holds no global state.
//
// Lock order: watch.Manager, then a reflector or the mirror controller, then one
// of the resource map, the group store and the metrics. Those three never nest,
// and call nothing that can block while locked.
package engine

import (
	"context"
	"time"

	"github.com/go-logr/logr"
	"golang.org/x/sync/errgroup"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/client-go/discovery"
	"k8s.io/client-go/rest"
	"k8s.io/client-go/tools/record"
	"k8s.io/utils/clock"
	"sigs.k8s.io/controller-runtime/pkg/event"

	"rollcall.dev/rollcall/internal/controllers/resourcegroup"
	"rollcall.dev/rollcall/internal/controllers/root"
	"rollcall.dev/rollcall/internal/groupstatus"
	"rollcall.dev/rollcall/internal/groupstore"
	"rollcall.dev/rollcall/internal/kube/pause"
	"rollcall.dev/rollcall/internal/kube/reflector"
	"rollcall.dev/rollcall/internal/metrics"
	"rollcall.dev/rollcall/internal/resourcemap"
	"rollcall.dev/rollcall/internal/scope"
	"rollcall.dev/rollcall/internal/typeresolver"
	"rollcall.dev/rollcall/internal/watch"
	kpt "rollcall.dev/rollcall/pkg/apis/kpt/v1alpha1"
)

// Source gives groups.
type Source interface {
	// Follow keeps a store in step with the groups until the context ends, as a
	// reflector does: Replace comes first, and each group passes through Prepare.
	Follow(ctx context.Context, store *groupstore.Store) error
}

// Sink takes statuses.
type Sink = resourcegroup.Sink

// Config is what an engine works with.
type Config struct {
	// Client and Discovery reach the cluster. The engine only reads through them.
	Client    rest.Interface
	Discovery discovery.DiscoveryInterfaceWithContext
	Source    Source
	Sink      Sink
	// Clock gives the time of every verdict, write decision and requeue. The
	// time-outs of connections, and so a watch's grace, use package time.
	Clock   clock.WithTicker
	Metrics *metrics.Store

	// The rest is optional.
	Policy scope.Policy
	// Recorder gets an Event when a group's Ready or Stalled changes.
	Recorder record.EventRecorder
	// OtherControllerActive stops all writes while it reports true. Call Resync when that ends.
	OtherControllerActive func() bool
	// OtherControllerSeen reports that the other controller is known to run, and not only
	// that it may. Our own conditions are then taken off each group. Call Resync when that begins.
	OtherControllerSeen func() bool
	// Reflectors tunes the watches of members and related objects.
	Reflectors reflector.Options
	// StuckAfter is how long trouble may last before it is Failed; 0 means 10 minutes.
	StuckAfter time.Duration
	// Concurrency is how many groups are worked on at once.
	Concurrency int
	// SyncPeriod is how often every status is computed again regardless.
	SyncPeriod time.Duration
	Log        logr.Logger
}

// Engine serves one cluster, and can be started once.
type Engine struct {
	// Types and Groups may be read, and subscribed to before Start.
	Types  *typeresolver.Resolver
	Groups *groupstore.Store
	// Watches must be given the health rules: it judges nothing until SetJudge is called.
	Watches *watch.Manager

	root     *root.Controller
	verified resourcegroup.Verified
	parts    []func(context.Context) error
}

// New connects the parts.
func New(c Config) *Engine {
	resolver := typeresolver.New(c.Client, c.Discovery, c.Clock, c.Log.WithName("types"))
	groups := groupstore.New(c.Policy, c.Clock)
	resources := resourcemap.New(c.Policy, c.StuckAfter, c.Clock)
	if c.Reflectors.Once {
		resources.ListedOnce()
	}
	watches := watch.NewManager(watch.Config{
		Client: c.Client, Reflectors: c.Reflectors, Map: resources, Types: resolver, StuckAfter: c.StuckAfter,
		Metrics: c.Metrics, Clock: c.Clock, Log: c.Log.WithName("watch"),
	})
	events := make(chan event.TypedGenericEvent[types.NamespacedName])
	indexer := root.New(root.Config{
		Groups: groups, Types: resolver, Map: resources, Events: events, SyncPeriod: c.SyncPeriod,
		Policy: c.Policy, Metrics: c.Metrics, Clock: c.Clock, Log: c.Log,
	})
	e := &Engine{Types: resolver, Groups: groups, Watches: watches, root: indexer}
	writer := resourcegroup.New(resourcegroup.Config{
		Groups: groups, Types: resolver, Map: resources, Watches: watches, Events: events, Concurrency: c.Concurrency,
		Client: c.Client, Sink: c.Sink, Recorder: c.Recorder, Verified: e.tellVerified, OtherControllerActive: c.OtherControllerActive, OtherControllerSeen: c.OtherControllerSeen,
		Policy: c.Policy, Metrics: c.Metrics, Clock: c.Clock, Log: c.Log,
	})
	follow := func(ctx context.Context) error { return c.Source.Follow(ctx, groups) }
	e.parts = []func(context.Context) error{resolver.Start, follow, watches.Start, indexer.Start, writer.Start}
	return e
}

// OnVerified registers the function to tell of each group that holds the status which was just computed. Call it before Start.
func (e *Engine) OnVerified(verified resourcegroup.Verified) { e.verified = verified }

func (e *Engine) tellVerified(group *kpt.ResourceGroup, state groupstatus.State, view resourcemap.View) {
	if e.verified != nil {
		e.verified(group, state, view)
	}
}

// Start blocks until the context ends, or a part fails, and all parts have stopped.
func (e *Engine) Start(ctx context.Context) error { return StartAll(ctx, e.parts...) }

// StartAll runs parts side by side, as Start does the engine's.
func StartAll(ctx context.Context, parts ...func(context.Context) error) error {
	ctx, stopDetecting := pause.Detect(ctx)
	defer stopDetecting()
	running, ctx := errgroup.WithContext(ctx)
	for _, start := range parts {
		running.Go(func() error { return start(ctx) })
	}
	return running.Wait()
}

// Synced reports whether the groups and the API types have been listed.
func (e *Engine) Synced() bool {
	return e.Groups.Health().Phase != reflector.Syncing && e.Types.Snapshot() != nil
}

// Resync has every status computed again. It does not block.
func (e *Engine) Resync() { e.root.Resync() }
