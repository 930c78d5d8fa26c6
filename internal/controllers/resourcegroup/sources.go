package resourcegroup

import (
	"slices"

	"rollcall.dev/rollcall/internal/groupstatus"
	"rollcall.dev/rollcall/internal/resourcemap"
	kpt "rollcall.dev/rollcall/pkg/apis/kpt/v1alpha1"
)

// reasonNewSpec is the verdict on a spec that its controller has yet to see. That
// is no routine pass, and the mirror may not have seen the spec either.
const reasonNewSpec = "LatestGenerationNotObserved"

// deferToMirrors gives a member the mirror's verdict if it is the source of
// this mirrored group or of one of its subgroups. Seen alone, such an object is
// InProgress during each routine reconcile; the mirror knows what came before.
func (p *pass) deferToMirrors(view *resourcemap.View) {
	own := groupstatus.SourceOf(p.object)
	if own == nil {
		return
	}
	sources := map[kpt.ObjectRef]*groupstatus.Source{own.ObjectRef: own}
	for _, member := range slices.Concat(view.Spec.Subgroups, view.Spec.Members) {
		if !member.IsSubgroup() {
			continue
		}
		if subgroup := p.Groups.Get(member.Key); subgroup != nil {
			if source := groupstatus.SourceOf(subgroup.Object); source != nil && source.Namespace == member.Key.Namespace {
				sources[source.ObjectRef] = source
			}
		}
	}
	for i := range view.Members {
		seen := &view.Members[i]
		source := sources[seen.ID]
		if source != nil && seen.Reason != reasonNewSpec && (seen.Status == kpt.InProgress || seen.Status == source.Status) {
			seen.Status, seen.Reason, seen.Message = source.Status, source.Reason, source.Message
		}
	}
}
