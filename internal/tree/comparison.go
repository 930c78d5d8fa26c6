package tree

import (
	"slices"

	"rollcall.dev/rollcall/internal/groupstatus"
)

// Comparison draws the same groups of several clusters: a row for each, so that
// their revisions line up, and below that the trees which have more to say.
func (s Style) Comparison(nodes []*groupstatus.Node) string {
	detailed := slices.DeleteFunc(slices.Clone(nodes), func(node *groupstatus.Node) bool {
		return node.Group == nil || !s.All && node.State == groupstatus.Ready && node.FirstWarning() == nil
	})
	return join("\n", s.Groups(nodes, true), s.Trees(detailed))
}
