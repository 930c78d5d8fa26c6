package resourcegroup

import (
	"slices"

	"k8s.io/apimachinery/pkg/types"

	"rollcall.dev/rollcall/internal/aggregate"
	"rollcall.dev/rollcall/internal/groupstatus"
	"rollcall.dev/rollcall/internal/resourcemap"
	"rollcall.dev/rollcall/internal/scope"
	kpt "rollcall.dev/rollcall/pkg/apis/kpt/v1alpha1"
	"rollcall.dev/rollcall/pkg/health"
)

// gather reports false while there is no complete view of this generation.
func (p *pass) gather() (view resourcemap.View, cycle []types.NamespacedName, known bool) {
	view, tracked := p.Map.View(p.key, p.now)
	if p.memory.changedAt.IsZero() {
		p.memory.changedAt = view.ChangedAt
	}
	if tracked {
		cycle, known = p.complete(&view)
	}
	return view, cycle, known
}

// complete adds the subgroups to a view from the map.
func (p *pass) complete(view *resourcemap.View) (cycle []types.NamespacedName, known bool) {
	if view.Spec.UID != p.object.UID || view.Spec.Generation != p.object.Generation {
		return nil, false
	}
	if len(view.Spec.Subgroups) > 0 || slices.ContainsFunc(view.Spec.Members, scope.Member.IsSubgroup) {
		cycle = p.gatherSubgroups(view)
	}
	p.deferToMirrors(view)
	return cycle, !view.Syncing
}

// gatherSubgroups fills in the items that are groups. It finds cycles in the
// store, not in an index, so that the answer is right from the first pass.
func (p *pass) gatherSubgroups(view *resourcemap.View) (cycle []types.NamespacedName) {
	locator := scope.NewLocator(p.Policy, p.Types.Snapshot())
	topology := aggregate.Explore(p.key, func(key types.NamespacedName) []types.NamespacedName {
		group := p.Groups.Get(key)
		if group == nil || group.Object.DeletionTimestamp != nil {
			return nil
		}
		return locator.Subgroups(key.Namespace, group.Links)
	})
	state := p.Groups.Health()
	readable := view.RestOn(state)
	fill := func(members []scope.Member, observed []aggregate.Observed) {
		for i, member := range members {
			if !member.IsSubgroup() {
				continue
			}
			if observed[i] = resourcemap.Unseen(state); readable {
				observed[i] = p.observeSubgroup(member.Key, topology)
			}
			observed[i].ID = member.ID()
		}
	}
	fill(view.Spec.Members, view.Members)
	fill(view.Spec.Subgroups, view.Subgroups)
	return topology.Cycle
}

func (p *pass) observeSubgroup(key types.NamespacedName, topology aggregate.Topology) aggregate.Observed {
	subgroup := p.Groups.Get(key)
	if subgroup == nil {
		return resourcemap.ObjectNotFound
	}
	observed := topology.Observe(key, subgroup.State)
	// Being deleted, and being ignored, come first for a group as for any object.
	if verdict := health.JudgeMetadata(subgroup.Object); verdict.Status != kpt.Current || groupstatus.Ignored(subgroup.Object) {
		observed = aggregate.Observed{Status: verdict.Status, Reason: verdict.Reason, Message: verdict.Message}
	}
	observed.Exists, observed.Marks = true, aggregate.MarksOf(subgroup.Object.Annotations)
	return observed
}
