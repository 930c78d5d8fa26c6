package groupstatus

import (
	"cmp"
	"slices"
	"strings"
	"time"

	kpt "rollcall.dev/rollcall/pkg/apis/kpt/v1alpha1"
)

// Group is a ResourceGroup with all that follows from it alone, worked out
// once. It is immutable.
type Group struct {
	*kpt.ResourceGroup
	Reading Reading
	// Entries has one entry for each member and subgroup of the spec.
	Entries []Entry

	members []Member
	edges   []edge
	// urgency is the highest of its members'.
	urgency          int
	heartbeatOverdue bool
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
	Warning    *Warning      `json:"warning,omitempty"`
	Details

	// Problem is the status by which it keeps its group from being Ready, or empty.
	Problem kpt.Status `json:"-"`
	// Unreported is true if the group's status has no entry for it, or is not up to date.
	Unreported bool `json:"-"`
	// StartedAt is the time of its ConditionStarted, on the API server's clock, or zero.
	StartedAt time.Time `json:"-"`

	failedBefore bool
	// reached is true if its entry is Pending, but it carries the revision already.
	reached bool
	// failing is true for a source that keeps retrying what has failed.
	failing bool
}

// NewGroup reads a group, which must not change afterwards.
func NewGroup(object *kpt.ResourceGroup) *Group { return newGroup(object, Read(object)) }

// Unreadable is NewGroup for an object that is only known in part. It and its members are Unknown.
func Unreadable(part *kpt.ResourceGroup, reason, message string) *Group {
	bare := *part
	bare.Status = kpt.ResourceGroupStatus{}
	return newGroup(&bare, Reading{State: Unknown, Reason: reason, Message: Message(message), unusableReason: reason})
}

func newGroup(object *kpt.ResourceGroup, reading Reading) *Group {
	group := &Group{ResourceGroup: object, Reading: reading}
	group.Entries = slices.Collect(Entries(object))
	group.members = make([]Member, 0, len(group.Entries))
	listed := make(map[kpt.ObjectRef]bool, len(group.Entries))
	for _, entry := range group.Entries {
		id := entry.ObjectRef
		subgroup, isSubgroup := subgroupOf(object.Namespace, entry.ResourceStatus)
		if isSubgroup {
			id = SubgroupID(subgroup)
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
	for _, member := range group.members {
		group.urgency = max(group.urgency, member.urgency())
	}
	slices.SortStableFunc(group.members, func(a, b Member) int { return cmp.Compare(b.prominence(), a.prominence()) })
	return group
}

// Ref returns the group's identity.
func (g *Group) Ref() kpt.GroupRef {
	return kpt.GroupRef{Namespace: g.Namespace, Name: g.Name}
}

func (g *Group) memberOf(entry Entry) Member {
	if !g.Reading.UpToDate {
		return Member{ObjectRef: entry.ObjectRef, Status: kpt.Unknown, Reason: g.Reading.unusableReason, Problem: kpt.Unknown, Unreported: true}
	}
	why := Explain(entry.ResourceStatus)
	if why.Reason == "" {
		why = otherCondition(entry.ResourceStatus)
	}
	before := kpt.FindCondition(entry.Conditions, ConditionFailedBefore)
	var startedAt time.Time
	if started := kpt.FindCondition(entry.Conditions, ConditionStarted); started != nil {
		startedAt = started.LastTransitionTime.Time
	}
	return Member{
		ObjectRef: entry.ObjectRef, Status: entry.Status,
		Reason: why.Reason, Message: why.Message, Since: why.LastTransitionTime.UTC(),
		SourceHash: entry.SourceHash, Strategy: entry.Strategy, Actuation: entry.Actuation, Warning: WarningOf(entry.ResourceStatus),
		Problem: ProblemOf(entry.ResourceStatus), Unreported: entry.Missing, StartedAt: startedAt,
		reached:      isPendingApply(entry.Strategy, entry.Actuation) && entry.SourceHash != "" && entry.SourceHash == SourceHash(g.Reading.syncRevision),
		failedBefore: before != nil && before.Status == kpt.ConditionTrue,
	}
}

// otherCondition finds what is left to say without a Healthy condition: one
// that Config Sync's controller copied from the object, or a clash of owners.
func otherCondition(entry kpt.ResourceStatus) kpt.Condition {
	for _, condition := range entry.Conditions {
		bookkeeping := condition.Type == ConditionFailedBefore || condition.Type == ConditionPodTemplate || condition.Type == ConditionStarted
		if !bookkeeping && condition.Type != kpt.ConditionOwnershipOverlap && condition.Message != "" {
			return condition
		}
	}
	if overlap := kpt.FindCondition(entry.Conditions, kpt.ConditionOwnershipOverlap); overlap != nil && overlap.Status == kpt.ConditionTrue {
		return *overlap
	}
	return kpt.Condition{}
}

// prominence orders a group's members, the one to show first highest. Any cause
// comes before a member that only waits for its apply.
func (m Member) prominence() int {
	if isOnlyPending(m.Reason) {
		return min(m.urgency(), 1)
	}
	return m.urgency()
}

// urgency is higher for a worse problem.
func (m Member) urgency() int {
	switch {
	case m.Problem == "":
		return 0
	case m.Unreported:
		return 1
	case m.Actuation == kpt.ActuationFailed:
		return 1 + Severity(kpt.Failed)
	default:
		return 1 + Severity(m.Problem)
	}
}

// subgroupOf returns the group that an entry names, unless it is being pruned.
func subgroupOf(parentNamespace string, entry kpt.ResourceStatus) (kpt.GroupRef, bool) {
	ref := kpt.GroupRef{Namespace: cmp.Or(strings.TrimSpace(entry.Namespace), parentNamespace), Name: strings.TrimSpace(entry.Name)}
	return ref, IsSubgroup(entry.ObjectRef) && entry.Strategy != kpt.StrategyDelete && ref.Name != ""
}
