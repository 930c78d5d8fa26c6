package convention

import (
	"cmp"
	"slices"
	"strings"

	"rollcall.dev/rollcall/internal/field"
	"rollcall.dev/rollcall/internal/reasons"
	"rollcall.dev/rollcall/pkg/health/internal/finding"
	"rollcall.dev/rollcall/pkg/health/internal/words"
)

type condition struct {
	field.Condition
	// name is the words of the type, without its domain.
	name []string
	role role
	// broken is whether its status is a word such as Failed.
	broken bool
}

var (
	// vetoTypes mean the same in every API that has them.
	vetoTypes = words.SetOf("Reconciling Stalled Synced")
	// firstSteps stay True for good, and say nothing of how it ends.
	firstSteps = words.SetOf("accepted admitted created initialized launched registered scheduled started")
)

func (e *evidence) readConditions(s scope) {
	conditions := e.conditionsIn(s.fields)
	if len(conditions) == 0 {
		if list, isList := s.fields["conditions"].([]any); isList && len(list) == 0 {
			e.object(s, byPart, finding.NoStatus())
		} else if s.fields["conditions"] != nil && s.depth == 0 {
			e.object(s, bySummary, finding.Unknown(reasons.UnrecognizedConditions, "status.conditions is no list of conditions"))
		}
		return
	}
	e.reported = true
	e.noteStaleConditions(s, conditions)
	conditions = slices.DeleteFunc(conditions, func(c condition) bool { return s.isStale(c.Condition) })
	if len(conditions) == 0 {
		e.object(s, byPart, finding.Stale())
		return
	}
	vouched := hasFinished(s) || slices.ContainsFunc(conditions, func(c condition) bool { return c.holds() && (c.role == summary || endTypes[c.Type]) })
	paused := slices.ContainsFunc(conditions, func(c condition) bool { return c.role == resting && c.holds() })
	s.old = false
	for _, c := range conditions {
		e.sawFresh = e.sawFresh || s.isFresh(c.Condition)
		// Nobody looks at the steps during a pause.
		if !paused || c.role != step || c.Truth != field.Unknown {
			e.readCondition(s, c, vouched)
		}
	}
	if !slices.ContainsFunc(conditions, e.proves) && !e.settled(conditions, paused) {
		e.object(s, byPart, finding.Unknown(reasons.UnrecognizedConditions,
			"no condition says that it works; a HealthRule can say what "+cmp.Or(conditions[0].Type, "its status")+" means"))
	}
}

func (e *evidence) readCondition(s scope, c condition, vouched bool) {
	f := c.objection(vouched)
	if c.Type == "Running" && c.holds() && !vouched && !c.reportsEnd() && (e.runsToEnd() || c.describesPass()) {
		f = c.inProgress()
	}
	switch {
	case f.Reason != "":
		final := s.depth == 0 && c.holds() && (c.Type == "Stalled" || c.Type == "Failed" && e.runsToEnd())
		e.objections = append(e.objections, objection{f, s.unless, c.Since(), c.role == summary, final})
		e.Vetoed = e.Vetoed || s.depth == 0 && vetoTypes[c.Type]
	case c.pausesSync():
		e.notePause(c.Reason, cmp.Or(c.Message, "condition Synced does not hold"))
	case s.depth == 0 && c.Truth == field.Unknown && (c.role == alarm || c.role == activity):
		e.object(s, byPart, finding.InProgress(reasons.NotReady, "condition "+c.Type+" is unknown"))
	case c.role == resting && c.asserted() && s.depth == 0:
		e.notePause(c.Type, cmp.Or(c.Message, "condition "+c.Type+" holds"))
	case !c.holds() || len(c.name) == 0:
	case c.role == summary:
		e.prove(s, bySummary)
	case firstSteps[c.name[len(c.name)-1]] && (c.role == step || e.runsToEnd()) && s.depth == 0:
		e.object(s, byPart, finding.InProgress(c.Type, "no step after "+c.Type+" is reported"))
	case e.proves(c):
		e.prove(s, byPart)
	}
}

func (e *evidence) proves(c condition) bool {
	return c.holds() && len(c.name) > 0 && (c.role == summary || c.role == essential || c.role == step && e.toneOfPhase(c.name) == words.Good)
}

