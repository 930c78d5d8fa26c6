package resourcemap

import (
	"cmp"
	"time"

	"k8s.io/apimachinery/pkg/types"

	"rollcall.dev/rollcall/internal/kube/reflector"
	"rollcall.dev/rollcall/internal/typeresolver"
)

// Checkpoint is some groups' members, or related objects, of one kind and namespace, and what a fresh
// list said of them. Watches of different kinds are not ordered, so a group's
// new revision can arrive before the members that it changed. A watch that has
// reached the checkpoint has delivered those changes.
type Checkpoint struct {
	// Type has no Resource if a query named the kind.
	Type      typeresolver.Type
	Namespace string
	// Members holds the zero ObjectVersion for a member that the list did not have.
	Members map[string]ObjectVersion
	// ListVersion is the version of the list.
	ListVersion reflector.Version

	m     *Map
	store checkedStore
	// after is the moment whose changes must have been seen.
	after time.Time
}

// ObjectVersion says how new a listed object is.
type ObjectVersion struct {
	Exists     bool
	Generation int64
	Version    reflector.Version
}

// progress is how far the reflector of a store has come.
type progress struct {
	health reflector.Health
	// listedAt is when the last list began, and version is the newest seen.
	listedAt time.Time
	version  reflector.Version
}

func (p *progress) state() progress { return *p }

func (p progress) needsNoCheck(after time.Time) bool {
	return p.listedAt.After(after) || p.health.Phase == reflector.Failing
}

// checkedStore is a Kind or a RelatedStore. Its methods need the map's lock.
type checkedStore interface {
	state() progress
	inUse() bool
	// agreesWith reports whether the store has an object just if a list has, and at no older generation.
	agreesWith(key types.NamespacedName, listed ObjectVersion) bool
}

func (k *Kind) inUse() bool { return len(k.groups) > 0 }

func (k *Kind) agreesWith(key types.NamespacedName, listed ObjectVersion) bool {
	seen, exists := k.objects[key]
	return (exists && !seen.removed()) == listed.Exists && seen.generation >= listed.Generation
}

func (s *RelatedStore) inUse() bool { return len(s.subscribers) > 0 }

func (s *RelatedStore) agreesWith(key types.NamespacedName, listed ObjectVersion) bool {
	return (s.byName[key.Name] != nil) == listed.Exists
}

// Checkpoints returns what must be listed to be sure of having seen the changes made
// before a moment to some groups' members, and to the objects that those name. It skips
// kinds without a status, kinds listed since that moment, and kinds that are Failing anyway.
func (m *Map) Checkpoints(groups []types.NamespacedName, after time.Time) []*Checkpoint {
	m.mu.RLock()
	defer m.mu.RUnlock()
	type place struct {
		store     checkedStore
		namespace string
	}
	var checkpoints []*Checkpoint
	byPlace := map[place]*Checkpoint{}
	add := func(store checkedStore, served typeresolver.Type, key types.NamespacedName) {
		if store.state().needsNoCheck(after) {
			return
		}
		at := place{store, key.Namespace}
		if byPlace[at] == nil {
			byPlace[at] = &Checkpoint{Type: served, Namespace: at.namespace, Members: map[string]ObjectVersion{}, m: m, store: store, after: after}
			checkpoints = append(checkpoints, byPlace[at])
		}
		byPlace[at].Members[key.Name] = ObjectVersion{}
	}
	for _, key := range groups {
		g := m.groups[key]
		if g == nil {
			continue
		}
		for _, member := range g.spec.Members {
			if kind := m.kindOf(member); member.IsWatched() && kind.hasStatus {
				add(kind, kind.served, member.Key)
			}
		}
		for query := range g.queries {
			if kind := query.Kind; kind.Applied {
				served := typeresolver.Type{GroupKind: cmp.Or(query.Type, kind.GVK.GroupKind()), Version: kind.GVK.Version, Resource: kind.Resource}
				add(m.related[scopeOf(query)], served, types.NamespacedName{Namespace: query.Namespace, Name: query.Key})
			}
		}
	}
	return checkpoints
}

// Related returns the store that is checked, or nil if it is that of members.
func (c *Checkpoint) Related() *RelatedStore {
	store, _ := c.store.(*RelatedStore)
	return store
}

// Needed reports whether the checkpoint must still be reached.
func (c *Checkpoint) Needed() bool {
	c.m.mu.RLock()
	defer c.m.mu.RUnlock()
	return !c.store.state().needsNoCheck(c.after) && c.store.inUse()
}

// Live reports whether the store's watch is live.
func (c *Checkpoint) Live() bool {
	c.m.mu.RLock()
	defer c.m.mu.RUnlock()
	return c.store.state().health.Phase == reflector.Live
}

// Reached reports whether the watch has caught up with the list.
func (c *Checkpoint) Reached() bool {
	c.m.mu.RLock()
	defer c.m.mu.RUnlock()
	version := c.store.state().version
	if c.ListVersion != 0 && version >= c.ListVersion {
		return true
	}
	for name, listed := range c.Members {
		if !c.store.agreesWith(types.NamespacedName{Namespace: c.Namespace, Name: name}, listed) || version < listed.Version {
			return false
		}
	}
	return true
}
