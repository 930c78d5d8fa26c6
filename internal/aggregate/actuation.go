package aggregate

import (
	"cmp"

	"rollcall.dev/rollcall/internal/groupstatus"
	kpt "rollcall.dev/rollcall/pkg/apis/kpt/v1alpha1"
)

// reconcileAfterSuccess maps an observed status to `reconcile` once the syncer
// has acted. Unknown is absent: it leaves the old value.
var reconcileAfterSuccess = map[kpt.Strategy]map[kpt.Status]kpt.Reconcile{
	kpt.StrategyApply: {
		kpt.Current:     kpt.ReconcileSucceeded,
		kpt.InProgress:  kpt.ReconcilePending,
		kpt.Failed:      kpt.ReconcileFailed,
		kpt.Terminating: kpt.ReconcileFailed,
		kpt.NotFound:    kpt.ReconcileFailed,
	},
	kpt.StrategyDelete: {
		kpt.NotFound:    kpt.ReconcileSucceeded,
		kpt.Terminating: kpt.ReconcilePending,
		kpt.Current:     kpt.ReconcileFailed,
		kpt.InProgress:  kpt.ReconcileFailed,
		kpt.Failed:      kpt.ReconcileFailed,
	},
}

func effectiveActuation(old kpt.ResourceStatus, seen Observed) kpt.Actuation {
	if seen.Marks.IgnoreMutation && old.Strategy == kpt.StrategyApply && old.Actuation == kpt.ActuationSkipped {
		return kpt.ActuationSucceeded
	}
	return old.Actuation
}

func deriveReconcile(old kpt.ResourceStatus, seen Observed) kpt.Reconcile {
	if !knownStrategy(old.Strategy) || !knownReconcile(old.Reconcile) {
		return old.Reconcile
	}
	switch effectiveActuation(old, seen) {
	case kpt.ActuationPending:
		return kpt.ReconcilePending
	case kpt.ActuationSkipped, kpt.ActuationFailed:
		return kpt.ReconcileSkipped
	case kpt.ActuationSucceeded:
		if derived, ok := reconcileAfterSuccess[old.Strategy][seen.Status]; ok {
			return derived
		}
	}
	return old.Reconcile
}

func knownStrategy(s kpt.Strategy) bool {
	return s == "" || s == kpt.StrategyApply || s == kpt.StrategyDelete
}

func knownReconcile(r kpt.Reconcile) bool {
	switch r {
	case "", kpt.ReconcilePending, kpt.ReconcileSucceeded, kpt.ReconcileSkipped, kpt.ReconcileTimeout, kpt.ReconcileFailed:
		return true
	}
	return false
}

// applyActuation returns what to report of a member, given how far the syncer got.
// Until it succeeds, the object's health says nothing about this revision.
func (b *entryBuilder) applyActuation(old kpt.ResourceStatus, seen Observed) Observed {
	if actuation := effectiveActuation(old, seen); actuation == "" || actuation == kpt.ActuationSucceeded {
		if old.Strategy == kpt.StrategyDelete && seen.Status == kpt.Current {
			seen.Reason, seen.Message = reasonStillExists, "the syncer pruned this object, but it still exists"
		}
		return seen
	}
	keepsStatus := seen.Marks.IgnoreMutation || seen.Status == kpt.Terminating || seen.Status == kpt.NotFound
	reason, message := groupstatus.ExplainActuation(old)
	switch {
	case keepsStatus && seen.Status != kpt.Current && seen.Status != kpt.NotFound:
	case b.showsPendingCause(old, seen):
		if seen.Marks.Token == "" {
			// Nothing tells whether the apply has reached it.
			seen.Message = reason + "; meanwhile: " + seen.Message
		}
	case b.sync != nil && old.Actuation == kpt.ActuationFailed:
		seen.Reason, seen.Message = reason, cmp.Or(b.sync.Errors[seen.ID], message)
	default:
		seen.Reason, seen.Message = reason, message
	}
	if !keepsStatus {
		seen.Status = kpt.Unknown
	}
	return seen
}

// showsPendingCause reports whether a Pending entry says why its member is not
// healthy: an apply includes a wait for health, which can take minutes. It does
// not if the member is known to be of another revision than the one being applied.
func (b *entryBuilder) showsPendingCause(old kpt.ResourceStatus, seen Observed) bool {
	if b.syncer == groupstatus.Kpt {
		// The cause would go, at the cost of a write, just as kpt stores its results. kpt does not retry.
		return false
	}
	unhealthy := seen.Status == kpt.InProgress || seen.Status == kpt.Failed
	outdated := b.sync != nil && seen.Marks.Token != "" && !groupstatus.IsTokenOf(seen.Marks.Token, b.sync.Revision)
	return old.Actuation == kpt.ActuationPending && old.Strategy != kpt.StrategyDelete && unhealthy && !outdated
}
