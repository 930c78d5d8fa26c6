package resourcegroup

import (
	"time"

	"k8s.io/apimachinery/pkg/types"

	"rollcall.dev/rollcall/internal/aggregate"
	"rollcall.dev/rollcall/internal/groupstatus"
	"rollcall.dev/rollcall/internal/resourcemap"
	"rollcall.dev/rollcall/internal/scope"
	kpt "rollcall.dev/rollcall/pkg/apis/kpt/v1alpha1"
)

// subgroupRecheck is how often a parent looks again at a subgroup in doubt.
// One that proves Ready is not written, so nothing would touch the parent.
const subgroupRecheck = 250 * time.Millisecond

// doubtsSubgroups reports whether a view counts on a group below that could not
// turn Ready now: its status is from before a restart or a change, or rests on
// a watch that is not live.
func (p *pass) doubtsSubgroups(view resourcemap.View) bool {
	checked := map[types.NamespacedName]bool{}
	for queue := readySubgroups(view); len(queue) > 0; queue = queue[1:] {
		if key := queue[0]; !checked[key] {
			checked[key] = true
			below, ready := p.recheck(key)
			if !ready {
				return true
			}
			queue = append(queue, below...)
		}
	}
	return false
}

// recheck has to take another shard's group at its word.
func (p *pass) recheck(key types.NamespacedName) (below []types.NamespacedName, ready bool) {
	group := p.Groups.Get(key)
	switch {
	case group == nil:
		return nil, false
	case groupstatus.Ignored(group.Object):
		return nil, true
	case !group.Tracked():
		return nil, group.State == groupstatus.Ready
	}
	view, tracked := p.Map.Peek(key, p.now)
	if !tracked {
		return nil, false
	}
	subgroup := pass{reconciler: p.reconciler, key: key, group: group, object: group.Object, now: p.now}
	cycle, known := subgroup.complete(&view)
	if !known || view.Interrupted {
		return nil, false
	}
	fresh := aggregate.Compute(aggregate.Input{Group: group.Object, Members: view.Members, Subgroups: view.Subgroups, Cycle: cycle, Now: p.now})
	return readySubgroups(view), isTrue(fresh.Status.Conditions, kpt.ConditionReady)
}

func readySubgroups(view resourcemap.View) (keys []types.NamespacedName) {
	collect := func(members []scope.Member, observed []aggregate.Observed) {
		for i, member := range members {
			if member.IsSubgroup() && observed[i].Status == kpt.Current {
				keys = append(keys, member.Key)
			}
		}
	}
	collect(view.Spec.Members, view.Members)
	collect(view.Spec.Subgroups, view.Subgroups)
	return keys
}
