package resourcegroup

import (
	"time"

	"k8s.io/apimachinery/pkg/types"

	"rollcall.dev/rollcall/internal/aggregate"
	"rollcall.dev/rollcall/internal/groupstatus"
	"rollcall.dev/rollcall/internal/related"
	"rollcall.dev/rollcall/internal/resourcemap"
	"rollcall.dev/rollcall/internal/scope"
	kpt "rollcall.dev/rollcall/pkg/apis/kpt/v1alpha1"
)

// statusBasis describes the groups whose members a status speaks for: the group
// itself and, when it turns Ready or Stalled, every group below that makes it so.
type statusBasis struct {
	groups []types.NamespacedName
	// oldestList is the oldest of their views' OldestList.
	oldestList                            time.Time
	subgroupInterrupted, subgroupOutdated bool
}

// basisOf computes those subgroups afresh: their stored statuses may be from
// before a restart, an interruption or a change that has just arrived.
func (p *pass) basisOf(next computed) statusBasis {
	basis := statusBasis{groups: []types.NamespacedName{p.key}, oldestList: next.view.OldestList}
	var counted kpt.Status
	switch {
	case p.state == groupstatus.Ready || len(p.group.Links) == 0:
		return basis
	case isTrue(next.status, kpt.ConditionReady):
		counted = kpt.Current
	case isTrue(next.status, kpt.ConditionStalled) && p.state != groupstatus.Failed:
		counted = kpt.Failed
	default:
		return basis
	}

	visited := map[types.NamespacedName]bool{p.key: true}
	for queue := subgroupsWith(counted, next.view); len(queue) > 0 && !basis.subgroupOutdated; queue = queue[1:] {
		key := queue[0]
		group := p.Groups.Get(key)
		switch {
		case visited[key]:
		case group == nil:
			basis.subgroupOutdated = true
		case groupstatus.Ignored(group.Object):
		case !group.Tracked():
			// Another shard's group is taken at its word: its members are not watched here.
			basis.subgroupOutdated = group.State != stateOf[counted]
		default:
			view, state := p.recompute(key, group.Object)
			basis.groups = append(basis.groups, key)
			basis.oldestList = related.Earlier(basis.oldestList, view.OldestList)
			basis.subgroupInterrupted = basis.subgroupInterrupted || view.Interrupted
			if basis.subgroupOutdated = state != stateOf[counted]; !basis.subgroupOutdated {
				queue = append(queue, subgroupsWith(counted, view)...)
			}
		}
		visited[key] = true
	}
	return basis
}

// stateOf maps the status of a parent's entry to the state of the subgroup.
var stateOf = map[kpt.Status]groupstatus.State{kpt.Current: groupstatus.Ready, kpt.Failed: groupstatus.Failed}

// recompute returns how a subgroup would read if it were written now. That is
// Unknown if it cannot be computed; its own pass reports a panic.
func (p *pass) recompute(key types.NamespacedName, object *kpt.ResourceGroup) (view resourcemap.View, state groupstatus.State) {
	defer func() {
		if recover() != nil {
			state = groupstatus.Unknown
		}
	}()
	view, cycle, indexed := p.gather(key, object)
	if !indexed || view.Syncing {
		return view, groupstatus.Unknown
	}
	fresh := aggregate.Compute(aggregate.Input{Group: object, Members: view.Members, Subgroups: view.Subgroups, Cycle: cycle, Now: p.now})
	return view, stored{object: object}.withStatus(fresh.Status).state
}

func subgroupsWith(status kpt.Status, view resourcemap.View) (keys []types.NamespacedName) {
	collect := func(members []scope.Member, observed []aggregate.Observed) {
		for i, member := range members {
			if member.IsSubgroup() && observed[i].Status == status {
				keys = append(keys, member.Key)
			}
		}
	}
	collect(view.Spec.Members, view.Members)
	collect(view.Spec.Subgroups, view.Subgroups)
	return keys
}
