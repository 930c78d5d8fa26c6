package mirror

import (
	"context"
	"maps"
	"sync"
	"time"

	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/types"

	"rollcall.dev/rollcall/internal/inventory"
	"rollcall.dev/rollcall/internal/kube/reflector"
	"rollcall.dev/rollcall/internal/typeresolver"
	kpt "rollcall.dev/rollcall/pkg/apis/kpt/v1alpha1"
)

const deniedRetry = 10 * time.Second

// follower watches a reader's objects for as long as their kind is served.
type follower struct {
	reader   inventory.Reader
	resource schema.GroupVersionResource
	// store is nil while there is no watch.
	store *recordStore
	stop  context.CancelFunc
}

// records are what a reader made of each object, and how far that can be believed.
type records struct {
	items  map[types.NamespacedName]inventory.Inventory
	health reflector.Health
}

// follow starts or stops the watch to suit a snapshot, and returns what it holds.
func (c *controller) follow(ctx context.Context, f *follower, snapshot *typeresolver.Snapshot) records {
	served := snapshot.Resolve(f.reader.Kind.Group, f.reader.Kind.Kind)
	if f.store != nil && (served.Status != "" || served.GVR() != f.resource) {
		f.stop()
		f.store = nil
	}
	switch served.Status {
	case "":
		if f.store == nil {
			c.startWatch(ctx, f, served.GVR())
		}
		return f.store.current()
	case kpt.NotFound:
		// A complete discovery shows that there are none, as a live watch would.
		return records{health: reflector.Health{Phase: reflector.Live}}
	default:
		return records{health: reflector.Health{Phase: reflector.Failing, Reason: served.Reason, Message: served.Message}}
	}
}

func (c *controller) startWatch(ctx context.Context, f *follower, resource schema.GroupVersionResource) {
	ctx, f.stop = context.WithCancel(ctx)
	f.resource, f.store = resource, &recordStore{changed: c.wake.Raise, missing: c.Types.Refresh}
	feed := reflector.NewFeed(c.Client, reflector.Target{
		Resource: resource, Namespace: c.Policy.Namespace, LabelSelector: f.reader.LabelSelector, FieldSelector: f.reader.FieldSelector,
	}, f.reader.Read)
	watch := reflector.New(feed, f.store, reflector.Options{Log: c.log, DeniedRetry: deniedRetry})
	c.watching.Go(func() { _ = watch.Start(ctx) })
}

// recordStore reads each version of a record after the one before it, so that
// an outcome counts even if it is hidden again before the next pass.
type recordStore struct {
	changed, missing func()

	mu   sync.Mutex
	held records
}

func (s *recordStore) current() records {
	s.mu.Lock()
	defer s.mu.Unlock()
	return records{items: maps.Clone(s.held.items), health: s.held.health}
}

// Replace implements reflector.Store.
func (s *recordStore) Replace(items map[types.NamespacedName]inventory.Inventory, _ reflector.Listing) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.held.items = items
	s.changed()
}

// Put implements reflector.Store.
func (s *recordStore) Put(key types.NamespacedName, record inventory.Inventory, _ reflector.Version) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if before, known := s.held.items[key]; known {
		if record = record.After(before); record.Equal(before) {
			return
		}
	}
	s.held.items[key] = record
	s.changed()
}

// Delete implements reflector.Store.
func (s *recordStore) Delete(key types.NamespacedName, _ inventory.Inventory, _ reflector.Version) {
	s.mu.Lock()
	defer s.mu.Unlock()
	delete(s.held.items, key)
	s.changed()
}

// SetHealth implements reflector.Store.
func (s *recordStore) SetHealth(health reflector.Health) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.held.health = health
	if health.Missing {
		s.missing()
	}
	s.changed()
}
