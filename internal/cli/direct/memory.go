package direct

import (
	"context"
	"errors"
	"maps"
	"reflect"
	"slices"
	"strconv"
	"sync"
	"sync/atomic"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/types"

	"rollcall.dev/rollcall/internal/controllers/mirror"
	"rollcall.dev/rollcall/internal/controllers/resourcegroup"
	"rollcall.dev/rollcall/internal/groupstatus"
	"rollcall.dev/rollcall/internal/groupstore"
	"rollcall.dev/rollcall/internal/kube/reflector"
	kpt "rollcall.dev/rollcall/pkg/apis/kpt/v1alpha1"
)

// memory holds groups in place of an API server. It is an engine's Source and
// its Local sink, and is safe for concurrent use.
type memory struct {
	versions *atomic.Uint64
	changed  func()
	store    *groupstore.Store
	options  Options

	mu     sync.Mutex
	groups map[types.NamespacedName]*entry
	// listed has each stored group as the cluster last had it.
	listed map[types.NamespacedName]*kpt.ResourceGroup
	// served has the version of each group that the engine has. It is nil until the first serve.
	served map[types.NamespacedName]string
	gaps   gaps
}

// entry is one group. Nothing that it points to ever changes.
type entry struct {
	object *kpt.ResourceGroup
	// mirrored is true once a mirror has written the group here, and so has taken it over from the cluster.
	mirrored bool
	// spec is the group as the mirrors see it, or nil until they ask.
	spec *groupstore.Group
	// settled is the last version that the engine has answered for, and reading how that reads.
	settled resourcegroup.Settled
	reading *groupstatus.Group
}

// newMemory starts with the groups of an earlier one, which may be nil, but takes none for settled.
func newMemory(earlier *memory, versions *atomic.Uint64, changed func()) *memory {
	m := &memory{versions: versions, changed: changed, groups: map[types.NamespacedName]*entry{}, listed: map[types.NamespacedName]*kpt.ResourceGroup{}}
	if earlier != nil {
		earlier.mu.Lock()
		defer earlier.mu.Unlock()
		maps.Copy(m.listed, earlier.listed)
		for key, e := range earlier.groups {
			m.groups[key] = &entry{object: e.object, mirrored: e.mirrored}
		}
	}
	return m
}

// attach must come before any other call.
func (m *memory) attach(store *groupstore.Store, options Options) {
	m.store, m.options = store, options
	if group := options.Manifests; group != nil && m.groups[objectKey(group)] == nil {
		m.put(*group, false)
	}
}

// Follow implements engine.Source. It is serve that fills the store.
func (m *memory) Follow(ctx context.Context, _ *groupstore.Store) error {
	<-ctx.Done()
	return nil
}

// WriteStatus implements engine.Sink.
func (m *memory) WriteStatus(_ context.Context, group *kpt.ResourceGroup, status kpt.ResourceGroupStatus) (string, error) {
	m.mu.Lock()
	defer m.mu.Unlock()
	key := objectKey(group)
	e := m.groups[key]
	if e == nil || e.object.ResourceVersion != group.ResourceVersion || m.served[key] == "" {
		return "", apierrors.NewConflict(groupstore.Target("").Resource.GroupResource(), key.Name, errors.New("it has changed"))
	}
	next := *e.object
	next.Status, next.ResourceVersion = status, m.nextVersion()
	e.object = &next
	m.store.Put(key, m.prepare(key), 0)
	return next.ResourceVersion, nil
}

// Settle implements resourcegroup.Local.
func (m *memory) Settle(settled resourcegroup.Settled) {
	m.mu.Lock()
	defer m.mu.Unlock()
	key := objectKey(settled.Object)
	if e := m.groups[key]; e != nil && e.object.UID == settled.Object.UID && m.served[key] != "" {
		e.settled = settled
		m.changed()
	}
}

// Unread implements resourcegroup.Local.
func (m *memory) Unread(key types.NamespacedName) (reflector.Health, bool) {
	m.mu.Lock()
	defer m.mu.Unlock()
	hidden, ok := m.gaps.hiding(key)
	return hidden.health, ok
}

