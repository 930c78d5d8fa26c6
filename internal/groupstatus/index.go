package groupstatus

import (
	"slices"

	kpt "rollcall.dev/rollcall/pkg/apis/kpt/v1alpha1"
)

// Index holds the groups that were asked for.
type Index map[kpt.GroupRef]Lookup

// Lookup is the answer about one group. With neither field set, the group does not exist.
type Lookup struct {
	Group *Group
	// Denied says why the group may not be read.
	Denied error
}

// Below returns every group that subgroups lead to from the roots, indexed or
// not. A root is among them only if it is a subgroup too.
func (x Index) Below(roots ...kpt.GroupRef) []kpt.GroupRef {
	var below []kpt.GroupRef
	seen := map[kpt.GroupRef]bool{}
	for queue := slices.Clone(roots); len(queue) > 0; queue = queue[1:] {
		group := x[queue[0]].Group
		if group == nil {
			continue
		}
		for _, edge := range group.edges {
			if !seen[edge.to] {
				seen[edge.to] = true
				below, queue = append(below, edge.to), append(queue, edge.to)
			}
		}
	}
	return below
}

// mayBeOnCycle is false only if the specs rule a cycle through the group out.
func (x Index) mayBeOnCycle(group kpt.GroupRef) bool {
	return slices.ContainsFunc(x.Below(group), func(ref kpt.GroupRef) bool {
		lookup, asked := x[ref]
		return ref == group || !asked || lookup.Denied != nil
	})
}
