// Package root holds the Root controller. It indexes each group's members in
// the resource map, and is the only sender on the ResourceGroup controller's channel.
package root

import (
	"context"
	"time"

	"github.com/go-logr/logr"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/utils/clock"
	"sigs.k8s.io/controller-runtime/pkg/event"

	"rollcall.dev/rollcall/internal/controllers"
	"rollcall.dev/rollcall/internal/groupstore"
	"rollcall.dev/rollcall/internal/metrics"
	"rollcall.dev/rollcall/internal/resourcemap"
	"rollcall.dev/rollcall/internal/scope"
	"rollcall.dev/rollcall/internal/typeresolver"
)

// Config is what the controller works with.
type Config struct {
	Groups  *groupstore.Store
	Types   *typeresolver.Resolver
	Map     *resourcemap.Map
	Metrics *metrics.Store
	Policy  scope.Policy
	// Events gets the key of each group whose status may need to change.
	Events chan<- event.TypedGenericEvent[types.NamespacedName]
	// SyncPeriod is how often every group is sent regardless. 0 means never.
	SyncPeriod time.Duration
	Clock      clock.WithTicker
	Log        logr.Logger
}

// Keys that name no group, since each group has a namespace.
var (
	typesChanged = types.NamespacedName{Name: "types"}
	resync       = types.NamespacedName{Name: "resync"}
)

// Controller has one worker, which owns all but the first three fields.
type Controller struct {
	Config
	queue   *controllers.Controller
	stopped chan struct{}

	snapshot *typeresolver.Snapshot
	locator  *scope.Locator
	indexed  map[types.NamespacedName]*indexed
	graph    subgroupGraph
	// waiting holds the groups that need a newer snapshot.
	waiting map[types.NamespacedName]bool
	// undiscovered counts the listed kinds of each API group whose discovery fails.
	undiscovered map[string]int
}

// New returns a controller that has not started. Call it before the stores that it subscribes to are started.
func New(config Config) *Controller {
	c := &Controller{
		Config: config, stopped: make(chan struct{}), graph: newSubgroupGraph(),
		indexed: map[types.NamespacedName]*indexed{}, waiting: map[types.NamespacedName]bool{}, undiscovered: map[string]int{},
	}
	c.queue = controllers.New(controllers.Options{Name: "root", Reconcile: c.reconcile, Clock: c.Clock, Log: c.Log})
	c.Groups.Subscribe(c.queue.Enqueue)
	c.Types.Subscribe(func() { c.queue.Enqueue(typesChanged) })
	c.Map.OnTouched(func(keys []types.NamespacedName) { c.send(keys...) })
	c.Resync()
	return c
}

// Start blocks until the context ends.
func (c *Controller) Start(ctx context.Context) error {
	context.AfterFunc(ctx, func() { close(c.stopped) })
	return c.queue.Start(ctx)
}

// Resync has every group sent, and again after SyncPeriod. It does not block.
func (c *Controller) Resync() { c.queue.Enqueue(resync) }

// reconcile sends on every update of a group, our own status write included,
// which repairs a comparison that was made against an older copy.
func (c *Controller) reconcile(_ context.Context, key types.NamespacedName) (again time.Time) {
	if snapshot := c.Types.Snapshot(); snapshot != c.snapshot {
		c.useSnapshot(snapshot)
	}
	switch key {
	case typesChanged:
	case resync:
		if c.send(c.Groups.Keys()...); c.SyncPeriod > 0 {
			return c.Clock.Now().Add(c.SyncPeriod)
		}
	default:
		c.index(key)
	}
	return time.Time{}
}

// send never blocks past shutdown.
func (c *Controller) send(keys ...types.NamespacedName) {
	for _, key := range keys {
		select {
		case c.Events <- event.TypedGenericEvent[types.NamespacedName]{Object: key}:
		case <-c.stopped:
			return
		}
	}
}
