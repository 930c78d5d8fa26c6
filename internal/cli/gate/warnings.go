package gate

import (
	"fmt"
	"time"

	"rollcall.dev/rollcall/internal/groupstatus"
	kpt "rollcall.dev/rollcall/pkg/apis/kpt/v1alpha1"
)

// warned is a spell in which only warnings keep a tree from passing. The zero value is none.
type warned struct {
	spec  spec
	since time.Time
}

func (w *warned) observe(tree *groupstatus.Node, now time.Time) {
	switch {
	case tree.State != groupstatus.Ready || tree.FirstWarning() == nil:
		*w = warned{}
	case w.since.IsZero() || w.spec != specOf(tree):
		*w = warned{specOf(tree), now}
	}
}

// ruleStrictly rules on a tree that is Ready, and overrules it if it has a warning. root may be nil.
func (g *Gate) ruleStrictly(tree *groupstatus.Node, root *root) ruling {
	warning := tree.FirstWarning()
	switch {
	case warning == nil:
		return ruling{outcome: Ready}
	case g.FailAfter > 0 && root != nil && root.warned.spec == specOf(tree) && !root.warned.since.IsZero() && g.now.Sub(root.warned.since) >= g.FailAfter:
		tree.Overrule(groupstatus.Failed, kpt.ConditionWarnings, fmt.Sprintf("a warning has lasted %s: %s", g.FailAfter, warning.Message))
		return ruling{outcome: Failed, timed: true}
	default:
		tree.Overrule(groupstatus.NotReady, kpt.ConditionWarnings, "--strict allows no warning: "+warning.Message)
		return ruling{outcome: Waiting}
	}
}
