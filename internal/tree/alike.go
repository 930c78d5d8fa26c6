package tree

import (
	"fmt"
	"strings"

	"rollcall.dev/rollcall/internal/groupstatus"
	kpt "rollcall.dev/rollcall/pkg/apis/kpt/v1alpha1"
)

// maxAlikeNames is how many of the members that share a line are named.
const maxAlikeNames = 10

// alike is one member, or several that share a line.
type alike []groupstatus.Member

// foldAlike puts members that could not be judged for the same cause at the
// place of the first. A verdict on an object always keeps a line of its own.
func foldAlike(members []groupstatus.Member) (folded []alike) {
	type sameCause struct {
		status          kpt.Status
		reason, message string
	}
	position := map[sameCause]int{}
	for _, m := range members {
		key := sameCause{m.Status, m.Reason, m.Message}
		if i, seen := position[key]; seen && isUnjudged(m) {
			folded[i] = append(folded[i], m)
			continue
		}
		if isUnjudged(m) {
			position[key] = len(folded)
		}
		folded = append(folded, alike{m})
	}
	return folded
}

func isUnjudged(m groupstatus.Member) bool {
	unseen := m.Status == kpt.Unknown || m.Status == kpt.NotFound
	return unseen && m.Problem != "" && cause(m) != "" && m.Message != "" && m.Replicas == nil && len(m.Logs) == 0
}

func (a alike) names() string {
	names := make([]string, min(len(a), maxAlikeNames))
	for i := range names {
		names[i] = ObjectName(a[i].ObjectRef)
	}
	if rest := len(a) - len(names); rest > 0 {
		return fmt.Sprintf("%s (+%d more)", strings.Join(names, ", "), rest)
	}
	return strings.Join(names, ", ")
}

// lines gives each member its own line if all are to be listed.
func (s Style) lines(members []groupstatus.Member) (lines []alike) {
	if !s.All && !s.Wide {
		return foldAlike(members)
	}
	for _, member := range members {
		lines = append(lines, alike{member})
	}
	return lines
}

func (s Style) alikeBranch(members alike) branch {
	b := s.memberBranch(members[0])
	if len(members) > 1 {
		// Each has an age of its own.
		b.headline = s.paint(bold, members.names()) + "  " + join(": ", s.status(string(members[0].Status)), cause(members[0]))
	}
	return b
}
