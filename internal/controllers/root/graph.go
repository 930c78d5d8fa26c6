package root

import (
	"maps"
	"slices"

	"k8s.io/apimachinery/pkg/types"
)

// subgroupGraph indexes the edges between groups, in every shard, both ways.
type subgroupGraph struct {
	children map[types.NamespacedName][]types.NamespacedName
	parents  map[types.NamespacedName]map[types.NamespacedName]bool
}

func newSubgroupGraph() subgroupGraph {
	return subgroupGraph{
		children: map[types.NamespacedName][]types.NamespacedName{},
		parents:  map[types.NamespacedName]map[types.NamespacedName]bool{},
	}
}

func (g subgroupGraph) parentsOf(key types.NamespacedName) []types.NamespacedName {
	return slices.Collect(maps.Keys(g.parents[key]))
}

func (g subgroupGraph) setChildren(parent types.NamespacedName, children []types.NamespacedName) (changed bool) {
	if slices.Equal(g.children[parent], children) {
		return false
	}
	for _, child := range g.children[parent] {
		if delete(g.parents[child], parent); len(g.parents[child]) == 0 {
			delete(g.parents, child)
		}
	}
	delete(g.children, parent)
	for _, child := range children {
		if g.parents[child] == nil {
			g.parents[child] = map[types.NamespacedName]bool{}
		}
		g.parents[child][parent] = true
		g.children[parent] = children
	}
	return true
}
