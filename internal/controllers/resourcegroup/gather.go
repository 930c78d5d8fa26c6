package resourcegroup

import (
	"slices"

	"k8s.io/apimachinery/pkg/types"

	"rollcall.dev/rollcall/internal/aggregate"
	"rollcall.dev/rollcall/internal/groupstatus"
	"rollcall.dev/rollcall/internal/kube/reflector"
	"rollcall.dev/rollcall/internal/resourcemap"
	"rollcall.dev/rollcall/internal/scope"
	kpt "rollcall.dev/rollcall/pkg/apis/kpt/v1alpha1"
	"rollcall.dev/rollcall/pkg/health"
)

// gather returns all that is known about a group's members and subgroups. It
// reports false while the map does not have this generation. It changes nothing.
func (p *pass) gather(key types.NamespacedName, object *kpt.ResourceGroup) (view resourcemap.View, cycle []types.NamespacedName, indexed bool) {
	p.subgroups = nil
	view, tracked := p.Map.View(key, object, p.now)
	if !tracked || view.Spec.UID != object.UID || view.Spec.Generation != object.Generation {
		return resourcemap.View{}, nil, false
	}
	if len(view.Spec.Subgroups) > 0 || slices.ContainsFunc(view.Spec.Members, scope.Member.IsSubgroup) {
		cycle = p.gatherSubgroups(key, &view)
	}
	p.useMirrorVerdicts(object, &view)
	return view, cycle, true
}

// gatherSubgroups fills in the items that are groups. It finds cycles in the
// store, not in an index, so that the answer is right from the first pass.
func (p *pass) gatherSubgroups(parent types.NamespacedName, view *resourcemap.View) (cycle []types.NamespacedName) {
	locator := scope.NewLocator(p.Policy, p.Types.Snapshot())
	topology := aggregate.Explore(parent, func(key types.NamespacedName) []types.NamespacedName {
		group := p.Groups.Get(key)
		if group == nil || group.Object.DeletionTimestamp != nil {
			return nil
		}
		return locator.Subgroups(key.Namespace, group.Links)
	})
	state := p.Groups.Health()
	readable := view.DependOn(state)
	fill := func(members []scope.Member, observed []aggregate.Observed) {
		for i, member := range members {
			if !member.IsSubgroup() {
				continue
			}
			if observed[i] = resourcemap.Unreadable(state); readable {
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
		p.sawSubgroup(key, "")
		if state, unread := p.unread(key); unread {
			return resourcemap.Unreadable(state)
		}
		return resourcemap.ObjectNotFound
	}
	p.sawSubgroup(key, subgroup.Object.ResourceVersion)
	observed := topology.Observe(key, subgroup.State)
	// An edge on a cycle is Unknown, and carries no warning either: it would never clear.
	if subgroup.HasWarnings && observed.Status != kpt.Unknown {
		observed.Warning = aggregate.SubgroupWarning
	}
	// Being deleted, and being ignored, come first for a group as for any object.
	if verdict := health.JudgeMetadata(subgroup.Object); verdict.Status != kpt.Current || groupstatus.Ignored(subgroup.Object) {
		observed = aggregate.Observed{Status: verdict.Status, Reason: verdict.Reason, Message: verdict.Message}
	}
	if subgroup.Undecodable != "" {
		observed = aggregate.Observed{Status: kpt.Unknown, Reason: reflector.ReasonUndecodable, Message: "the subgroup cannot be decoded; kubectl rollcall status says why"}
	}
	observed.Exists, observed.Marks = true, aggregate.MarksOf(subgroup.Object.Annotations)
	return observed
}
