package mirror

import (
	"maps"
	"slices"

	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/sets"

	"rollcall.dev/rollcall/internal/groupstatus"
)

// matchHeads tells each source whether one below it follows its branch, for a gate
// that may not read the subgroups, and under which other name. order has children first.
func (p *plan) matchHeads(order []types.NamespacedName, edges map[types.NamespacedName][]edge) {
	// followed has the heads that each group, or one below it, follows automatically.
	followed := make(map[types.NamespacedName]sets.Set[groupstatus.Head], len(order))
	for _, key := range order {
		heads, source := sets.New[groupstatus.Head](), &p.wanted[key].source
		for _, e := range edges[key] {
			for _, child := range e.reaches {
				maps.Copy(heads, followed[child])
			}
		}
		if below := heads.UnsortedList(); len(below) > 0 {
			source.Heads = withAliases(source.Heads, p.storedHeads(key), below)
			source.Followed = slices.ContainsFunc(source.Heads, func(head groupstatus.Head) bool { return slices.ContainsFunc(below, head.Covers) })
		}
		if source.Automatic {
			heads.Insert(source.Heads...)
		}
		followed[key] = heads
	}
}

func (p *plan) storedHeads(key types.NamespacedName) []groupstatus.Head {
	if stored := p.stored(key); stored != nil {
		return lastKnown(stored).Heads
	}
	return nil
}

// withAliases keeps an alias once it is found: it matters just when the two are at different commits.
func withAliases(heads, stored, below []groupstatus.Head) []groupstatus.Head {
	heads = slices.Clone(heads)
	for i, head := range heads {
		var met []string
		for _, other := range below {
			if head.Meets(other) {
				met = append(met, other.Branch)
			}
		}
		known := slices.IndexFunc(stored, func(before groupstatus.Head) bool { return before.Branch == head.Branch })
		if known >= 0 && (len(met) == 0 || slices.Contains(met, stored[known].Alias)) {
			heads[i].Alias = stored[known].Alias
		} else if len(met) > 0 {
			heads[i].Alias = slices.Min(met)
		}
	}
	return heads
}
