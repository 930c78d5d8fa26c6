package resourcemap

import (
	"rollcall.dev/rollcall/internal/groupstatus"
	"rollcall.dev/rollcall/internal/kube/reflector"
	"rollcall.dev/rollcall/internal/related"
	kpt "rollcall.dev/rollcall/pkg/apis/kpt/v1alpha1"
)

// findSync returns the verdict on a group's RootSync or RepoSync. It is nil
// without the object, its CRD, or the right of Rollcall or of the group to see it.
func (v *viewer) findSync(group *kpt.ResourceGroup) *related.Sync {
	ref, named := groupstatus.SyncOf(group)
	if !named || !v.m.policy.MaySee(v.namespace, ref.Namespace) {
		return nil
	}
	objects, state := v.ask(related.SyncQuery(ref))
	switch {
	case state.Missing && !state.Readable(), state.Reason == reflector.ReasonForbidden:
		return nil
	case !v.DependOn(state):
		return &related.Sync{Revision: groupstatus.SyncRevision(group.Status), Status: kpt.Unknown, Reason: groupstatus.ReasonSourceUnreadable, Message: state.Message}
	case len(objects) == 0:
		return nil
	default:
		return objects[0].(*related.Sync)
	}
}
