package tree

import (
	"cmp"
	"fmt"
	"maps"
	"slices"

	"rollcall.dev/rollcall/internal/groupstatus"
	kpt "rollcall.dev/rollcall/pkg/apis/kpt/v1alpha1"
)

// maxMemberChanges bounds the lines for one change of one group.
const maxMemberChanges = 20

// ChangeLog turns successive trees into a line for each change. The zero value
// is ready for use.
type ChangeLog struct {
	groups map[string]*loggedGroup
}

type loggedGroup struct {
	line  string
	group *groupstatus.Group
	// isCluster marks the node that stood for a cluster which could not be read.
	isCluster bool
	// problems holds the last line of each member that was not as wanted.
	problems map[kpt.ObjectRef]string
}

// Lines returns what differs from the last call, as text that is safe to print.
// Members that were healthy all along get no line.
func (l *ChangeLog) Lines(nodes []*groupstatus.Node) []string {
	var lines []string
	before := l.groups
	l.groups = make(map[string]*loggedGroup, len(before))
	visit := func(context string, node *groupstatus.Node) {
		title := Plain(join(": ", context, node.Path()))
		if l.groups[title] != nil {
			return
		}
		logged := cmp.Or(before[title], &loggedGroup{isCluster: node.Name == ""})
		l.groups[title] = logged
		delete(before, title)
		for _, line := range logged.update(node) {
			lines = append(lines, title+": "+line)
		}
	}
	// Roots go first, since one may also be a subgroup, and says more as a root.
	for _, root := range nodes {
		visit(root.Context, root)
	}
	for _, root := range nodes {
		root.Walk(func(node *groupstatus.Node) {
			if node != root && !node.Repeated {
				visit(root.Context, node)
			}
		})
	}
	for _, title := range slices.Sorted(maps.Keys(before)) {
		if before[title].isCluster {
			lines = append(lines, join(": ", title, "the groups can be read"))
		} else {
			lines = append(lines, title+": no longer listed")
		}
	}
	return lines
}

func (g *loggedGroup) update(node *groupstatus.Node) []string {
	var lines []string
	line := join(": ", string(node.State), Plain(node.Message))
	if node.Revision != "" {
		line += " (revision " + Style{}.revision(node.Revision) + ")"
	}
	if !node.Overruled {
		line = join("; ", line, warningsLine(node))
	}
	if line != g.line {
		g.line, lines = line, append(lines, line)
	}
	if node.Group == nil || node.Group == g.group {
		return lines
	}
	g.group = node.Group
	members := node.Members
	if node.Source != nil {
		members = append([]groupstatus.Member{*node.Source}, members...)
	}
	changes := g.updateMembers(members)
	if len(changes) > maxMemberChanges {
		changes = append(changes[:maxMemberChanges], fmt.Sprintf("%d more members changed", len(changes)-maxMemberChanges))
	}
	return append(lines, changes...)
}

func (g *loggedGroup) updateMembers(members []groupstatus.Member) (lines []string) {
	var changed []groupstatus.Member
	before := g.problems
	g.problems = make(map[kpt.ObjectRef]string, len(before))
	for _, member := range members {
		last, wasProblem := before[member.ObjectRef]
		switch {
		case member.Unreported && wasProblem:
			g.problems[member.ObjectRef] = last
		case member.Unreported, member.Problem == "" && !wasProblem:
		default:
			line := changeLine(alike{member})
			if line != last {
				changed = append(changed, member)
			}
			if member.Problem != "" {
				g.problems[member.ObjectRef] = line
			}
		}
	}
	for _, members := range foldAlike(changed) {
		lines = append(lines, changeLine(members))
	}
	return lines
}

func changeLine(members alike) string {
	first := members[0]
	return join(": ", members.names(), Plain(string(first.Status)), cause(first), Plain(first.Message))
}
