package resourcemap

import (
	"slices"
	"time"

	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/types"

	"rollcall.dev/rollcall/internal/cause"
	"rollcall.dev/rollcall/internal/kube/reflector"
)

// sideWatch is the state of a watch on objects that refine members' verdicts.
type sideWatch struct {
	m      *Map
	health reflector.Health
	users  groupSet
	// idleSince is when the last user left.
	idleSince time.Time
}

// SetHealth implements reflector.Store.
func (w *sideWatch) SetHealth(health reflector.Health) {
	w.update(func() { w.health = health })
}

func (w *sideWatch) update(change func()) {
	w.m.change(func() []*group {
		change()
		return keysOf(w.users)
	})
}

func (m *Map) setUses(g *group, uses []*sideWatch, now time.Time) {
	for _, w := range g.uses {
		delete(w.users, g)
		w.idleSince = now
	}
	for _, w := range uses {
		w.users[g] = struct{}{}
	}
	g.uses = uses
}

// StorageClasses knows which classes wait for a first consumer. It is the
// store of their reflector.
type StorageClasses struct {
	sideWatch
	waits map[types.NamespacedName]bool
}

// Replace implements reflector.Store.
func (c *StorageClasses) Replace(waits map[types.NamespacedName]bool, _ reflector.Listing) {
	c.update(func() { c.waits = waits })
}

// Put implements reflector.Store.
func (c *StorageClasses) Put(key types.NamespacedName, waits bool, _ reflector.Version) {
	c.update(func() { c.waits[key] = waits })
}

// Delete implements reflector.Store.
func (c *StorageClasses) Delete(key types.NamespacedName, _ bool, _ reflector.Version) {
	c.update(func() { delete(c.waits, key) })
}

// Pods holds the pods of one namespace, as the store of their reflector.
type Pods struct {
	sideWatch
	namespace string
	byName    map[string]cause.Pod
	byOwner   map[cause.Owner][]string
}

// Replace implements reflector.Store.
func (p *Pods) Replace(pods map[types.NamespacedName]cause.Pod, _ reflector.Listing) {
	p.update(func() {
		p.byName, p.byOwner = make(map[string]cause.Pod, len(pods)), map[cause.Owner][]string{}
		for key, pod := range pods {
			p.add(key.Name, pod)
		}
	})
}

// Put implements reflector.Store.
func (p *Pods) Put(key types.NamespacedName, pod cause.Pod, _ reflector.Version) {
	p.m.change(func() []*group {
		old, existed := p.byName[key.Name]
		if existed && old.Equal(pod) {
			return nil
		}
		p.remove(key.Name)
		p.add(key.Name, pod)
		return append(p.listenersOf(old), p.listenersOf(pod)...)
	})
}

// Delete implements reflector.Store.
func (p *Pods) Delete(key types.NamespacedName, _ cause.Pod, _ reflector.Version) {
	p.m.change(func() []*group {
		listeners := p.listenersOf(p.byName[key.Name])
		p.remove(key.Name)
		return listeners
	})
}

func (p *Pods) add(name string, pod cause.Pod) {
	for _, owner := range pod.Owners() {
		p.byName[name] = pod
		p.byOwner[owner] = append(p.byOwner[owner], name)
	}
}

func (p *Pods) remove(name string) {
	for _, owner := range p.byName[name].Owners() {
		names := slices.DeleteFunc(p.byOwner[owner], func(other string) bool { return other == name })
		if p.byOwner[owner] = names; len(names) == 0 {
			delete(p.byOwner, owner)
		}
	}
	delete(p.byName, name)
}

func (p *Pods) ownedBy(owner cause.Owner) []cause.Pod {
	pods := make([]cause.Pod, len(p.byOwner[owner]))
	for i, name := range p.byOwner[owner] {
		pods[i] = p.byName[name]
	}
	return pods
}

// listenersOf returns the groups that list a workload whose cause the pod may be.
func (p *Pods) listenersOf(pod cause.Pod) []*group {
	var groups []*group
	for _, owner := range pod.Owners() {
		key := types.NamespacedName{Namespace: p.namespace, Name: owner.Name}
		for _, apiGroup := range []string{"apps", "batch"} {
			kind := p.m.kinds[schema.GroupKind{Group: apiGroup, Kind: owner.Kind}]
			if kind != nil && kind.objects[key].finding().Subject != nil {
				groups = append(groups, kind.listeners[key]...)
			}
		}
	}
	return groups
}
