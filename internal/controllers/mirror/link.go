package mirror

import (
	"cmp"
	"slices"

	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/types"

	"rollcall.dev/rollcall/internal/aggregate"
	"rollcall.dev/rollcall/internal/groupstatus"
	kpt "rollcall.dev/rollcall/pkg/apis/kpt/v1alpha1"
)

// edge leads from a mirrored group to a group that would roll up into it.
type edge struct {
	to types.NamespacedName
	// member is set if the source lists that group itself.
	member *kpt.ObjectRef
	// reaches holds the nearest mirrored groups: the target itself, or those that
	// it leads to through groups that are not mirrored.
	reaches []types.NamespacedName
}

// link gives each wanted group its subgroups, and returns the groups with
// children first. It walks down from the groups that nobody lists and leaves
// out each edge that leads back up, so a tree loses nothing below its root.
func (p *plan) link() (order []types.NamespacedName) {
	keys := sortedKeys(p.wanted)
	edges, listed := make(map[types.NamespacedName][]edge, len(keys)), map[types.NamespacedName]bool{}
	for _, key := range keys {
		edges[key] = p.edgesOf(key)
		for _, e := range edges[key] {
			for _, child := range e.reaches {
				listed[child] = listed[child] || child != key
			}
		}
	}

	visited, onPath := map[types.NamespacedName]bool{}, map[types.NamespacedName]bool{}
	var visit func(types.NamespacedName)
	visit = func(key types.NamespacedName) {
		if visited[key] {
			return
		}
		visited[key], onPath[key] = true, true
		for _, e := range edges[key] {
			if slices.ContainsFunc(e.reaches, func(child types.NamespacedName) bool { return onPath[child] }) {
				p.wanted[key].dropEdge(e)
				continue
			}
			p.wanted[key].addEdge(e)
			for _, child := range e.reaches {
				visit(child)
			}
		}
		onPath[key], order = false, append(order, key)
	}
	roots := slices.DeleteFunc(slices.Clone(keys), func(key types.NamespacedName) bool { return listed[key] })
	for _, key := range slices.Concat(roots, keys) {
		visit(key)
	}
	p.matchHeads(order, edges)
	return order
}

func (c *content) addEdge(e edge) {
	if ref := (kpt.GroupRef{Namespace: e.to.Namespace, Name: e.to.Name}); e.member == nil && !slices.Contains(c.subgroups, ref) {
		c.subgroups = append(c.subgroups, ref)
	}
}

func (c *content) dropEdge(e edge) {
	if e.member != nil {
		c.members = slices.DeleteFunc(slices.Clone(c.members), func(ref kpt.ObjectRef) bool { return ref == *e.member })
	}
}

func (p *plan) edgesOf(key types.NamespacedName) (edges []edge) {
	members := p.wanted[key].members
	for i, member := range members {
		if member.Kind == kpt.Kind {
			if located := p.locator.Locate(key.Namespace, member); located.IsSubgroup() {
				edges = append(edges, edge{to: located.Key, member: &members[i], reaches: p.nearestMirrored(located.Key)})
			}
		} else if child, ok := p.groupFor(key.Namespace, member); ok {
			edges = append(edges, edge{to: child, reaches: []types.NamespacedName{child}})
		}
	}
	return edges
}

// groupFor finds the mirrored group that a member stands for. A parent gets no
// edge into a namespace that it may not see: the edge would show what exists
// there, and could displace a real one by closing a cycle.
func (p *plan) groupFor(parentNamespace string, member kpt.ObjectRef) (types.NamespacedName, bool) {
	kind := schema.GroupKind{Group: member.Group, Kind: member.Kind}
	object := types.NamespacedName{Namespace: cmp.Or(member.Namespace, parentNamespace), Name: member.Name}
	for _, view := range p.views {
		name, found := object, kind == view.Kind
		if view.Owners != nil && kind == view.Owners.Kind {
			owner, known := view.owners.items[object]
			name, found = owner.Key, known && !owner.Absent
		}
		if found {
			child := view.GroupKey(name)
			return child, p.wanted[child] != nil && p.sees(parentNamespace, object) && p.sees(parentNamespace, child)
		}
	}
	return types.NamespacedName{}, false
}

func (p *plan) sees(namespace string, key types.NamespacedName) bool {
	return p.locator.Locate(namespace, groupstatus.SubgroupID(kpt.GroupRef{Namespace: key.Namespace, Name: key.Name})).IsSubgroup()
}

func (p *plan) nearestMirrored(start types.NamespacedName) []types.NamespacedName {
	reached := aggregate.Reachable(start, func(key types.NamespacedName) []types.NamespacedName {
		if p.wanted[key] != nil || p.groups[key] == nil {
			return nil
		}
		return p.locator.Subgroups(key.Namespace, p.groups[key].Links)
	})
	reached[start] = true
	return slices.DeleteFunc(sortedKeys(reached), func(key types.NamespacedName) bool { return p.wanted[key] == nil })
}
