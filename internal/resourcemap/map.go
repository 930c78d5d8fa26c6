// Package resourcemap holds what has been observed of members and their related
// objects, the health of each watch, and which groups need what. It does no I/O.
package resourcemap

import (
	"maps"
	"slices"
	"sync"
	"time"

	"k8s.io/apimachinery/pkg/types"
	"k8s.io/utils/clock"

	"rollcall.dev/rollcall/internal/related"
	"rollcall.dev/rollcall/internal/scope"
	kpt "rollcall.dev/rollcall/pkg/apis/kpt/v1alpha1"
)

// Spec is one generation of a group, resolved. It is immutable.
type Spec struct {
	UID        types.UID
	Generation int64
	// SeenAt is when this generation was first seen.
	SeenAt time.Time
	// Members and Subgroups follow the order of the group's spec.
	Members, Subgroups []scope.Member
}

// group is a tracked group.
type group struct {
	key  types.NamespacedName
	spec *Spec
	// queries are those of the view that it last subscribed to.
	queries map[related.Query]relatedVersion
	// verdicts are the refined ones of that view. The map is replaced, never changed.
	verdicts map[kpt.ObjectRef]related.Previous
	// warnings are those of that view.
	warnings warnings
	// changedAt is when the oldest change since that view was observed.
	changedAt time.Time
}

// Map is safe for concurrent use.
type Map struct {
	policy        scope.Policy
	stuckAfter    time.Duration
	clock         clock.PassiveClock
	touched       func([]types.NamespacedName)
	wantedChanged func()
	watchLag      time.Duration

	mu      sync.RWMutex
	groups  map[types.NamespacedName]*group
	kinds   map[kindScope]*Kind
	related map[RelatedScope]*RelatedStore
}

// New returns an empty map. A stuckAfter of 0 means the default.
func New(policy scope.Policy, stuckAfter time.Duration, clock clock.PassiveClock) *Map {
	return &Map{
		policy: policy, stuckAfter: stuckAfter, clock: clock, watchLag: watchLag,
		touched: func([]types.NamespacedName) {}, wantedChanged: func() {},
		groups: map[types.NamespacedName]*group{}, kinds: map[kindScope]*Kind{}, related: map[RelatedScope]*RelatedStore{},
	}
}

// OnTouched sets the function that gets the groups that a change may affect.
// Call it before the map is used. No lock is held during the call.
func (m *Map) OnTouched(touched func([]types.NamespacedName)) { m.touched = touched }

// OnWantedChanged sets the function to call when Wanted would answer
// differently. Call it before the map is used. The function must not block.
func (m *Map) OnWantedChanged(changed func()) { m.wantedChanged = changed }

// ListedOnce says that no watch follows a list, so none can be behind another. Call it before the map is used.
func (m *Map) ListedOnce() { m.watchLag = 0 }

// Track indexes a group's members, in place of any earlier spec.
func (m *Map) Track(key types.NamespacedName, spec *Spec) {
	m.mu.Lock()
	defer m.mu.Unlock()
	g := m.groups[key]
	if g == nil {
		g = &group{key: key, spec: &Spec{}}
		m.groups[key] = g
	}
	m.reindex(g, spec)
}

// Untrack forgets a group, and the kinds that only it listed.
func (m *Map) Untrack(key types.NamespacedName) {
	m.mu.Lock()
	defer m.mu.Unlock()
	if g := m.groups[key]; g != nil {
		m.reindex(g, &Spec{})
		m.setQueries(g, nil)
		delete(m.groups, key)
	}
}

// reindex adds the new spec before it removes the old one, so that what both
// list is never without a listener.
func (m *Map) reindex(g *group, spec *Spec) {
	for _, member := range spec.Members {
		if member.IsWatched() {
			m.kindFor(member).addListener(member.Key, g)
		}
	}
	for _, member := range g.spec.Members {
		if !member.IsWatched() {
			continue
		}
		kind := m.kindOf(member)
		if kind.removeListener(member.Key, g); len(kind.groups) == 0 {
			delete(m.kinds, kind.scope)
			m.wantedChanged()
		}
	}
	g.spec = spec
}

func (m *Map) kindFor(member scope.Member) *Kind {
	kind := m.kindOf(member)
	if kind == nil {
		kind = newKind(m, m.scopeOfKind(member))
		m.kinds[kind.scope] = kind
	}
	if kind.served != member.Kind.Type {
		kind.served = member.Kind.Type
		m.wantedChanged()
	}
	return kind
}

// Touch reports a group as affected, for a cause that the map does not hold.
func (m *Map) Touch(key types.NamespacedName) { m.touched([]types.NamespacedName{key}) }

// change runs an update under the lock, then reports the groups that it returns.
func (m *Map) change(update func() []*group) {
	m.mu.Lock()
	groups := update()
	keys := make([]types.NamespacedName, len(groups))
	for i, g := range groups {
		keys[i] = g.key
		if g.changedAt.IsZero() {
			g.changedAt = m.clock.Now()
		}
	}
	m.mu.Unlock()
	if len(keys) > 0 {
		m.touched(keys)
	}
}

func keysOf[V any](groups map[*group]V) []*group {
	return slices.Collect(maps.Keys(groups))
}