// putStored takes a stored status as a restarted controller does: for a
// syncer's fields and for what it remembers. Nothing shows until it is Settled.
func (m *memory) putStored(listed listing) {
	m.mu.Lock()
	defer m.mu.Unlock()
	for key := range m.listed {
		if inNamespace(listed.namespace, key) && listed.groups[key] == nil {
			if delete(m.listed, key); m.groups[key] != nil && !m.groups[key].mirrored {
				delete(m.groups, key)
			}
		}
	}
	for key, group := range listed.groups {
		before, e := m.listed[key], m.groups[key]
		if m.options.isManifests(key) || reflect.DeepEqual(before, group) {
			continue
		}
		m.listed[key] = group
		next := *group
		switch {
		case e == nil || before == nil && !e.mirrored:
		case e.mirrored && group.Labels[kpt.LabelManagedBy] == kpt.ManagedByRollcall:
			continue
		case before != nil && e.object.UID == group.UID && reflect.DeepEqual(before.Status, group.Status):
			next.Status = e.object.Status
		}
		m.put(next, false)
	}
}

func (m *memory) putMirrored(outcome mirror.Outcome) {
	m.mu.Lock()
	defer m.mu.Unlock()
	for _, key := range outcome.Deleted {
		delete(m.groups, key)
	}
	for _, saved := range outcome.Saved {
		next, e := *saved, m.groups[objectKey(saved)]
		if e != nil {
			next.Status = e.object.Status
		}
		if e == nil || !reflect.DeepEqual(e.object.Spec, next.Spec) {
			next.Generation++
		}
		// Its generations are no longer the cluster's.
		if e == nil || !e.mirrored {
			next.UID = types.UID(m.nextVersion())
		}
		m.options.pinTemplates(&next)
		m.put(next, true)
	}
}

// put needs the lock.
func (m *memory) put(group kpt.ResourceGroup, mirrored bool) {
	key := objectKey(&group)
	if e := m.groups[key]; e == nil || e.object.UID != group.UID {
		m.groups[key] = &entry{}
	}
	group.ResourceVersion = m.nextVersion()
	e := m.groups[key]
	e.object, e.mirrored, e.spec = &group, mirrored, nil
}

func (m *memory) nextVersion() string { return strconv.FormatUint(m.versions.Add(1), 10) }

// specs returns every group, without its status.
func (m *memory) specs() map[types.NamespacedName]*groupstore.Group {
	m.mu.Lock()
	defer m.mu.Unlock()
	specs := make(map[types.NamespacedName]*groupstore.Group, len(m.groups))
	for key, e := range m.groups {
		if e.spec == nil {
			e.spec = m.specOf(*e.object)
		}
		specs[key] = e.spec
	}
	return specs
}

func (m *memory) specOf(group kpt.ResourceGroup) *groupstore.Group {
	group.Status = kpt.ResourceGroupStatus{}
	return m.store.Prepare(&group)
}

// serve gives the engine the needed groups, and no others, whose members it
// would watch. It reports whether the gaps have changed, which touches no group.
func (m *memory) serve(next *plan) (gapsChanged bool) {
	m.mu.Lock()
	defer m.mu.Unlock()
	first := m.served == nil
	if gapsChanged, m.gaps = !first && !slices.Equal(m.gaps, next.gaps), next.gaps; first {
		m.served = map[types.NamespacedName]string{}
	}
	for key := range m.served {
		if e := m.groups[key]; e == nil || !next.needed.Has(key) {
			delete(m.served, key)
			if m.store.Delete(key, nil, 0); e != nil {
				e.settled = resourcegroup.Settled{}
			}
		}
	}
	changed := map[types.NamespacedName]*groupstore.Group{}
	for key := range next.needed {
		if e := m.groups[key]; e != nil && m.served[key] != e.object.ResourceVersion {
			changed[key] = m.prepare(key)
		}
	}
	if first {
		// All at once, so that every list of members is newer than every group, and needs no confirming.
		m.store.SetHealth(reflector.Health{Phase: reflector.Live})
		m.store.Replace(changed, reflector.Listing{})
		return false
	}
	for key, group := range changed {
		m.store.Put(key, group, 0)
	}
	return gapsChanged
}

// prepare needs the lock, and notes that the engine has the group's version.
func (m *memory) prepare(key types.NamespacedName) *groupstore.Group {
	e := m.groups[key]
	object := *e.object
	group := m.store.Prepare(&object)
	if m.served[key] = object.ResourceVersion; !group.Served {
		// It is being deleted, so the engine leaves it alone, and it reads as Terminating.
		e.settled = resourcegroup.Settled{Object: e.object}
	}
	return group
}

func objectKey(group *kpt.ResourceGroup) types.NamespacedName {
	return types.NamespacedName{Namespace: group.Namespace, Name: group.Name}
}
