package tree

import (
	"fmt"
	"strings"

	"rollcall.dev/rollcall/internal/groupstatus"
)

const barWidth = 24

// Progress draws a bar over the members of all nodes, with a note beside it.
// The bar is full only when every node is Ready.
func (s Style) Progress(nodes []*groupstatus.Node, note string) string {
	current, total, ready := 0, 0, len(nodes) > 0
	for _, node := range nodes {
		current, total, ready = current+node.Current, total+node.Total, ready && node.State == groupstatus.Ready
	}
	filled := barWidth
	if !ready {
		filled = min(barWidth*current/max(total, 1), barWidth-1)
	}
	bar := s.paint(green, strings.Repeat("█", filled)) + s.paint(faint, strings.Repeat("░", barWidth-filled))
	return strings.Join(s.wrap(fmt.Sprintf("%s %d/%d  %s", bar, current, total, Plain(note)), 0), "\n") + "\n"
}
