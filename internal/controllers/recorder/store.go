package recorder

import (
	"k8s.io/apimachinery/pkg/types"

	"rollcall.dev/rollcall/internal/history"
	"rollcall.dev/rollcall/internal/kube/reflector"
	rollcall "rollcall.dev/rollcall/pkg/apis/rollcall/v1alpha1"
)

// stored is what is kept of a history, for when its group comes to be served.
type stored struct {
	groupUID types.UID
	record   history.Record
}

func storedOf(object *rollcall.ResourceGroupHistory) stored {
	return stored{groupUID: object.GroupUID, record: history.RecordOf(object)}
}

// store is the recorder's side of one watch of histories.
type store struct {
	*Recorder
	health reflector.Health
}

// Items implements controllers.Store. The recorder has the items, so it returns none.
func (s *store) Items() (map[types.NamespacedName]stored, reflector.Health) {
	s.mu.Lock()
	defer s.mu.Unlock()
	return map[types.NamespacedName]stored{}, s.health
}

// Replace implements reflector.Store. The first list starts the recording.
func (s *store) Replace(items map[types.NamespacedName]stored, _ reflector.Listing) {
	s.mu.Lock()
	before := s.mode
	if s.mode, s.stored = recording, items; before == off {
		s.groups = map[types.NamespacedName]*group{}
	}
	s.mu.Unlock()
	if before == recording {
		return
	}
	for _, key := range s.Groups.Keys() {
		s.groupChanged(key)
		s.tracking.Enqueue(key)
	}
	if before == off {
		s.Resync()
	}
}

// Put implements reflector.Store.
func (s *store) Put(key types.NamespacedName, item stored, _ reflector.Version) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if g := s.groups[key]; g != nil && g.uid == item.groupUID && g.written.Sequence == item.record.Sequence {
		item.record = g.written // It is our own write, which need not be in memory twice.
	}
	if s.stored != nil {
		s.stored[key] = item
	}
}

// Delete implements reflector.Store.
func (s *store) Delete(key types.NamespacedName, _ stored, _ reflector.Version) {
	s.mu.Lock()
	defer s.mu.Unlock()
	delete(s.stored, key)
}

// SetHealth implements reflector.Store.
func (s *store) SetHealth(health reflector.Health) {
	s.mu.Lock()
	s.health = health
	s.mu.Unlock()
	if health.Missing {
		s.Types.Refresh()
	}
	s.watching.Enqueue(theCRD)
}
