package groupstatus

import (
	"cmp"
	"fmt"
	"slices"

	kpt "rollcall.dev/rollcall/pkg/apis/kpt/v1alpha1"
)

const reasonSubgroupChanged = "SubgroupChanged"

// Tree returns the tree below a group. A parent's status lags behind its
// subgroups, so it counts only where the indexed subgroups agree with it.
func (x Index) Tree(root kpt.GroupRef) *Node {
	return x.AmendedTree(root, func(*Node) {})
}

// AmendedTree lets amend overrule each group before its parents are decided.
func (x Index) AmendedTree(root kpt.GroupRef, amend func(*Node)) *Node {
	return builder{index: x, amend: amend, built: map[kpt.GroupRef]*Node{}}.node(root)
}

type builder struct {
	index Index
	amend func(*Node)
	// built holds nil for a group that is being built, which shows a cycle.
	built map[kpt.GroupRef]*Node
}

func (b builder) node(ref kpt.GroupRef) *Node {
	group := b.index[ref].Group
	if denied := b.index[ref].Denied; denied != nil {
		return &Node{Namespace: ref.Namespace, Name: ref.Name, State: Unknown, Reason: ReasonSourceUnreadable, Message: denied.Error()}
	}
	if group == nil {
		return &Node{Namespace: ref.Namespace, Name: ref.Name, State: NotFound, Reason: string(NotFound), Message: "no such group"}
	}
	node := describe(group)
	b.built[ref] = nil
	for _, edge := range group.edges {
		subgroup := b.subgroup(edge)
		subgroup.failedBefore = edge.entry.failedBefore
		if subgroup.State == Failed && edge.entry.Reason == ReasonRedeploying {
			subgroup.Overrule(NotReady, ReasonRedeploying, edge.entry.Message)
		}
		node.Subgroups = append(node.Subgroups, subgroup)
	}
	SortWorstFirst(node.Subgroups)
	if group.Reading.decidedByEntries {
		b.checkAgainstSubgroups(node)
	}
	b.amend(node)
	b.built[ref] = node
	return node
}

func (b builder) subgroup(edge edge) *Node {
	lookup, asked := b.index[edge.to]
	first, visited := b.built[edge.to]
	switch {
	case lookup.Group != nil && Ignored(lookup.Group.ResourceGroup):
		return fromParentEntry(edge)
	case first != nil:
		repeat := first.WithoutContents()
		repeat.Repeated = true
		return repeat
	case visited || !asked || lookup.Denied != nil:
		node := fromParentEntry(edge)
		node.Repeated = visited
		if lookup.Denied != nil {
			node.denied, node.Message = true, "only its parent's entry is known: "+lookup.Denied.Error()
			b.amend(node)
		}
		return node
	default:
		return b.node(edge.to)
	}
}

func fromParentEntry(edge edge) *Node {
	entry := edge.entry
	node := &Node{Namespace: edge.to.Namespace, Name: edge.to.Name, Reason: entry.Reason, Message: entry.Message, Since: entry.Since, Warnings: entry.Warning}
	switch entry.Problem {
	case "":
		node.State = Ready
	case kpt.InProgress:
		node.State = NotReady
	default:
		node.State = State(entry.Problem)
	}
	return node
}

func describe(group *Group) *Node {
	reading := group.Reading
	node := &Node{
		Namespace: group.Namespace, Name: group.Name, Reason: reading.Reason, Message: reading.Message,
		Revision: cmp.Or(group.Revision(), group.SourceHash()), Members: group.members, Group: group, Warnings: reading.Warnings,
		About: aboutOf(group.ResourceGroup),
	}
	node.State, node.Since, node.Total = reading.State, reading.Since, len(group.members)+len(group.edges)
	if summary := reading.Summary; summary != nil {
		node.Current, node.Total, node.Counted = summary.Current, summary.Total, true
	}
	if source := reading.Source; source != nil {
		node.Versions = source.release().Versions
		node.Source = &Member{ObjectRef: source.ObjectRef, Status: source.Status, Reason: source.Reason, Message: source.Message, failing: source.Failing}
		if source.Status != kpt.Current {
			node.Source.Problem = source.Status
		}
	}
	return node
}

