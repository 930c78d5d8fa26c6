package history

import (
	"cmp"
	"slices"
	"strings"
	"time"

	"rollcall.dev/rollcall/internal/groupstatus"
	"rollcall.dev/rollcall/internal/reasons"
	kpt "rollcall.dev/rollcall/pkg/apis/kpt/v1alpha1"
	rollcall "rollcall.dev/rollcall/pkg/apis/rollcall/v1alpha1"
)

// class orders causes, the most telling highest.
type class int

const (
	// unknown says nothing about the object itself.
	unknown class = iota
	// applying is a deploy tool at work.
	applying
	// waiting is on its way, as in a scale-up.
	waiting
	missing
	// retrying is a source that tries again what has failed.
	retrying
	// sourceFailed comes after a member's trouble, which is often why a tool gave up.
	sourceFailed
	// troubled has failed, or needs a person.
	troubled
)

// cause is one thing that keeps a tree from being Ready.
type cause struct {
	rollcall.Cause
	class class
	// needsPerson tells a pod's trouble from a failure that may only report it, as a HelmRelease's does.
	needsPerson bool
	// mayPass is true for trouble that a pod also has on its way to another node.
	mayPass bool
	since   time.Time
	// ofRevision is true if it is known to be about the newest revision.
	ofRevision bool
}

func (c cause) rank() class {
	if c.needsPerson {
		return c.class + 1
	}
	return c.class
}

func byRank(a, b cause) int { return cmp.Compare(b.rank(), a.rank()) }

// betweenRollouts takes a volume that cannot be attached for a wait: a pod
// that moves reports that until its old node has let go of the volume.
func betweenRollouts(found []cause) []cause {
	found = slices.Clone(found)
	for i := range found {
		if found[i].mayPass {
			found[i].class, found[i].needsPerson = waiting, false
		}
	}
	slices.SortStableFunc(found, byRank)
	return found
}

// causesIn returns the causes in a tree, the most telling first.
func causesIn(tree *groupstatus.Node) (found []cause) {
	if tree.State == groupstatus.Ready {
		return nil
	}
	var visit func(node *groupstatus.Node)
	visit = func(node *groupstatus.Node) {
		switch {
		case node.Repeated || node.State == groupstatus.Ready:
		case node.Group == nil || node.Reason == groupstatus.ReasonRedeploying || node.Reason == kpt.ReasonSubgroupCycle:
			found = append(found, causeOfGroup(tree, node))
		default:
			found = append(found, ownCauses(tree, node)...)
			for _, subgroup := range node.Subgroups {
				visit(subgroup)
			}
		}
	}
	visit(tree)
	slices.SortStableFunc(found, byRank)
	if tree.State == groupstatus.Failed && (len(found) == 0 || found[0].class < sourceFailed) {
		found = slices.Insert(found, 0, causeOfGroup(tree, tree))
	}
	return found
}

func ownCauses(tree, node *groupstatus.Node) (found []cause) {
	add := func(m groupstatus.Member, class class, ofRevision bool) {
		found = append(found, cause{
			Cause: newCause(nameIn(tree.Namespace, node.Locate(m)), cmp.Or(m.Reason, string(m.Problem)), m.Message),
			class: class, needsPerson: class == troubled && m.NeedsPerson(), since: m.Since, ofRevision: ofRevision,
			mayPass: m.Reason == reasons.FailedAttachVolume && m.Problem != kpt.Failed,
		})
	}
	// Helm applies a revision first, and then waits for its workloads or gives up.
	helmApplied := node.Group.Reading.Source != nil && node.Group.Reading.Source.Release != nil && (node == tree || tree.IsApplied())
	for _, member := range node.Members {
		if member.Problem != "" && !member.Unreported {
			add(member, classOf(member, node), helmApplied || node.IsOfRevision(member))
		}
	}
	switch source := node.Source; {
	case source == nil || source.Problem == "":
	case source.Problem == kpt.Failed:
		add(*source, sourceFailed, node.State == groupstatus.Failed)
	case source.NeedsPerson():
		add(*source, retrying, node.IsOfRevision(*source))
	case source.Problem == kpt.Unknown:
		add(*source, unknown, false)
	default:
		add(*source, applying, false)
	}
	return found
}

func classOf(m groupstatus.Member, node *groupstatus.Node) class {
	switch {
	case m.Problem == kpt.Failed || m.NeedsPerson() || m.Actuation == kpt.ActuationFailed:
		return troubled
	case m.Actuation == kpt.ActuationPending, m.Problem == kpt.NotFound && !node.IsApplied(), m.Reason == groupstatus.ReasonTemplateReplaced:
		return applying
	case m.Problem == kpt.NotFound:
		return missing
	case m.Problem == kpt.Unknown:
		return unknown
	default:
		return waiting
	}
}

// causeOfGroup is for a group whose members do not explain it.
func causeOfGroup(tree, node *groupstatus.Node) cause {
	c := cause{Cause: newCause(nameIn(tree.Namespace, groupstatus.SubgroupID(node.Ref())), node.Reason, node.Message), since: node.Since, ofRevision: tree.IsApplied()}
	switch node.State {
	case groupstatus.Failed:
		c.class, c.ofRevision = sourceFailed, true
	case groupstatus.NotFound:
		c.class = missing
	case groupstatus.NotReady:
		c.class = applying
	default:
	}
	return c
}

func newCause(object rollcall.ObjectName, reason, message string) rollcall.Cause {
	return rollcall.Cause{Object: object, Reason: groupstatus.Reason(reason), Message: groupstatus.Message(message)}
}

func nameIn(groupNamespace string, id kpt.ObjectRef) rollcall.ObjectName {
	name := rollcall.ObjectName{Kind: groupstatus.Reason(id.Kind), Namespace: groupstatus.Reason(id.Namespace), Name: groupstatus.Message(id.Name)}
	if id.Namespace == groupNamespace {
		name.Namespace = ""
	}
	return name
}

// repeats reports whether the cause is a known one, perhaps with a detail more or less.
func (c cause) repeats(known rollcall.Cause) bool {
	return c.Object == known.Object && c.Reason == known.Reason &&
		(c.Message == known.Message || strings.HasPrefix(c.Message, known.Message+": ") || strings.HasPrefix(known.Message, c.Message+": "))
}

// IsRoutine reports whether a group that is not Ready has nothing but what is
// on its way, as in a scale-up or while a pod moves. That is news only once it has lasted RoutineLimit.
func IsRoutine(object *kpt.ResourceGroup) bool {
	group := groupstatus.NewGroup(object)
	tree := groupstatus.Index{group.Ref(): {Group: group}}.Tree(group.Ref())
	return tree.State == groupstatus.NotReady &&
		!slices.ContainsFunc(betweenRollouts(causesIn(tree)), func(c cause) bool { return c.class != waiting && c.class != applying })
}
