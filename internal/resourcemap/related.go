package resourcemap

import (
	"maps"
	"reflect"
	"slices"
	"time"

	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/types"

	"rollcall.dev/rollcall/internal/kube/reflector"
	"rollcall.dev/rollcall/internal/related"
)

// RelatedScope is what one watch of related objects covers.
type RelatedScope struct {
	Kind *related.Kind
	// Type is set for a Kind that names none.
	Type schema.GroupKind
	// Namespace is empty for a cluster-scoped kind.
	Namespace string
	// Name is set for a Kind that is watched by name.
	Name string
}

func scopeOf(query related.Query) RelatedScope {
	scope := RelatedScope{Kind: query.Kind, Type: query.Type, Namespace: query.Namespace}
	if query.Kind.ByName {
		scope.Name = query.Key
	}
	return scope
}

// Undecodable stands for a related object that cannot be read. Only the queries that find it go unanswered.
type Undecodable struct {
	FoundBy []string
	Message string
}

// Keys implements related.Object.
func (u *Undecodable) Keys() []string { return u.FoundBy }

// RelatedStore holds the related objects of one scope, as the store of their reflector.
type RelatedStore struct {
	m *Map

	progress
	byName map[string]related.Object
	// byKey holds the objects of each query key, by name.
	byKey map[string]map[string]related.Object
	// changes counts the updates, so that Subscribe can tell that a view is behind.
	changes uint64

	// subscribers holds the groups that asked for each key.
	subscribers map[string]map[*group]struct{}
	// idleSince is when a subscriber last left.
	idleSince time.Time
}

// Replace implements reflector.Store.
func (s *RelatedStore) Replace(objects map[types.NamespacedName]related.Object, listing reflector.Listing) {
	s.m.change(func() []*group {
		s.byName, s.byKey = make(map[string]related.Object, len(objects)), map[string]map[string]related.Object{}
		for key, object := range objects {
			s.add(key.Name, object)
		}
		s.listedAt, s.version = listing.StartedAt, listing.Version
		s.changes++
		return s.allSubscribers()
	})
}

// Put implements reflector.Store. A nil object is one that is not kept.
func (s *RelatedStore) Put(key types.NamespacedName, object related.Object, version reflector.Version) {
	s.m.change(func() []*group {
		s.version = version
		old := s.byName[key.Name]
		if reflect.DeepEqual(old, object) {
			return nil
		}
		s.remove(key.Name)
		s.add(key.Name, object)
		s.changes++
		return append(s.subscribersOf(old, object), s.subscribersOf(object, old)...)
	})
}

// Delete implements reflector.Store.
func (s *RelatedStore) Delete(key types.NamespacedName, _ related.Object, version reflector.Version) {
	s.Put(key, nil, version)
}

// SetHealth implements reflector.Store.
func (s *RelatedStore) SetHealth(health reflector.Health) {
	s.m.change(func() []*group {
		s.health = health
		s.changes++
		return s.allSubscribers()
	})
}

func (s *RelatedStore) add(name string, object related.Object) {
	if object == nil {
		return
	}
	s.byName[name] = object
	for _, key := range object.Keys() {
		addTo(s.byKey, key, name, object)
	}
}

func (s *RelatedStore) remove(name string) {
	if object := s.byName[name]; object != nil {
		for _, key := range object.Keys() {
			removeFrom(s.byKey, key, name)
		}
		delete(s.byName, name)
	}
}

// subscribersOf returns the groups to which an object differs from another version of it, which may be nil.
func (s *RelatedStore) subscribersOf(object, other related.Object) (groups []*group) {
	if object == nil {
		return nil
	}
	partial, isPartial := object.(related.Partial)
	for _, key := range object.Keys() {
		if subscribers := s.subscribers[key]; len(subscribers) > 0 && (!isPartial || !partial.SameUnder(key, other)) {
			groups = slices.AppendSeq(groups, maps.Keys(subscribers))
		}
	}
	return groups
}

func (s *RelatedStore) allSubscribers() []*group {
	all := map[*group]struct{}{}
	for _, groups := range s.subscribers {
		maps.Copy(all, groups)
	}
	return keysOf(all)
}

func addTo[K comparable, V any](index map[string]map[K]V, key string, entry K, value V) {
	if index[key] == nil {
		index[key] = map[K]V{}
	}
	index[key][entry] = value
}

func removeFrom[K comparable, V any](index map[string]map[K]V, key string, entry K) {
	if delete(index[key], entry); len(index[key]) == 0 {
		delete(index, key)
	}
}

// relatedVersion identifies what a query was answered from. It is zero for a scope without a store.
type relatedVersion struct {
	store    *RelatedStore
	changes  uint64
	listedAt time.Time
	behindAt time.Time
}

// findRelated answers as Syncing for a scope that nobody has subscribed to yet.
func (m *Map) findRelated(query related.Query) ([]related.Object, reflector.Health, relatedVersion) {
	m.mu.RLock()
	defer m.mu.RUnlock()
	store := m.related[scopeOf(query)]
	if store == nil {
		return nil, reflector.Health{Phase: reflector.Syncing}, relatedVersion{}
	}
	found := store.byKey[query.Key]
	objects := slices.AppendSeq(make([]related.Object, 0, len(found)), maps.Values(found))
	version := relatedVersion{store, store.changes, store.listedAt, store.behindAt}
	for _, object := range objects {
		if odd, is := object.(*Undecodable); is && store.health.Readable() {
			return nil, reflector.Health{Phase: reflector.Failing, Reason: reflector.ReasonUndecodable, Message: odd.Message}, version
		}
	}
	return objects, store.health, version
}

// Subscribe records that a group's status is computed from a view. The related
// objects that the view asked for get watched, in place of those that the one
// before asked for, and a change to them touches the group.
func (m *Map) Subscribe(key types.NamespacedName, view View) {
	m.change(func() []*group {
		g := m.groups[key]
		if g == nil {
			return nil
		}
		if g.changedAt.Equal(view.ChangedAt) {
			g.changedAt = time.Time{}
		}
		// A verdict that lacks its cause only for now must not replace one that has it.
		if !view.Syncing && !view.CausesSyncing {
			g.verdicts = view.verdicts
		}
		if !view.Syncing {
			g.warnings = view.warnings
		}
		if missedChange := m.setQueries(g, view.queries); missedChange {
			return []*group{g}
		}
		return nil
	})
}

// setQueries reports whether the answer to a new query may have changed before the group subscribed to it.
func (m *Map) setQueries(g *group, queries map[related.Query]relatedVersion) (missedChange bool) {
	for query, seen := range queries {
		if _, subscribed := g.queries[query]; !subscribed {
			store := m.relatedStore(scopeOf(query))
			addTo(store.subscribers, query.Key, g, struct{}{})
			missedChange = missedChange || store.changes != seen.changes || seen.store != nil && seen.store != store
		}
	}
	for query := range g.queries {
		if _, kept := queries[query]; !kept {
			store := m.related[scopeOf(query)]
			removeFrom(store.subscribers, query.Key, g)
			store.idleSince = m.clock.Now()
		}
	}
	g.queries = queries
	return missedChange
}

func (m *Map) relatedStore(scope RelatedScope) *RelatedStore {
	if m.related[scope] == nil {
		m.related[scope] = &RelatedStore{m: m, subscribers: map[string]map[*group]struct{}{}}
		m.wantedChanged()
	}
	return m.related[scope]
}
