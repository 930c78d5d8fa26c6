package tree

import (
	"slices"

	"rollcall.dev/rollcall/internal/groupstatus"
)

// warned chooses the symbol of what is Ready or Current, but has a warning.
const warned = groupstatus.ConditionWarning

// warningsLine is empty for a node without warnings.
func warningsLine(n *groupstatus.Node) string {
	if n.Warnings == nil {
		return ""
	}
	return "warning: " + Plain(n.Warnings.Message)
}

// markWarnings quotes the group's condition only if nothing below the branch shows a warning.
func markWarnings(b *branch, n *groupstatus.Node) {
	if n.State == groupstatus.Ready && n.FirstWarning() != nil {
		b.status = warned
	}
	if !n.Overruled && !slices.ContainsFunc(b.children, func(child branch) bool { return child.status == warned }) {
		b.detail = join("; ", b.detail, warningsLine(n))
	}
}
