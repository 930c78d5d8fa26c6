package resourcemap

import (
	"time"

	"k8s.io/apimachinery/pkg/types"

	"rollcall.dev/rollcall/internal/kube/reflector"
	"rollcall.dev/rollcall/internal/typeresolver"
)

// Checkpoint is a group's members of one kind and namespace, and what a fresh
// list said of them. Watches of different kinds are not ordered, so a group's
// new revision can arrive before the members that it changed. A watch that has
// reached the checkpoint has delivered those changes.
type Checkpoint struct {
	Type      typeresolver.Type
	Namespace string
	// Members holds the zero Stamp for a member that the list did not have.
	Members map[string]Stamp
	// ListVersion is the version of the list.
	ListVersion reflector.Version

	kind *Kind
	// after is the moment whose changes must have been seen.
	after time.Time
}

// Stamp says how new an object is.
type Stamp struct {
	Exists     bool
	Generation int64
	Version    reflector.Version
}

// Checkpoints returns what must be listed to be sure of having seen the changes
// made to a group's members before a moment. It skips kinds without a status,
// kinds listed since that moment, and kinds whose members are Unknown anyway.
func (m *Map) Checkpoints(key types.NamespacedName, after time.Time) []*Checkpoint {
	m.mu.RLock()
	defer m.mu.RUnlock()
	g := m.groups[key]
	if g == nil {
		return nil
	}
	type place struct {
		kind      *Kind
		namespace string
	}
	var checkpoints []*Checkpoint
	byPlace := map[place]*Checkpoint{}
	for _, member := range g.spec.Members {
		kind := m.kinds[member.Kind.GroupKind]
		if !member.IsWatched() || !kind.hasStatus || kind.needsNoCheck(after) {
			continue
		}
		at := place{kind, member.Key.Namespace}
		if byPlace[at] == nil {
			byPlace[at] = &Checkpoint{Type: kind.served, Namespace: at.namespace, Members: map[string]Stamp{}, kind: kind, after: after}
			checkpoints = append(checkpoints, byPlace[at])
		}
		byPlace[at].Members[member.Key.Name] = Stamp{}
	}
	return checkpoints
}

func (k *Kind) needsNoCheck(after time.Time) bool {
	return k.listedAt.After(after) || k.health.Phase == reflector.Failing
}

// Moot reports whether the checkpoint no longer needs to be reached.
func (c *Checkpoint) Moot() bool {
	c.kind.m.mu.RLock()
	defer c.kind.m.mu.RUnlock()
	return c.kind.needsNoCheck(c.after) || len(c.kind.groups) == 0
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