// settled knows the two ways to be Current with no good condition. A job may be suspended. And an API
// may report only what is abnormal, as kstatus asks: it must then deny both work and trouble.
func (e *evidence) settled(conditions []condition, paused bool) bool {
	if e.runsToEnd() {
		return paused
	}
	denies := func(r role) bool {
		return slices.ContainsFunc(conditions, func(c condition) bool { return c.role == r && c.Truth == field.False })
	}
	return denies(activity) && denies(alarm) && !slices.ContainsFunc(conditions, func(c condition) bool { return c.role < activity })
}

// noteStaleConditions waits for the conditions that a controller renews on every
// pass. Others, such as a step done once, keep an old generation for ever.
func (e *evidence) noteStaleConditions(s scope, conditions []condition) {
	renewed := slices.ContainsFunc(conditions, func(c condition) bool { return c.role == summary && s.isFresh(c.Condition) })
	awaited := slices.ContainsFunc(conditions, func(c condition) bool {
		return s.isStale(c.Condition) && (c.Type == "Ready" || !renewed && (c.role == summary || c.role == essential))
	})
	switch {
	case s.depth == 0:
		e.Incomplete = e.Incomplete || awaited
	case awaited:
		e.object(s, nothing, finding.Stale())
	case !e.observed && lags(field.Object{Status: s.fields, Generation: e.obj.Generation}):
		// The generation may be another object's, so any proof makes up for it.
		e.object(s, byPart, finding.Stale())
	}
}

// conditionsIn reads a list of conditions, or a map of them by type.
func (e *evidence) conditionsIn(fields field.Map) (conditions []condition) {
	for _, m := range fields.Maps("conditions") {
		conditions = append(conditions, e.conditionOf(m, ""))
	}
	byType := fields.Map("conditions")
	for _, name := range byType.Keys() {
		m := byType.Map(name)
		if m == nil {
			m = field.Map{"status": cmp.Or(byType[name], any("Unknown"))}
		}
		conditions = append(conditions, e.conditionOf(m, name))
	}
	return latestOfLog(conditions)
}

func (e *evidence) conditionOf(m field.Map, name string) condition {
	c := condition{Condition: field.ConditionOf(m)}
	c.Type = cmp.Or(c.Type, name)
	c.name = words.Split(c.Type[strings.LastIndexByte(c.Type, '/')+1:])
	c.role = e.roleOf(c.name)
	if word := m.String("status", "state", "phase"); c.Truth == field.Unknown || c.Truth == field.Unset {
		// A word in place of True or False says how things are, whatever the type.
		switch tone := words.ToneOf(word); {
		case c.role <= step && words.IsGoal(words.Split(word)):
			c.Truth = field.True
			if c.Type == "" {
				c.name, c.role = words.Split(word), step
			}
		case tone == words.Bad, tone == words.Busy:
			c.Truth, c.role, c.Reason, c.broken = field.False, essential, cmp.Or(c.Reason, word), tone == words.Bad
		}
	}
	return c
}

// latestOfLog handles controllers that append to their conditions and never retract one.
// Such a log shows by entries without a type, or by a type that comes back later, after another.
func latestOfLog(conditions []condition) []condition {
	if n := len(conditions); n > 1 && conditions[n-1].Type == "" {
		return conditions[n-1:]
	}
	first, last, isLog := map[string]condition{}, map[string]condition{}, false
	for i, c := range conditions {
		if _, seen := first[c.Type]; !seen {
			first[c.Type] = c
		} else if conditions[i-1].Type != c.Type && !c.Since().Equal(first[c.Type].Since()) {
			isLog = true
		}
	}
	if !isLog {
		return conditions
	}
	slices.SortStableFunc(conditions, func(a, b condition) int { return a.Since().Compare(b.Since()) })
	for _, c := range conditions {
		last[c.Type] = c
	}
	// Each type keeps its last word, but a claim that an entry of another type has overtaken is dropped.
	latest := conditions[len(conditions)-1].Since()
	return slices.DeleteFunc(conditions, func(c condition) bool {
		return c.Since().Before(last[c.Type].Since()) || c.asserted() && c.Since().Before(latest)
	})
}
