package gate

import (
	"cmp"
	"fmt"
	"slices"

	"rollcall.dev/rollcall/internal/groupstatus"
	kpt "rollcall.dev/rollcall/pkg/apis/kpt/v1alpha1"
)

// oldFailures has the members that were Failed when their group was first seen up to date, and still are.
type oldFailures struct {
	seen    map[kpt.GroupRef]bool
	members map[memberKey]bool
}

func (o *oldFailures) observe(node *groupstatus.Node) {
	if !node.Group.Reading.UpToDate {
		return
	}
	first := !o.seen[node.Ref()]
	o.seen[node.Ref()] = true
	for _, member := range node.Members {
		key, failed := memberKey{node.Ref(), member.ObjectRef}, member.Problem == kpt.Failed
		if first && failed {
			o.members[key] = true
		} else if !failed && !member.IsUndecided() {
			delete(o.members, key)
		}
	}
}

// ruleOnFailure defers a failure if all of it is old and may yet recover. root is nil if never observed.
func (g *Gate) ruleOnFailure(tree *groupstatus.Node, root *root) ruling {
	ruled := ruling{outcome: Failed, uncertain: !tree.FailureIsCertain()}
	if root == nil || slices.ContainsFunc(tree.Failures(), g.countsAtOnce) {
		return ruled
	}
	ruled.timed = true
	chance := cmp.Or(g.FailAfter, groupstatus.RecoveryTime)
	if !g.expired && g.now.Sub(cmp.Or(root.appliedAt, g.now)) < chance {
		ruled.deferred = fmt.Sprintf("the failure in %s is older than this %s, and gets %s to recover", tree.Path(), g.baseline(), chance)
	}
	return ruled
}

func (g *Gate) countsAtOnce(failure groupstatus.Failure) bool {
	if g.Revision != "" {
		return !failure.MayRecover || !failure.FailedBefore
	}
	return !failure.MayRecover || !g.oldFailures.members[memberKey{failure.Group, failure.Member}]
}

func (g *Gate) baseline() string {
	if g.Revision != "" {
		return "revision"
	}
	return "wait"
}
