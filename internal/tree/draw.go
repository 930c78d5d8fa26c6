package tree

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/charmbracelet/x/ansi"

	"rollcall.dev/rollcall/internal/groupstatus"
	kpt "rollcall.dev/rollcall/pkg/apis/kpt/v1alpha1"
)

// maxReadySubgroups is how many ready subgroups get a line before they fold into a count.
const maxReadySubgroups = 10

// branch is one thing in a drawn tree. Its text is safe to print.
type branch struct {
	// status chooses the symbol.
	status   string
	headline string
	detail   string
	// verbatim lines are never wrapped, so that they can be copied.
	verbatim []string
	children []branch
}

// Trees draws each node with its problems first.
func (s Style) Trees(nodes []*groupstatus.Node) string {
	var out strings.Builder
	for i, node := range nodes {
		if i > 0 {
			out.WriteByte('\n')
		}
		s.draw(&out, s.groupBranch(node, "", true), "", "")
	}
	return out.String()
}

// Headlines draws only the first line of each node's tree.
func (s Style) Headlines(nodes []*groupstatus.Node) string {
	var out strings.Builder
	for _, node := range nodes {
		s.draw(&out, s.groupBranch(node.WithoutContents(), "", false), "", "")
	}
	return out.String()
}

func (s Style) draw(out *strings.Builder, b branch, lead, indent string) {
	symbol, color := look(b.status)
	continued := indent + "  "
	if len(b.children) > 0 {
		continued = indent + "│ "
	}
	margin := ansi.StringWidth(continued)
	lines := s.wrap(b.headline, margin)
	if b.detail != "" {
		lines = append(lines, s.wrap(b.detail, margin)...)
	}
	lines = append(lines, b.verbatim...)
	out.WriteString(s.paint(faint, lead) + s.paint(color, symbol) + " " + lines[0] + "\n")
	for _, line := range lines[1:] {
		out.WriteString(s.paint(faint, continued) + line + "\n")
	}
	for i, child := range b.children {
		if i < len(b.children)-1 {
			s.draw(out, child, indent+"├─ ", indent+"│  ")
		} else {
			s.draw(out, child, indent+"└─ ", indent+"   ")
		}
	}
}

func (s Style) groupBranch(node *groupstatus.Node, kind string, isRoot bool) branch {
	facts := []string{s.statusWithAge(string(node.State), s.age(node.Since))}
	if node.Counted {
		facts = append(facts, counts(node)+" current")
	}
	if node.Revision != "" {
		facts = append(facts, "revision "+s.revisionOf(node))
	}
	facts = append(facts, s.labelFacts(node)...)
	if node.Repeated {
		facts = append(facts, "shown elsewhere")
	}
	b := branch{status: string(node.State), headline: kind + s.paint(bold, Title(node)) + "  " + join(", ", facts...)}
	if node.State != groupstatus.Ready || isRoot || s.All || node.FirstWarning() != nil {
		b.children = s.contents(node)
		if !node.Repeated {
			b.verbatim = append(s.aboutLines(node.About), s.pastLines(node.Past)...)
		}
	}
	// The group's message would only repeat a problem that is drawn below it.
	if node.Overruled || !node.Counted || (node.State != groupstatus.Ready && !showsAProblem(node)) {
		b.detail = Plain(node.Message)
	}
	markWarnings(&b, node)
	return b
}

// showsAProblem reports whether a node's contents, once drawn, say what is wrong with it.
func showsAProblem(n *groupstatus.Node) bool {
	reported := func(m groupstatus.Member) bool { return m.Problem != "" && !m.Unreported }
	return n.Repeated || slices.ContainsFunc(n.Members, reported) || (n.Source != nil && n.Source.Problem != "") ||
		(len(n.Subgroups) > 0 && n.Subgroups[0].State != groupstatus.Ready)
}

func (s Style) contents(node *groupstatus.Node) []branch {
	var branches []branch
	if node.Source != nil && (node.Source.Problem != "" || s.All) {
		source := s.memberBranch(*node.Source)
		source.headline = "source " + source.headline
		branches = append(branches, source)
	}
	problems, rest := s.memberBranches(node)
	unready, ready := s.subgroupBranches(node)
	for _, part := range [][]branch{problems, unready, ready, rest} {
		branches = append(branches, part...)
	}
	return branches
}

