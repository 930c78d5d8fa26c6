package recorder

import (
	"k8s.io/apimachinery/pkg/api/equality"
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
	for _, key := range s.Groups.Keys() {
		s.groupChanged(key)
		s.tracking.Enqueue(key)
	}
	if before == off {
		s.Resync()
	}
}

// Put implements reflector.Store.
func (s *store) Put(key types.NamespacedName, item stored, _ reflector.Version) { s.keep(key, item) }

// keep has a group's tracker look at a history that is not our last write.
func (r *Recorder) keep(key types.NamespacedName, item stored) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if g := r.groups[key]; g != nil && g.uid == item.groupUID && equality.Semantic.DeepEqual(g.written, item.record) {
		item.record = g.written // It is our own write, which need not be in memory twice.
	} else if g != nil {
		r.tracking.Enqueue(key)
	}
	if r.stored != nil {
		r.stored[key] = item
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
