// Package tree turns groups into trees of what is wrong, and those into text.
// It does no I/O, and takes the time as a value.
package tree

import (
	"cmp"
	"slices"
	"strings"
	"time"

	"rollcall.dev/rollcall/internal/groupstatus"
	kpt "rollcall.dev/rollcall/pkg/apis/kpt/v1alpha1"
)

// Group is a ResourceGroup with all that follows from it alone, worked out
// once. It is immutable.
type Group struct {
	*kpt.ResourceGroup
	Reading groupstatus.Reading
	// Entries has one entry for each member and subgroup of the spec.
	Entries []groupstatus.Entry

	members []Member
	edges   []edge
}

// edge leads to a subgroup, with what the parent's status says of it.
type edge struct {
	to    kpt.GroupRef
	entry Member
}

// Member is one object of a group. Its JSON form is part of the plugin's output.
type Member struct {
	kpt.ObjectRef
	Status     kpt.Status    `json:"status"`
	Reason     string        `json:"reason,omitempty"`
	Message    string        `json:"message,omitempty"`
	Since      time.Time     `json:"since,omitzero"`
	SourceHash string        `json:"sourceHash,omitempty"`
	Strategy   kpt.Strategy  `json:"strategy,omitempty"`
	Actuation  kpt.Actuation `json:"actuation,omitempty"`

	// problem is the status by which it holds its group back, or empty.
	problem kpt.Status
	// unreported means that the group's status says nothing usable about it.
	unreported bool
}

// NewGroup reads a group, which must not change afterwards.
func NewGroup(object *kpt.ResourceGroup) *Group {
	group := &Group{ResourceGroup: object, Reading: groupstatus.Read(object)}
	group.Entries = slices.Collect(groupstatus.Entries(object))
	group.members = make([]Member, 0, len(group.Entries))
	listed := make(map[kpt.ObjectRef]bool, len(group.Entries))
	for _, entry := range group.Entries {
		id := entry.ObjectRef
		subgroup, isSubgroup := subgroupOf(object.Namespace, entry.ResourceStatus)
		if isSubgroup {
			id = groupstatus.SubgroupID(subgroup)
		}
		switch {
		case listed[id]:
		case isSubgroup:
			group.edges = append(group.edges, edge{to: subgroup, entry: group.memberOf(entry)})
		default:
			group.members = append(group.members, group.memberOf(entry))
		}
		listed[id] = true
	}
	slices.SortStableFunc(group.members, func(a, b Member) int { return cmp.Compare(b.urgency(), a.urgency()) })
	return group
}

// Ref returns the group's identity.
func (g *Group) Ref() kpt.GroupRef {
	return kpt.GroupRef{Namespace: g.Namespace, Name: g.Name}
}

// Revision returns the descriptor's revision, if there is one.
func (g *Group) Revision() string {
	if g.Spec.Descriptor == nil {
		return ""
	}
	return strings.TrimSpace(g.Spec.Descriptor.Revision)
}

func (g *Group) memberOf(entry groupstatus.Entry) Member {
	if !g.Reading.UpToDate {
		return Member{ObjectRef: entry.ObjectRef, Status: kpt.Unknown, Reason: g.Reading.Reason, problem: kpt.Unknown, unreported: true}
	}
	why := groupstatus.Explain(entry.ResourceStatus)
	if why.Reason == "" {
		why = otherCondition(entry.ResourceStatus)
	}
	return Member{
		ObjectRef: entry.ObjectRef, Status: entry.Status,
		Reason: why.Reason, Message: why.Message, Since: why.LastTransitionTime.UTC(),
		SourceHash: entry.SourceHash, Strategy: entry.Strategy, Actuation: entry.Actuation,
		problem: groupstatus.ProblemOf(entry.ResourceStatus), unreported: entry.Missing,
	}
}

// otherCondition finds what is left to say without a Healthy condition: one
// that Config Sync's controller copied from the object, or a clash of owners.
func otherCondition(entry kpt.ResourceStatus) kpt.Condition {
	for _, condition := range entry.Conditions {
		if condition.Type != kpt.ConditionOwnershipOverlap && condition.Message != "" {
			return condition
		}
	}
	if overlap := kpt.FindCondition(entry.Conditions, kpt.ConditionOwnershipOverlap); overlap != nil && overlap.Status == kpt.ConditionTrue {
		return *overlap
	}
	return kpt.Condition{}
}

func (m Member) urgency() int {
	switch {
	case m.problem == "":
		return 0
	case m.unreported:
		return 1
	case m.Actuation == kpt.ActuationFailed:
		return 1 + groupstatus.Severity(kpt.Failed)
	default:
		return 1 + groupstatus.Severity(m.problem)
	}
}

// subgroupOf returns the group that an entry names, unless it is being pruned.
func subgroupOf(parentNamespace string, entry kpt.ResourceStatus) (kpt.GroupRef, bool) {
	ref := kpt.GroupRef{Namespace: cmp.Or(strings.TrimSpace(entry.Namespace), parentNamespace), Name: strings.TrimSpace(entry.Name)}
	return ref, groupstatus.IsSubgroup(entry.ObjectRef) && entry.Strategy != kpt.StrategyDelete && ref.Name != ""
}
