// Package mirror holds the controller that keeps a ResourceGroup in step with
// each inventory of another tool.
package mirror

import (
	"context"
	"sync"
	"time"

	"github.com/go-logr/logr"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/client-go/rest"
	"sigs.k8s.io/controller-runtime/pkg/manager"

	"rollcall.dev/rollcall/internal/groupstore"
	"rollcall.dev/rollcall/internal/inventory"
	"rollcall.dev/rollcall/internal/kube/reflector"
	"rollcall.dev/rollcall/internal/scope"
	"rollcall.dev/rollcall/internal/typeresolver"
	kpt "rollcall.dev/rollcall/pkg/apis/kpt/v1alpha1"
)

const (
	// planLife is how long a plan is written from before it is made again.
	planLife = time.Second
	// storePoll applies while the watch of groups is down: it tells nobody that it is back.
	storePoll = 250 * time.Millisecond
)

// Config is what the controller works with.
type Config struct {
	Client  rest.Interface
	Groups  *groupstore.Store
	Types   *typeresolver.Resolver
	Policy  scope.Policy
	Sources []*inventory.Source
}

// controller handles all sources in one pass, as each can list another.
type controller struct {
	Config
	log      logr.Logger
	wake     reflector.Signal
	watching sync.WaitGroup
	mirrors  []*mirror
	writer   *writer
	clashes  map[types.UID]bool

	mu   sync.Mutex
	seen map[types.NamespacedName]fingerprint
}

// mirror follows one source. Its owners may be nil.
type mirror struct {
	*inventory.Source
	records, owners *follower
}

// fingerprint changes with all that a plan reads of a group, and not with its status.
type fingerprint struct {
	uid                types.UID
	generation         int64
	managedBy, verdict string
}

// Setup adds the controller to a manager, unless there is no source.
func Setup(mgr manager.Manager, config Config) error {
	if len(config.Sources) == 0 {
		return nil
	}
	c := &controller{
		Config: config, log: mgr.GetLogger().WithName("mirror"), wake: reflector.NewSignal(), seen: map[types.NamespacedName]fingerprint{},
	}
	c.writer = &writer{client: c.Client, log: c.log, beforeWrite: c.wakeOnAnyChange, attempts: map[types.NamespacedName]*attempt{}}
	for _, source := range config.Sources {
		m := &mirror{Source: source, records: &follower{reader: source.Records}}
		if source.Owners != nil {
			m.owners = &follower{reader: *source.Owners}
		}
		c.mirrors = append(c.mirrors, m)
	}
	c.Types.Subscribe(c.wake.Raise)
	c.Groups.Subscribe(c.groupChanged)
	return mgr.Add(c)
}

func (c *controller) groupChanged(key types.NamespacedName) {
	c.mu.Lock()
	defer c.mu.Unlock()
	group := c.Groups.Get(key)
	if group == nil {
		delete(c.seen, key)
		c.wake.Raise()
		return
	}
	object := group.Object
	now := fingerprint{object.UID, object.Generation, object.Labels[kpt.LabelManagedBy], object.Annotations[kpt.AnnotationSourceStatus]}
	if c.seen[key] != now {
		c.seen[key] = now
		c.wake.Raise()
	}
}

// wakeOnAnyChange lets a write that loses to a status write be made again at once.
func (c *controller) wakeOnAnyChange(key types.NamespacedName) {
	c.mu.Lock()
	defer c.mu.Unlock()
	delete(c.seen, key)
}

// Start mirrors until the context ends.
func (c *controller) Start(ctx context.Context) error {
	defer c.watching.Wait()
	for {
		var retry <-chan time.Time
		if next := c.reconcile(ctx); !next.IsZero() {
			retry = time.After(time.Until(next))
		}
		select {
		case <-ctx.Done():
			return nil
		case <-c.wake:
		case <-retry:
		}
	}
}

// reconcile returns when to run again if nothing happens, or zero for never.
func (c *controller) reconcile(ctx context.Context) time.Time {
	snapshot := c.Types.Snapshot()
	if snapshot == nil {
		return time.Time{}
	}
	// Any source can give a subgroup to any other, so all must have been listed.
	views, listed := c.views(ctx, snapshot)
	if !listed {
		return time.Time{}
	}
	if c.Groups.Health().Phase != reflector.Live {
		return time.Now().Add(storePoll)
	}

	next := newPlan(views, c.storedGroups(), scope.NewLocator(c.Policy, snapshot))
	c.reportClashes(ctx, next.clashes)
	c.writer.keepOnly(next.changes)
	expiry := time.Now().Add(planLife)
	for _, change := range next.changes {
		wrote := c.writer.apply(ctx, change)
		if stored := c.Groups.Get(change.key); wrote && stored != nil && stored.Object != change.stored {
			c.wake.Raise()
		}
		if ctx.Err() != nil || wrote && time.Now().After(expiry) {
			return expiry
		}
	}
	return c.writer.nextRetry(expiry.Add(-planLife))
}

func (c *controller) views(ctx context.Context, snapshot *typeresolver.Snapshot) (views []sourceView, listed bool) {
	listed = true
	for _, m := range c.mirrors {
		view := sourceView{Source: m.Source, records: c.follow(ctx, m.records, snapshot)}
		listed = listed && view.records.health.Phase != reflector.Syncing
		if m.owners != nil {
			view.owners = c.follow(ctx, m.owners, snapshot)
			listed = listed && view.owners.health.Phase != reflector.Syncing
		}
		views = append(views, view)
	}
	return views, listed
}

func (c *controller) storedGroups() map[types.NamespacedName]*groupstore.Group {
	groups := map[types.NamespacedName]*groupstore.Group{}
	for _, key := range c.Groups.Keys() {
		if group := c.Groups.Get(key); group != nil {
			groups[key] = group
		}
	}
	return groups
}
