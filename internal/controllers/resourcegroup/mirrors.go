package resourcegroup

import (
	"slices"

	"rollcall.dev/rollcall/internal/groupstatus"
	"rollcall.dev/rollcall/internal/resourcemap"
	kpt "rollcall.dev/rollcall/pkg/apis/kpt/v1alpha1"
	"rollcall.dev/rollcall/pkg/health"
)

// useMirrorVerdicts gives a member the mirror's verdict if it is the source of
// this mirrored group or of one of its subgroups. Seen alone, such an object is
// InProgress during each routine reconcile; the mirror knows what came before.
// A new spec is no routine reconcile, and the mirror may not have seen it either.
func (p *pass) useMirrorVerdicts(object *kpt.ResourceGroup, view *resourcemap.View) {
	own := groupstatus.SourceOf(object)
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
		if source != nil && seen.Reason != health.ReasonLatestGenerationNotObserved && (seen.Status == kpt.InProgress || seen.Status == source.Status) {
			seen.Status, seen.Reason, seen.Message = source.Status, source.Reason, source.Message
		}
	}
}
