// Package gate says when a wait is over. It remembers what was seen and for how
// long, and leaves the reading of groups to groupstatus. It does no I/O, and
// takes the time as a value.
package gate

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"rollcall.dev/rollcall/internal/cli/query"
	"rollcall.dev/rollcall/internal/groupstatus"
	kpt "rollcall.dev/rollcall/pkg/apis/kpt/v1alpha1"
)

// Outcome is what a wait amounts to. Among several groups, the highest counts.
type Outcome int

// The outcomes of a wait.
const (
	Ready Outcome = iota
	Waiting
	Failed
	Superseded
)

// mirrorLag is how long a failure must last if it may be of the revision before.
const mirrorLag = 2 * time.Second

// Decision is the outcome for one view.
type Decision struct {
	Outcome Outcome
	// Nodes has a tree for each awaited group, worst first.
	Nodes []*groupstatus.Node
	// Decisive are the nodes that have the outcome.
	Decisive []*groupstatus.Node
	// Hold is how long the outcome must last to be final.
	Hold time.Duration
	// Since is when it was first seen, without a break.
	Since time.Time
}

// Final reports whether the outcome ends the wait.
func (v Decision) Final(now time.Time) bool {
	return v.Outcome != Waiting && now.Sub(v.Since) >= v.Hold
}

// Gate remembers what a wait has seen.
type Gate struct {
	revision  string
	stableFor time.Duration
	// sawRevision has a key for each awaited group. One that has matched stays
	// awaited, or deleting a broken group would let the others pass.
	sawRevision map[kpt.GroupRef]bool
	last        Decision
	lastSubject string
}

// New returns a gate. An empty revision stands for any.
func New(revision string, stableFor time.Duration) *Gate {
	return &Gate{revision: revision, stableFor: stableFor, sawRevision: map[kpt.GroupRef]bool{}, last: Decision{Outcome: Waiting}}
}

// Observe must be given every view of a watch, in order.
func (g *Gate) Observe(view query.View, now time.Time) Decision {
	for _, ref := range view.Roots {
		group, saw := view.Index[ref].Group, g.sawRevision[ref]
		if group != nil && !saw && g.revision != "" {
			saw = group.IsAt(g.revision)
		}
		g.sawRevision[ref] = saw
	}
	decision := g.Judge(view)
	decision.Since = now
	subject := subjectOf(decision)
	if decision.Outcome == g.last.Outcome && subject == g.lastSubject {
		decision.Since = g.last.Since
	}
	g.last, g.lastSubject = decision, subject
	return decision
}

// subjectOf changes when an outcome comes to be about other groups or specs.
func subjectOf(decision Decision) string {
	var subjects []string
	for _, root := range decision.Decisive {
		root.Walk(func(node *groupstatus.Node) {
			if node.Group != nil && node.State == root.State {
				subjects = append(subjects, fmt.Sprint(node.Group.UID, "/", node.Group.Generation))
			}
		})
	}
	slices.Sort(subjects)
	return strings.Join(subjects, " ")
}

// Judge gives the outcome for a view and remembers nothing, so the view may be
// ahead of the watch.
func (g *Gate) Judge(view query.View) Decision {
	var decision Decision
	outcomes := map[*groupstatus.Node]Outcome{}
	for _, node := range g.awaitedTrees(view) {
		outcomes[node] = g.outcomeOf(node)
		decision.Nodes, decision.Outcome = append(decision.Nodes, node), max(decision.Outcome, outcomes[node])
	}
	if len(decision.Nodes) == 0 || view.Loading || view.Trouble != nil {
		decision.Outcome = Waiting
	}
	groupstatus.SortWorstFirst(decision.Nodes)
	for _, node := range decision.Nodes {
		if outcomes[node] == decision.Outcome {
			decision.Decisive = append(decision.Decisive, node)
		}
	}
	if decision.Outcome == Ready {
		decision.Hold = g.stableFor
	} else if decision.Outcome == Failed && !slices.ContainsFunc(decision.Decisive, (*groupstatus.Node).FailureIsCertain) {
		decision.Hold = mirrorLag
	}
	return decision
}

func (g *Gate) awaitedTrees(view query.View) []*groupstatus.Node {
	selected := make(map[kpt.GroupRef]bool, len(view.Roots))
	for _, ref := range view.Roots {
		selected[ref] = true
	}
	var nodes []*groupstatus.Node
	for _, ref := range view.Roots {
		// An awaited group's failure at another revision must not fail its parent either.
		nodes = append(nodes, view.Index.AmendedTree(ref, func(node *groupstatus.Node) {
			if selected[node.Ref()] {
				g.outcomeOf(node)
			}
		}))
	}
	for ref := range g.sawRevision {
		if !selected[ref] {
			node := &groupstatus.Node{Namespace: ref.Namespace, Name: ref.Name}
			node.Overrule(groupstatus.NotFound, string(groupstatus.NotFound), "it was deleted, or no longer matches the selector")
			nodes = append(nodes, node)
		}
	}
	return nodes
}

// outcomeOf also overrules a node that is not at the awaited revision.
func (g *Gate) outcomeOf(node *groupstatus.Node) Outcome {
	switch node.RequireRevision(g.revision, g.sawRevision[node.Ref()]) {
	case groupstatus.Ready:
		return Ready
	case groupstatus.Failed:
		return Failed
	case groupstatus.Superseded:
		return Superseded
	default:
		return Waiting
	}
}
