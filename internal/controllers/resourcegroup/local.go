package resourcegroup

import (
	"k8s.io/apimachinery/pkg/types"

	"rollcall.dev/rollcall/internal/kube/reflector"
	"rollcall.dev/rollcall/internal/writepolicy"
	kpt "rollcall.dev/rollcall/pkg/apis/kpt/v1alpha1"
)

// Local is a Sink in the memory of the process that wants the statuses. It
// shares them with no syncer, and may be written to at any rate.
type Local interface {
	Sink
	// Settle is called after each pass that leaves a group as it should be. It must not block.
	Settle(Settled)
	// Unread says why it is not known whether a group exists, or reports false.
	Unread(types.NamespacedName) (reflector.Health, bool)
}

// Settled is a version of a group whose status needs no write.
type Settled struct {
	Object *kpt.ResourceGroup
	// LacksCauses is true while the objects that would explain the status are being listed.
	LacksCauses bool
	// Subgroups has the resource version at which each subgroup was seen.
	Subgroups map[types.NamespacedName]string
}

func (p *pass) settle(next computed) {
	if p.local != nil {
		p.local.Settle(Settled{Object: p.object, LacksCauses: next.view.CausesSyncing, Subgroups: next.subgroups})
	}
}

// settleIfLeftToSyncer covers the one hold that may never end. The group reads as Unknown meanwhile.
func (p *pass) settleIfLeftToSyncer(hold writepolicy.Reason) {
	if hold == writepolicy.WaitingForConfigSync {
		p.settle(computed{})
	}
}

func (p *pass) unread(key types.NamespacedName) (reflector.Health, bool) {
	if p.local == nil {
		return reflector.Health{}, false
	}
	return p.local.Unread(key)
}

// sawSubgroup notes a version for Settled.
func (p *pass) sawSubgroup(key types.NamespacedName, version string) {
	if p.local == nil {
		return
	}
	if p.subgroups == nil {
		p.subgroups = map[types.NamespacedName]string{}
	}
	p.subgroups[key] = version
}
