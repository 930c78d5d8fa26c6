package groupstatus

import (
	"slices"

	kpt "rollcall.dev/rollcall/pkg/apis/kpt/v1alpha1"
)

// IsApplied reports whether the node's entries are about its newest revision,
// and the awaited one if any: its status is up to date, and its source or
// syncer has nothing left to apply.
func (n *Node) IsApplied() bool {
	if n.Group == nil || n.atOtherRevision {
		return false
	}
	reading := n.Group.Reading
	return reading.UpToDate && !reading.Applying && reading.Source.isApplied()
}

// SourceAndMembers returns all of the group that can need a person.
func (n *Node) SourceAndMembers() []Member {
	if n.Source == nil || !n.Source.failing {
		return n.Members
	}
	return append([]Member{*n.Source}, n.Members...)
}

// IsOfRevision reports whether what one of SourceAndMembers says is about the
// group's newest revision, and the awaited one if any.
func (n *Node) IsOfRevision(m Member) bool {
	return n.IsApplied() || (m.failing || m.reached || n.isHook(m)) && !n.atOtherRevision
}

// IsMakingProgress reports whether the group, apart from its subgroups, has
// something that is or may be on its way. What is missing, has failed or needs
// a person is not.
func (n *Node) IsMakingProgress() bool {
	switch {
	case n.Repeated, n.State == Ready, n.State == NotFound:
		return false
	case n.isAwaitingHealth():
		return slices.ContainsFunc(n.Members, Member.isOnItsWayInApply)
	case !n.IsApplied():
		return n.atOtherRevision || n.State != Failed && !n.hookNeedsPerson() && (n.Source == nil || !n.Source.NeedsPerson())
	default:
		return n.hasUnreportedProblem() || slices.ContainsFunc(n.Members, func(m Member) bool {
			onItsWay := m.Problem == kpt.InProgress || m.Problem == kpt.Terminating || m.Problem == kpt.Unknown
			return onItsWay && !m.Unreported && !m.NeedsPerson() && !n.isSubgroupSource(m)
		})
	}
}

// hasUnreportedProblem tells entries that are lacking from healthy ones that were omitted for size.
func (n *Node) hasUnreportedProblem() bool {
	reported, unreported := 0, false
	for _, entry := range n.Group.Entries {
		if unreported = unreported || entry.Missing; !entry.Missing && !wanted(entry.ResourceStatus) {
			reported++
		}
	}
	return unreported && n.Total-n.Current > reported
}
