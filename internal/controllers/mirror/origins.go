package mirror

import (
	"strings"
	"sync"
	"time"

	"k8s.io/apimachinery/pkg/types"
)

// Origin is what is known of a group's source, and not stored in the group.
type Origin struct {
	// Repository is empty unless the source has one Git repository, which its group may see.
	Repository string
	// CreatedAt is that of the source's newest record, or zero.
	CreatedAt time.Time
	// Inherited is true if the source was there when its kind was first listed.
	Inherited bool
}

// Origins holds the Origin of each mirrored group. It is safe for concurrent use, and nil holds none.
type Origins struct {
	mu    sync.RWMutex
	byKey map[types.NamespacedName]Origin
	// listed has the sources whose records a plan has had.
	listed map[string]bool
}

// Of returns the zero value for a group that is not mirrored.
func (o *Origins) Of(key types.NamespacedName) Origin {
	if o == nil {
		return Origin{}
	}
	o.mu.RLock()
	defer o.mu.RUnlock()
	return o.byKey[key]
}

// update must come before the plan's writes.
func (o *Origins) update(p *plan) {
	if o == nil {
		return
	}
	o.mu.Lock()
	defer o.mu.Unlock()
	if o.byKey == nil {
		o.byKey, o.listed = map[types.NamespacedName]Origin{}, map[string]bool{}
	}
	for key := range o.byKey {
		if p.wanted[key] == nil {
			delete(o.byKey, key)
		}
	}
	for key, wanted := range p.wanted {
		origin := wanted.origin
		origin.Inherited = o.byKey[key].Inherited
		for _, view := range p.views {
			origin.Inherited = origin.Inherited || !o.listed[view.Name] && strings.HasPrefix(key.Name, view.Prefix())
		}
		o.byKey[key] = origin
	}
	for _, view := range p.views {
		o.listed[view.Name] = o.listed[view.Name] || view.records.health.Readable()
	}
}
