package groupstatus

import (
	"slices"

	kpt "rollcall.dev/rollcall/pkg/apis/kpt/v1alpha1"
)

// Config Sync leaves every entry Pending until its whole apply ends, which
// includes waiting for health. The hash tells which members it has reached.

// isOnlyPending reports whether an entry has no more to say than that the syncer has yet to act.
func isOnlyPending(reason string) bool {
	return reason == string(kpt.StrategyApply)+string(kpt.ActuationPending) || reason == string(kpt.StrategyDelete)+string(kpt.ActuationPending)
}

func isPendingApply(strategy kpt.Strategy, actuation kpt.Actuation) bool {
	return actuation == kpt.ActuationPending && strategy != kpt.StrategyDelete
}

// IsReady reports whether the member has no problem, or none but that the apply that has reached it goes on.
func (m Member) IsReady() bool {
	return m.Problem == "" || m.reached && isOnlyPending(m.Reason)
}

// markReached marks the members that a pending apply of a revision has reached,
// in a group that names no revision. It reports whether there is any.
func (n *Node) markReached(revision string) bool {
	isReached := func(m Member) bool {
		return isPendingApply(m.Strategy, m.Actuation) && sourceHashMatches(m.SourceHash, revision)
	}
	if !slices.ContainsFunc(n.Members, isReached) {
		return false
	}
	n.Members = slices.Clone(n.Members) // They are shared with the group, which is immutable.
	for i, member := range n.Members {
		n.Members[i].reached = isReached(member)
	}
	return true
}

// isAwaitingHealth reports whether a pending apply of the revision has reached a member.
func (n *Node) isAwaitingHealth() bool {
	return !n.atOtherRevision && slices.ContainsFunc(n.Members, func(m Member) bool { return m.reached })
}

// isOnItsWayInApply leaves out a member that the apply has not reached, which may be waiting for one in trouble.
func (m Member) isOnItsWayInApply() bool {
	return m.Status == kpt.Terminating || m.isUnready() && m.Status != kpt.Failed && !m.NeedsPerson()
}

// SameTroubles reports whether the same members have failed or need a person in two statuses, at the same hashes.
func SameTroubles(a, b kpt.ResourceGroupStatus) bool {
	type trouble struct {
		member kpt.ObjectRef
		hash   string
	}
	troubles := func(status kpt.ResourceGroupStatus) (found []trouble) {
		for _, entry := range status.ResourceStatuses {
			if reason := Explain(entry).Reason; entry.Status == kpt.Failed || slices.Contains(crashReasons, reason) || slices.Contains(blockedReasons, reason) {
				found = append(found, trouble{entry.ObjectRef, entry.SourceHash})
			}
		}
		return found
	}
	return slices.Equal(troubles(a), troubles(b))
}