// checkAgainstSubgroups corrects a state that the subgroups no longer agree with.
func (b builder) checkAgainstSubgroups(node *Node) {
	group := node.Group
	worst := &Node{State: Ready}
	if i := slices.IndexFunc(node.Subgroups, func(n *Node) bool { return n.State != Ready && !n.entryOmitted(group) }); i >= 0 {
		worst = node.Subgroups[i]
	}
	stalled := kpt.FindCondition(group.Status.Conditions, kpt.ConditionStalled)
	notLive := slices.IndexFunc(node.Subgroups, (*Node).isNotLive)
	switch state := group.Reading.State; {
	case state == Failed && stalled != nil && stalled.Reason == kpt.ReasonSubgroupCycle && b.index.mayBeOnCycle(group.Ref()):
		node.Overrule(Failed, stalled.Reason, "its subgroups form a cycle: "+stalled.Message)
	case state == Failed && (worst.State == Failed || node.hasOwnFailure(stalled)):
		node.State = Failed
	case notLive >= 0 && worst.State != Failed:
		node.Overrule(Unknown, ReasonNotLive, fmt.Sprintf("the status of the subgroup %s is not live", node.Subgroups[notLive].Path()))
	case state != NotReady && worst.atOtherRevision:
		node.Overrule(NotReady, reasonOtherRevision, fmt.Sprintf("the subgroup %s is not known to be at this revision", worst.Path()))
	case state == Failed:
		node.Overrule(NotReady, reasonSubgroupChanged, "the subgroup that had failed has moved on")
	case worst.State == Failed && !group.Reading.Applying:
		node.Overrule(Failed, string(Failed), fmt.Sprintf("the subgroup %s has failed", worst.Path()))
	case state == NotReady:
		node.State = NotReady
	case worst.State != Ready:
		node.Overrule(NotReady, reasonSubgroupChanged, fmt.Sprintf("the subgroup %s is no longer ready", worst.Path()))
	default:
		node.State = Ready
	}
}

// entryOmitted reports whether the node is an unread subgroup whose entry a
// Ready parent omitted to fit the size limit.
func (n *Node) entryOmitted(parent *Group) bool {
	return n.Group == nil && n.State == Unknown && parent.Reading.State == Ready
}

// hasOwnFailure reports whether a stalled group has a failure besides those of
// its subgroups. A member that is a subgroup's source counts as that subgroup.
func (n *Node) hasOwnFailure(stalled *kpt.Condition) bool {
	failed := slices.DeleteFunc(slices.Clone(n.Members), func(m Member) bool { return m.Problem != kpt.Failed })
	if len(failed) > 0 {
		return slices.ContainsFunc(failed, func(m Member) bool { return !n.isSubgroupSource(m) })
	}
	onCycle := stalled != nil && stalled.Reason == kpt.ReasonSubgroupCycle
	return !onCycle && !slices.ContainsFunc(n.Group.edges, func(e edge) bool { return e.entry.Problem == kpt.Failed })
}

func (n *Node) isSubgroupSource(m Member) bool {
	return slices.ContainsFunc(n.Subgroups, func(s *Node) bool { return s.Source != nil && s.Source.ObjectRef == m.ObjectRef })
}

// FailureIsCertain reports whether a Failed node's failure is surely of its newest
// revision. A source turns Current without a new generation, so for a moment the
// status below it can still show a failure of the revision before.
func (n *Node) FailureIsCertain() bool {
	// A RootSync's verdict is part of the status, so the two never disagree.
	if n.Source != nil && !n.Group.Reading.Source.IsSync() {
		return n.Source.Status == kpt.Failed
	}
	failed := slices.DeleteFunc(slices.Clone(n.Subgroups), func(s *Node) bool { return s.State != Failed })
	return len(failed) == 0 || slices.ContainsFunc(failed, (*Node).FailureIsCertain)
}
