package resourcemap

import (
	"maps"
	"time"

	"rollcall.dev/rollcall/internal/typeresolver"
)

// RelatedLinger is how long related objects stay watched after their last use,
// so that a flapping workload does not list its pods each time.
const RelatedLinger = 10 * time.Second

// Wanted is the set of stores that need a reflector.
type Wanted struct {
	Kinds   map[*Kind]typeresolver.Type
	Related map[*RelatedStore]RelatedScope
}

// Wanted returns the stores that the map holds now.
func (m *Map) Wanted() Wanted {
	m.mu.RLock()
	defer m.mu.RUnlock()
	wanted := Wanted{Kinds: make(map[*Kind]typeresolver.Type, len(m.kinds)), Related: make(map[*RelatedStore]RelatedScope, len(m.related))}
	for _, kind := range m.kinds {
		wanted.Kinds[kind] = kind.served
	}
	for scope, store := range m.related {
		wanted.Related[store] = scope
	}
	return wanted
}

// DropIdle drops the related stores that have had no subscriber for RelatedLinger.
func (m *Map) DropIdle() {
	m.mu.Lock()
	defer m.mu.Unlock()
	maps.DeleteFunc(m.related, func(_ RelatedScope, store *RelatedStore) bool {
		return len(store.subscribers) == 0 && m.clock.Since(store.idleSince) >= RelatedLinger
	})
}
