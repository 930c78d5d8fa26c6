package groupstatus

import (
	"cmp"
	"strings"

	kpt "rollcall.dev/rollcall/pkg/apis/kpt/v1alpha1"
)

// Component is a member or subgroup as the group's conditions see it.
type Component struct {
	ID     kpt.ObjectRef
	Status kpt.Status
	reason string
	// problem is the status that keeps the group from being Ready, or empty.
	problem kpt.Status
}

func componentOf(id kpt.ObjectRef, entry kpt.ResourceStatus) Component {
	c := Component{ID: id, Status: entry.Status, problem: ProblemOf(entry)}
	if c.problem == "" {
		return c
	}
	c.reason = cmp.Or(Explain(entry).Reason, string(c.problem))
	return c
}

// rank orders problems for Ready's message. Any cause comes before a member that only waits for its apply.
func (c Component) rank() int {
	if c.problem == "" || isOnlyPending(c.reason) {
		return Severity(c.problem)
	}
	return Severity(kpt.Failed) + Severity(c.problem)
}

// Tally counts the distinct components of a group. The conditions that are
// written and the reading of them both come from one.
type Tally struct {
	components []Component
	position   map[kpt.ObjectRef]int
	applying   bool
	// source can keep the group from being Ready, but is not counted.
	source *Source
}

// NewTally returns an empty tally for a group with a source, which may be nil.
func NewTally(source *Source, capacity int) *Tally {
	return &Tally{source: source, components: make([]Component, 0, capacity), position: make(map[kpt.ObjectRef]int, capacity)}
}

// Add counts an entry. Of two entries for one object, the worse counts.
func (t *Tally) Add(id kpt.ObjectRef, entry kpt.ResourceStatus) {
	c := componentOf(id, entry)
	t.applying = t.applying || entry.Actuation == kpt.ActuationPending
	i, listed := t.position[c.ID]
	switch {
	case !listed:
		t.position[c.ID] = len(t.components)
		t.components = append(t.components, c)
	case Severity(c.problem) > Severity(t.components[i].problem):
		t.components[i] = c
	}
}

// Components returns the distinct components, in the order that they were added.
func (t *Tally) Components() []Component { return t.components }

// eachProblem visits what is not as wanted, the source first.
func (t *Tally) eachProblem(visit func(Component)) {
	if s := t.source; s != nil && s.Status != kpt.Current {
		visit(Component{ID: s.ObjectRef, Status: s.Status, problem: s.Status, reason: cmp.Or(s.Reason, string(s.Status))})
	}
	for _, c := range t.components {
		if c.problem != "" {
			visit(c)
		}
	}
}

func (t *Tally) failed() []kpt.ObjectRef {
	var ids []kpt.ObjectRef
	t.eachProblem(func(c Component) {
		if c.problem == kpt.Failed {
			ids = append(ids, c.ID)
		}
	})
	return ids
}

// worst is the zero value if all is as wanted.
func (t *Tally) worst() (worst Component) {
	t.eachProblem(func(c Component) {
		if c.rank() > worst.rank() {
			worst = c
		}
	})
	return worst
}

// summarize returns the Ready condition's reason, and the facts of its message.
func (t *Tally) summarize() (reason string, summary Summary) {
	summary.Total = len(t.components)
	for _, c := range t.components {
		if c.problem == "" {
			summary.Current++
		}
	}
	var hook Component
	worst, problems := t.worst(), 0
	t.eachProblem(func(c Component) {
		problems++
		if t.source.IsHook(c.ID) {
			hook = c
		}
	})
	var parts []string
	if problems > 0 {
		// What Helm has yet to create is missing only because of its hook.
		named := cmp.Or(hook, worst)
		parts = append(parts, DisplayName(named.ID)+": "+Reason(named.reason)+andMore(problems-1))
	}
	if t.source != nil && t.source.Remote {
		parts = append(parts, RemoteNote)
	}
	summary.Obstacle = strings.Join(parts, partSeparator)
	switch {
	case problems == 0:
		return kpt.ReasonAllCurrent, summary
	case t.applying:
		return kpt.ReasonApplying, summary
	default:
		return string(worst.problem), summary
	}
}
