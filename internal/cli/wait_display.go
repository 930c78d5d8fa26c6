package cli

import (
	"errors"
	"fmt"
	"net/url"
	"slices"
	"strings"
	"time"

	"rollcall.dev/rollcall/internal/cli/gate"
	"rollcall.dev/rollcall/internal/cli/query"
	"rollcall.dev/rollcall/internal/groupstatus"
	"rollcall.dev/rollcall/internal/tree"
)

const problemsWhileWaiting = 5

// waitDisplay shows a progress bar on a terminal, and a line per change elsewhere.
type waitDisplay struct {
	out          *console
	started      time.Time
	nothingFound string

	changes  tree.ChangeLog
	lastNote string
}

func (d *waitDisplay) changed(view query.View, decision gate.Decision) {
	if d.out.interactive() || (view.Loading && view.Trouble == nil) {
		return
	}
	if view.Trouble == nil {
		d.out.log(d.changes.Lines(decision.Nodes)...)
	}
	note := d.note(view, decision)
	if note != d.lastNote && note != "" {
		d.out.log(tree.Plain(note))
	}
	d.lastNote = note
}

// note explains a wait that no group explains.
func (d *waitDisplay) note(view query.View, decision gate.Decision) string {
	switch {
	case errors.Is(view.Trouble, query.ErrNotServed):
		return view.Trouble.Error()
	case view.Trouble != nil:
		return "cannot read the groups: " + withoutURL(view.Trouble).Error()
	case view.Loading:
		return "reading the groups"
	case len(decision.Nodes) == 0:
		return d.nothingFound
	case decision.Outcome == gate.Ready && decision.Hold > 0:
		return fmt.Sprintf("ready since %s, which must last %s", decision.Since.Format(time.TimeOnly), decision.Hold)
	default:
		return decision.Deferred
	}
}

// withoutURL drops the long query of a request, keeping the cause and address.
func withoutURL(err error) error {
	if request, ok := errors.AsType[*url.Error](err); ok {
		return request.Err
	}
	return err
}

func (d *waitDisplay) redraw(view query.View, decision gate.Decision) {
	if !d.out.interactive() {
		return
	}
	style := d.out.style()
	style.MaxProblems = problemsWhileWaiting
	frame := style.Progress(decision.Nodes, strings.TrimSpace(d.elapsed()+"  "+d.note(view, decision)))
	if view.Trouble == nil && !view.Loading {
		frame += style.Trees(notReady(decision.Nodes))
	}
	d.out.redraw(frame)
}

func (d *waitDisplay) elapsed() string {
	return time.Since(d.started).Truncate(time.Second).String()
}

func notReady(nodes []*groupstatus.Node) []*groupstatus.Node {
	return slices.DeleteFunc(slices.Clone(nodes), func(node *groupstatus.Node) bool { return node.State == groupstatus.Ready })
}
