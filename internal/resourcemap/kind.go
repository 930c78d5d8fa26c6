package resourcemap

import (
	"k8s.io/apimachinery/pkg/api/validate/content"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/types"

	"rollcall.dev/rollcall/internal/kube/reflector"
	"rollcall.dev/rollcall/internal/related"
	"rollcall.dev/rollcall/internal/scope"
	"rollcall.dev/rollcall/internal/typeresolver"
)

// Kind holds the observations of one kind, as the store of its reflector. When
// no group lists the kind, the map drops it. Listing the kind again makes a new
// Kind, so that no observation outlives its watch.
type Kind struct {
	m     *Map
	scope kindScope

	served    typeresolver.Type
	hasStatus bool
	objects   map[types.NamespacedName]Observation
	// counts has the number of objects in each namespace, without those that are kept as removed.
	counts map[string]int
	progress
	// listVersion is that of the last list. The watch has seen all that came after.
	listVersion reflector.Version
	deletions   deletions

	listeners listeners
	// groups counts each group's members of this kind.
	groups map[*group]int
}

// kindScope is what one watch of members covers.
type kindScope struct {
	schema.GroupKind
	namespace string
}

func (m *Map) scopeOfKind(member scope.Member) kindScope {
	switch namespace := member.Key.Namespace; {
	case !m.policy.ByNamespace:
		return kindScope{member.Kind.GroupKind, m.policy.Namespace}
	case len(content.IsPathSegmentName(namespace)) > 0:
		// It would lead to another URL. Like it, this is the name of no namespace.
		return kindScope{member.Kind.GroupKind, "-"}
	default:
		return kindScope{member.Kind.GroupKind, namespace}
	}
}

// kindOf needs the lock.
func (m *Map) kindOf(member scope.Member) *Kind { return m.kinds[m.scopeOfKind(member)] }

// Namespace is where the kind is to be watched, or empty for everywhere.
func (k *Kind) Namespace() string { return k.scope.namespace }

func newKind(m *Map, covered kindScope) *Kind {
	return &Kind{m: m, scope: covered, hasStatus: !related.MetadataOnly(covered.GroupKind), listeners: newListeners(), groups: map[*group]int{}}
}

func (k *Kind) addListener(key types.NamespacedName, g *group) {
	k.listeners.add(key, g)
	k.groups[g]++
}

func (k *Kind) removeListener(key types.NamespacedName, g *group) {
	if last := k.listeners.remove(key, g); last && k.objects[key].removed() {
		delete(k.objects, key)
	}
	if k.groups[g]--; k.groups[g] == 0 {
		delete(k.groups, g)
	}
}

// Replace implements reflector.Store.
func (k *Kind) Replace(objects map[types.NamespacedName]Observation, listing reflector.Listing) {
	counts := map[string]int{}
	for key := range objects {
		counts[key.Namespace]++
	}
	k.m.change(func() []*group {
		for key, old := range k.objects {
			if _, back := objects[key]; !back && old.removed() {
				objects[key] = old
			}
		}
		k.objects, k.listedAt, k.version = objects, listing.StartedAt, listing.Version
		k.listVersion, k.counts = listing.Version, counts
		k.deletions.forgetAfter(listing.Version)
		return keysOf(k.groups)
	})
}

// Put implements reflector.Store.
func (k *Kind) Put(key types.NamespacedName, observation Observation, version reflector.Version) {
	k.m.change(func() []*group {
		old, existed := k.objects[key]
		k.objects[key], k.version = observation, version
		if !existed || old.removed() {
			k.counts[key.Namespace]++
		}
		if existed && old.sameStatus(observation) {
			return nil
		}
		return k.listeners.of(key)
	})
}

// Delete implements reflector.Store.
func (k *Kind) Delete(key types.NamespacedName, last Observation, version reflector.Version) {
	k.m.change(func() []*group {
		k.version = version
		delete(k.objects, key)
		if k.counts[key.Namespace]--; k.counts[key.Namespace] <= 0 {
			delete(k.counts, key.Namespace)
		}
		k.deletions.add(key, version)
		listeners := k.listeners.of(key)
		if finding := last.finding(); (finding.Completed || finding.FailureOutlasts) && len(listeners) > 0 {
			last.detail = &detail{Finding: finding, removedAt: k.m.clock.Now()}
			k.objects[key] = last
		}
		return listeners
	})
}

// SetHealth implements reflector.Store.
func (k *Kind) SetHealth(state reflector.Health) {
	k.m.change(func() []*group {
		k.health = state
		if state.Phase == reflector.Interrupted {
			return nil // It changes no status.
		}
		return keysOf(k.groups)
	})
}