func (s Style) memberBranches(node *groupstatus.Node) (problems, rest []branch) {
	var unlisted, unreported, healthy, noted int
	var troubled []groupstatus.Member
	for _, member := range node.Members {
		switch {
		case s.All && member.Problem == "":
			rest = append(rest, s.memberBranch(member))
		case member.Problem == "" && member.Warning != nil && (s.MaxProblems == 0 || len(rest) < s.MaxProblems):
			rest = append(rest, s.memberBranch(member))
		case member.Problem == "":
			healthy++
			if member.Reason != "" {
				noted++
			}
		case member.Unreported && !s.All:
			unreported++
		default:
			troubled = append(troubled, member)
		}
	}
	for _, members := range s.lines(troubled) {
		if s.MaxProblems > 0 && len(problems) >= s.MaxProblems {
			unlisted += len(members)
		} else {
			problems = append(problems, s.alikeBranch(members))
		}
	}
	problems = s.fold(problems, kpt.InProgress, unlisted, "more not current")
	if noted > 0 {
		rest = s.fold(rest, kpt.Current, healthy, fmt.Sprintf("current, %d with a note (see --all)", noted))
	} else {
		rest = s.fold(rest, kpt.Current, healthy, "current")
	}
	if node.Counted {
		rest = s.fold(rest, kpt.Unknown, unreported, "without an entry in the group's status")
	}
	return problems, rest
}

func (s Style) subgroupBranches(node *groupstatus.Node) (unready, ready []branch) {
	for _, subgroup := range node.Subgroups {
		if b := s.groupBranch(subgroup, "group ", false); b.status == string(groupstatus.Ready) {
			ready = append(ready, b)
		} else {
			unready = append(unready, b)
		}
	}
	if len(ready) > maxReadySubgroups && !s.All {
		return unready, s.fold(nil, kpt.Current, len(ready), "subgroups ready")
	}
	return unready, ready
}

func (s Style) fold(branches []branch, status kpt.Status, count int, what string) []branch {
	if count == 0 {
		return branches
	}
	return append(branches, branch{status: string(status), headline: fmt.Sprintf("%d %s", count, what)})
}

func (s Style) memberBranch(member groupstatus.Member) branch {
	id, extra := member.ObjectRef, ""
	if s.Wide {
		id.Kind = join(".", id.Kind, id.Group)
		extra = Plain(join(", ", join(" ", string(member.Strategy), string(member.Actuation)), member.SourceHash))
	}
	state := join(": ", s.statusWithAge(string(member.Status), s.age(member.Since)), cause(member))
	b := branch{
		status:   string(cmp.Or(member.Problem, kpt.Current)),
		headline: join("  ", s.paint(bold, ObjectName(id)), state, s.paint(faint, extra)),
		detail:   Plain(member.Message),
		verbatim: s.detailLines(member.Details),
	}
	if member.Problem == "" && member.Warning != nil {
		b.status = warned
	}
	if member.Actuation == kpt.ActuationFailed && member.Problem != "" {
		b.status = string(kpt.Failed)
	}
	return b
}

// cause is the reason, unless that only repeats the status.
func cause(m groupstatus.Member) string {
	switch {
	case m.Strategy == kpt.StrategyDelete && m.Problem == "":
		return "pruned"
	case m.Reason == string(m.Status):
		return ""
	default:
		return Plain(m.Reason)
	}
}

// statusWithAge says "not ready for" of a problem's age: a condition's time does
// not move when one problem turns into another.
func (s Style) statusWithAge(status, age string) string {
	separator := ", not ready for "
	switch status = cmp.Or(status, string(groupstatus.Unknown)); status {
	case string(groupstatus.Ready), string(groupstatus.NotReady), string(groupstatus.Unknown), string(kpt.Current):
		separator = " for "
	}
	return join(separator, s.status(status), age)
}

func counts(n *groupstatus.Node) string {
	switch {
	case n.Counted:
		return fmt.Sprintf("%d/%d", n.Current, n.Total)
	case n.Group != nil:
		return fmt.Sprintf("?/%d", n.Total)
	default:
		return ""
	}
}

// revisionOf adds a Helm release's versions, as in "3 (chart 1.2.0, app v8)".
func (s Style) revisionOf(n *groupstatus.Node) string {
	var versions string
	if n.ChartVersion != "" {
		versions = "chart " + n.ChartVersion
	}
	if n.AppVersion != "" {
		versions = join(", ", versions, "app "+n.AppVersion)
	}
	if versions == "" {
		return s.revision(n.Revision)
	}
	return s.revision(n.Revision + " (" + versions + ")")
}
