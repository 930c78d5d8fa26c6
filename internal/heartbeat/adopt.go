package heartbeat

import (
	"slices"

	"k8s.io/apimachinery/pkg/types"

	"rollcall.dev/rollcall/internal/kube"
	kpt "rollcall.dev/rollcall/pkg/apis/kpt/v1alpha1"
)

// FieldManager is the name under which to write statuses, so that readers find the beat.
func (s *Sender) FieldManager() string {
	if namespace := s.namespace.Load(); namespace != nil {
		return managerPrefix + *namespace
	}
	return kube.FieldManager
}

// Adopter returns a function to pass each version of a group through, from one goroutine.
//
// Readers miss a beat outside SharedNamespace while a group names another Lease,
// and only a write that changes the status changes that name. So the function
// hides such a group's Reconciling condition, which is then written afresh. It
// adopts a group once, or shards that overlap would take it from each other for ever.
func (s *Sender) Adopter() func(*kpt.ResourceGroup) {
	// adopted is false while the write is awaited.
	adopted := map[types.UID]bool{}
	return func(group *kpt.ResourceGroup) {
		own := s.namespace.Load()
		if own == nil || *own == SharedNamespace {
			return
		}
		done, begun := adopted[group.UID]
		switch named := lastWriteOf(group).beatsIn; {
		case named == *own && begun:
			adopted[group.UID] = true
		case named != *own && named != "" && !done && s.Shard.serves(group):
			adopted[group.UID] = false
			group.Status.Conditions = slices.DeleteFunc(group.Status.Conditions, func(c kpt.Condition) bool { return c.Type == kpt.ConditionReconciling })
		}
	}
}
