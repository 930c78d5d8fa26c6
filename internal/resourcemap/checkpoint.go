package resourcemap

import (
	"time"

	"k8s.io/apimachinery/pkg/types"

	"rollcall.dev/rollcall/internal/kube/reflector"
	"rollcall.dev/rollcall/internal/typeresolver"
)

// Checkpoint is some groups' members of one kind and namespace, and what a fresh
// list said of them. Watches of different kinds are not ordered, so a group's
// new revision can arrive before the members that it changed. A watch that has
// reached the checkpoint has delivered those changes.
type Checkpoint struct {
	Type      typeresolver.Type
	Namespace string
	// Members holds the zero ObjectVersion for a member that the list did not have.
	Members map[string]ObjectVersion
	// ListVersion is the version of the list.
	ListVersion reflector.Version

	kind *Kind
	// after is the moment whose changes must have been seen.
	after time.Time
}

// ObjectVersion says how new a listed object is.
type ObjectVersion struct {
	Exists     bool
	Generation int64
	Version    reflector.Version
}

// Checkpoints returns what must be listed to be sure of having seen the changes
// made to some groups' members before a moment. It skips kinds without a status,
// kinds listed since that moment, and kinds whose members are Unknown anyway.
func (m *Map) Checkpoints(groups []types.NamespacedName, after time.Time) []*Checkpoint {
	m.mu.RLock()
	defer m.mu.RUnlock()
	type place struct {
		kind      *Kind
		namespace string
	}
	var checkpoints []*Checkpoint
	byPlace := map[place]*Checkpoint{}
	for _, key := range groups {
		if m.groups[key] == nil {
			continue
		}
		for _, member := range m.groups[key].spec.Members {
			kind := m.kinds[member.Kind.GroupKind]
			if !member.IsWatched() || !kind.hasStatus || kind.needsNoCheck(after) {
				continue
			}
			at := place{kind, member.Key.Namespace}
			if byPlace[at] == nil {
				byPlace[at] = &Checkpoint{Type: kind.served, Namespace: at.namespace, Members: map[string]ObjectVersion{}, kind: kind, after: after}
				checkpoints = append(checkpoints, byPlace[at])
			}
			byPlace[at].Members[member.Key.Name] = ObjectVersion{}
		}
	}
	return checkpoints
}

func (k *Kind) needsNoCheck(after time.Time) bool {
	return k.listedAt.After(after) || k.health.Phase == reflector.Failing
}

// Needed reports whether the checkpoint must still be reached.
func (c *Checkpoint) Needed() bool {
	c.kind.m.mu.RLock()
	defer c.kind.m.mu.RUnlock()
	return !c.kind.needsNoCheck(c.after) && len(c.kind.groups) > 0
}

// Live reports whether the kind's watch is live.
func (c *Checkpoint) Live() bool {
	c.kind.m.mu.RLock()
	defer c.kind.m.mu.RUnlock()
	return c.kind.health.Phase == reflector.Live
}

// Reached reports whether the watch has caught up with the list.
func (c *Checkpoint) Reached() bool {
	c.kind.m.mu.RLock()
	defer c.kind.m.mu.RUnlock()
	if c.ListVersion != 0 && c.kind.version >= c.ListVersion {
		return true
	}
	for name, listed := range c.Members {
		seen, exists := c.kind.objects[types.NamespacedName{Namespace: c.Namespace, Name: name}]
		exists = exists && !seen.removed()
		if exists != listed.Exists || seen.generation < listed.Generation || c.kind.version < listed.Version {
			return false
		}
	}
	return true
}
