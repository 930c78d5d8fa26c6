package gate

import (
	"rollcall.dev/rollcall/internal/groupstatus"
	kpt "rollcall.dev/rollcall/pkg/apis/kpt/v1alpha1"
)

// install follows a Helm release that was seen pending at the awaited revision.
// Helm rolls a first install back by uninstalling it, and records no failure.
type install struct {
	pending bool
}

func (i *install) observe(group *groupstatus.Group, revision string) {
	if group == nil || group.Reading.Source == nil {
		return
	}
	if status := group.Reading.Source.Status; status != kpt.Terminating && status != kpt.Unknown {
		i.pending = group.IsPendingRelease() && (revision == "" || group.IsAt(revision))
	}
}

// failIfUninstalled overrules the node of a release that is gone before it was deployed.
func (i *install) failIfUninstalled(node *groupstatus.Node) bool {
	if !i.pending || node.State != groupstatus.NotFound {
		return false
	}
	node.Overrule(groupstatus.Failed, groupstatus.ReasonReleaseFailed, "the release was uninstalled before it was deployed")
	return true
}
