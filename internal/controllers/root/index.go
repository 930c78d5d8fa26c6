package root

import (
	"maps"
	"slices"

	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/types"

	"rollcall.dev/rollcall/internal/aggregate"
	"rollcall.dev/rollcall/internal/groupstatus"
	"rollcall.dev/rollcall/internal/groupstore"
	"rollcall.dev/rollcall/internal/resourcemap"
	"rollcall.dev/rollcall/internal/scope"
	"rollcall.dev/rollcall/internal/typeresolver"
	kpt "rollcall.dev/rollcall/pkg/apis/kpt/v1alpha1"
)

// indexed is what a group's index was built from.
type indexed struct {
	uid        types.UID
	generation int64
	tracked    bool
	kinds      map[schema.GroupKind]*typeresolver.Resolution
}

// adopt indexes again the groups that list a kind whose answer changed.
func (r *reconciler) adopt(snapshot *typeresolver.Snapshot) {
	r.snapshot, r.locator = snapshot, scope.NewLocator(r.Policy, snapshot)
	for key, built := range r.indexed {
		for typed, old := range built.kinds {
			if *r.locator.Resolve(typed) != *old {
				r.remember(key, nil)
				r.waiting[key] = true
				break
			}
		}
	}
	for _, key := range slices.Collect(maps.Keys(r.waiting)) {
		r.index(key)
	}
}

func (r *reconciler) index(key types.NamespacedName) {
	delete(r.waiting, key)
	group, built := r.Groups.Get(key), r.indexed[key]
	switch {
	case group == nil:
		r.remember(key, nil)
		r.untrack(key)
		r.link(key, nil)
	case r.snapshot == nil:
		r.waiting[key] = true
		return
	case built == nil || built.uid != group.Object.UID || built.generation != group.Object.Generation || built.tracked != group.Tracked():
		r.build(key, group)
	}
	r.send(key)
	r.send(r.family.parentsOf(key)...)
}

func (r *reconciler) build(key types.NamespacedName, group *groupstore.Group) {
	object := group.Object
	built := &indexed{uid: object.UID, generation: object.Generation, tracked: group.Tracked(), kinds: r.kindsOf(group)}
	r.link(key, r.locator.Subgroups(key.Namespace, group.Links))
	switch {
	case !built.tracked:
		r.untrack(key)
	case !r.snapshot.AnswersFor(group.SpecSeenAt) && anyUnserved(built.kinds):
		// The CRD may have come with the group. Only a later discovery can say that it is absent.
		r.remember(key, nil)
		r.waiting[key] = true
		r.Types.Refresh()
		return
	default:
		r.Metrics.TrackGroup(key)
		r.Map.Track(key, r.resolve(group))
	}
	r.remember(key, built)
}

// remember stores what a group's index was built from, or with nil forgets it.
func (r *reconciler) remember(key types.NamespacedName, built *indexed) {
	old := r.indexed[key]
	if delete(r.indexed, key); built != nil {
		r.indexed[key] = built
		r.countHidden(built, 1)
	}
	if old != nil {
		r.countHidden(old, -1)
	}
}

// countHidden reports the API groups whose failed discovery hides members.
// Those get no watch, which would otherwise report the failure.
func (r *reconciler) countHidden(built *indexed, delta int) {
	for _, kind := range built.kinds {
		if !kind.InFailedGroup {
			continue
		}
		reason := kind.Reason
		if r.hidden[kind.Group] += delta; r.hidden[kind.Group] == 0 {
			delete(r.hidden, kind.Group)
			reason = ""
		}
		r.Metrics.SetKindFailing(schema.GroupKind{Group: kind.Group, Kind: "*"}, reason)
	}
}

func (r *reconciler) kindsOf(group *groupstore.Group) map[schema.GroupKind]*typeresolver.Resolution {
	refs := group.Links
	if group.Tracked() {
		refs = slices.Concat(refs, group.Object.Spec.Resources)
	}
	kinds := map[schema.GroupKind]*typeresolver.Resolution{}
	for _, ref := range refs {
		typed := schema.GroupKind{Group: ref.Group, Kind: ref.Kind}
		kinds[typed] = r.locator.Resolve(typed)
	}
	return kinds
}

func anyUnserved(kinds map[schema.GroupKind]*typeresolver.Resolution) bool {
	for _, kind := range kinds {
		if kind.Status == kpt.NotFound {
			return true
		}
	}
	return false
}

func (r *reconciler) resolve(group *groupstore.Group) *resourcemap.Spec {
	object := group.Object
	spec := &resourcemap.Spec{
		UID: object.UID, Generation: object.Generation, SeenAt: group.SpecSeenAt,
		Members: make([]scope.Member, len(object.Spec.Resources)),
	}
	for i, ref := range object.Spec.Resources {
		spec.Members[i] = r.locator.Locate(object.Namespace, ref)
	}
	for _, ref := range object.Spec.Subgroups {
		spec.Subgroups = append(spec.Subgroups, r.locator.Locate(object.Namespace, groupstatus.SubgroupID(ref)))
	}
	return spec
}

func (r *reconciler) untrack(key types.NamespacedName) {
	r.Map.Untrack(key)
	r.Metrics.DeleteGroup(key)
}

// link tells every ancestor of new edges: they can make or break a cycle for
// any of them, and change its depth.
func (r *reconciler) link(key types.NamespacedName, subgroups []types.NamespacedName) {
	if r.family.setChildren(key, subgroups) {
		r.send(slices.Collect(maps.Keys(aggregate.Reachable(key, r.family.parentsOf)))...)
	}
}
