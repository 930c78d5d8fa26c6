package replay

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"
	"testing"
	"time"

	"rollcall.dev/rollcall/internal/cli/gate"
	"rollcall.dev/rollcall/internal/cli/query"
	"rollcall.dev/rollcall/internal/engine/enginetest"
	"rollcall.dev/rollcall/internal/groupstatus"
	"rollcall.dev/rollcall/internal/tree"
	kpt "rollcall.dev/rollcall/pkg/apis/kpt/v1alpha1"
)

// tick is how often the gate looks again while nothing changes.
const tick = 250 * time.Millisecond

// history is every write to a group during one scenario. Its times are those of the trace.
type history struct {
	histories *enginetest.Histories
	t         *testing.T
	trace     trace
	zero      time.Time
	end       time.Duration
	writes    []enginetest.Write
	// groups has what was read of the writes so far.
	groups []*groupstatus.Group
}

// moment is all groups after one write.
type moment struct {
	at    time.Duration
	index groupstatus.Index
}

// moments starts with the groups as they were at from. A group that is ever
// written is indexed throughout, so it reads as NotFound while it is absent.
func (h *history) moments(from time.Duration) []moment {
	index := groupstatus.Index{}
	for _, w := range h.writes {
		index[kpt.GroupRef{Namespace: w.Group.Namespace, Name: w.Group.Name}] = groupstatus.Lookup{}
	}
	moments := []moment{{from, index}}
	for i, w := range h.writes {
		if i == len(h.groups) {
			h.groups = append(h.groups, groupstatus.NewGroup(w.Group))
		}
		group := h.groups[i]
		index = maps.Clone(index)
		if index[group.Ref()] = (groupstatus.Lookup{Group: group}); w.Deleted {
			index[group.Ref()] = groupstatus.Lookup{}
		}
		if at := w.At.Sub(h.zero); at <= from {
			moments[0].index = index
		} else {
			moments = append(moments, moment{at, index})
		}
	}
	return moments
}

// ref finds a group by its name alone.
func (h *history) ref(name string) kpt.GroupRef {
	h.t.Helper()
	i := slices.IndexFunc(h.writes, func(w enginetest.Write) bool { return w.Group.Name == name })
	if i < 0 {
		h.t.Fatalf("there never was a group %s:\n%s", name, h)
	}
	return kpt.GroupRef{Namespace: h.writes[i].Group.Namespace, Name: name}
}

// exit is an exit code of kubectl rollcall wait.
type exit int

const (
	passes exit = iota
	fails
	timesOut
	superseded
)

var exits = map[gate.Outcome]exit{gate.Ready: passes, gate.Failed: fails, gate.Waiting: timesOut, gate.Superseded: superseded}

// wait is one run of kubectl rollcall wait.
type wait struct {
	groups []string
	gate.Options
	// It runs from one time until another, or else until the history ends.
	from, until time.Duration
}

// result is how a wait ended.
type result struct {
	exit exit
	at   time.Duration
	// report is the closing report.
	report string
}

func (h *history) wait(w wait) result {
	h.t.Helper()
	var view query.View
	for _, name := range w.groups {
		view.Roots = append(view.Roots, h.ref(name))
	}
	g, moments, until := gate.New(w.Options), h.moments(w.from), cmp.Or(w.until, h.end)
	for at := w.from; ; {
		if len(moments) > 0 && moments[0].at <= at {
			view.Index, moments = moments[0].index, moments[1:]
		}
		if at >= until {
			g.Expire()
		}
		now := h.zero.Add(at)
		decision := g.Observe(view, now)
		if !decision.Final(now) && at >= until {
			decision.Outcome = gate.Waiting
		}
		if decision.Final(now) || at >= until {
			return result{exits[decision.Outcome], at, tree.Style{}.Trees(decision.Nodes)}
		}
		if at = min(at+tick, until); len(moments) > 0 {
			at = min(at, moments[0].at)
		}
	}
}

// expectExit also checks that the closing report has some texts.
func (h *history) expectExit(w wait, want exit, says ...string) result {
	h.t.Helper()
	got := h.wait(w)
	if got.exit != want || slices.ContainsFunc(says, func(text string) bool { return !strings.Contains(got.report, text) }) {
		h.t.Errorf("wait %v --revision=%s exits with %d at %s, want %d and %q:\n%s\n%s", w.groups, w.Revision, got.exit, got.at, want, says, got.report, h)
	}
	return got
}

// expectNever checks that a group is not in a state at any moment of the wait's
// span, however briefly, while it is at the wait's revision.
func (h *history) expectNever(w wait, forbidden groupstatus.State) {
	h.t.Helper()
	for _, m := range h.moments(w.from) {
		for _, name := range w.groups {
			node := m.index.Tree(h.ref(name))
			if m.at <= cmp.Or(w.until, h.end) && node.RequireRevision(w.Revision, false) == forbidden {
				h.t.Errorf("%s is %s at %s:\n%s", name, forbidden, m.at, h)
				return
			}
		}
	}
}

// writesAfter counts Rollcall's writes, to any group, after a time.
func (h *history) writesAfter(at time.Duration) (count int) {
	for _, w := range h.writes {
		if w.By != enginetest.ByTest && w.At.Sub(h.zero) > at {
			count++
		}
	}
	return count
}

// String has a line for each write.
func (h *history) String() string {
	var out strings.Builder
	for _, w := range h.writes {
		group := groupstatus.NewGroup(w.Group)
		reading := group.Reading
		fmt.Fprintf(&out, "%9.3fs %-6s %s %.24s %s %s: %s\n", w.At.Sub(h.zero).Seconds(), w.By, group.Name, group.Revision(), reading.State, reading.Reason, reading.Message)
	}
	return out.String()
}
