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
	role role
}

// vetoTypes mean the same in every API that has them.
var vetoTypes = words.SetOf("Reconciling Stalled Synced")

func (e *evidence) readConditions(s scope) {
	conditions := conditionsIn(s.fields)
	if len(conditions) == 0 {
		if list, ok := s.fields["conditions"].([]any); ok && len(list) == 0 {
			e.suspect(finding.NoStatus())
		}
		return
	}
	e.sawConditions = true
	if s.depth == 0 {
		e.findNamedSummary(conditions)
	}
	e.noteStaleness(s, conditions)
	vouched := hasFinished(s) || slices.ContainsFunc(conditions, func(c condition) bool { return c.role == summary && c.Truth == field.True })
	paused := slices.ContainsFunc(conditions, func(c condition) bool { return c.role == resting && c.Truth == field.True })
	for _, c := range conditions {
		f := c.objection(vouched)
		if s.depth == 0 && f.Reason != "" && vetoTypes[c.Type] && !c.Behind(s.generation) {
			e.vetoed = true
		}
		switch {
		case c.Behind(s.generation):
			// Old news may be left over for good once a summary has moved on.
			if f.Reason != "" && !vouched && !hasFreshSuccess(s, conditions) {
				e.object(finding.Stale())
			}
		case c.Type == "Running" && c.Truth == field.True && !vouched && !c.reportsEnd() && e.runsToEnd():
			e.object(c.inProgress())
		case f.Reason == "" && c.Truth == field.True && firstSteps[c.Type] && e.runsToEnd():
			e.suspect(finding.InProgress(c.Type, "it has not finished"))
		case f.Reason == "":
			e.takeNoObjection(s, c)
		case paused && c.role == positive && c.Truth == field.Unknown:
			// Nobody looks at the parts during a pause.
		case c.Type == "Stalled", c.role == summary && !hasStalled(conditions):
			e.objectFirst(f)
		default:
			e.object(f)
		}
	}
}

// firstSteps stay True for good, and say nothing of how a run ends.
var firstSteps = words.SetOf("Accepted Admitted Created Initialized Scheduled Started")

// findNamedSummary takes WidgetReady for a Widget's summary, where it has no plain one.
func (e *evidence) findNamedSummary(conditions []condition) {
	if slices.ContainsFunc(conditions, func(c condition) bool { return c.role == summary }) {
		return
	}
	for i, c := range conditions {
		if rest, ok := strings.CutPrefix(c.Type, e.obj.Root.String("kind")); ok && rest == "Ready" {
			conditions[i].role = summary
		}
	}
}

// hasFreshSuccess reports whether a pass over this very generation has gone well.
func hasFreshSuccess(s scope, conditions []condition) bool {
	return slices.ContainsFunc(conditions, func(c condition) bool {
		return c.role == essential && c.Truth == field.True && c.Generation() >= s.generation
	})
}

func hasStalled(conditions []condition) bool {
	return slices.ContainsFunc(conditions, func(c condition) bool { return c.Type == "Stalled" && c.Truth == field.True })
}

// takeNoObjection records what a condition says that holds nothing against the object.
func (e *evidence) takeNoObjection(s scope, c condition) {
	switch holds := c.Truth == field.True; {
	case c.role == unclear:
		e.takeUnclear(s, c)
	case holds && c.role == summary:
		e.assure(s, summarized)
	case holds && (c.role == essential || c.role == positive || c.role == activity):
		e.assure(s, hinted)
	case c.Truth == field.Unknown && s.depth == 0 && (c.role == negative || c.role == activity):
		e.suspect(finding.InProgress(reasons.NotReady, "condition "+c.Type+" is unknown"))
	case c.pausesSync():
		e.notePause(c.Reason, cmp.Or(c.Message, "condition Synced does not hold"))
	case holds && c.role == resting && s.depth == 0:
		e.notePause(c.Type, cmp.Or(c.Message, "condition "+c.Type+" holds"))
	}
}

// takeUnclear guesses that a type in unknown words is good if it reads like
// Advertised or Discoverable, and otherwise admits that it does not know.
func (e *evidence) takeUnclear(s scope, c condition) {
	achievement := strings.HasSuffix(c.Type, "ed") || strings.HasSuffix(c.Type, "able")
	switch {
	case c.Truth == field.Unset, c.Type == "":
	case c.reasonIs(words.Good), achievement && c.Truth == field.True:
		e.assure(s, hinted)
	case achievement:
		e.suspect(c.inProgress())
	case s.depth == 0:
		e.suspect(finding.Unknown(reasons.UnrecognizedConditions, "nothing is known of condition "+c.Type+"; a HealthRule can say what it means"))
	}
}

// noteStaleness looks at the conditions that a controller renews on every pass.
// Others, such as a step done once, keep an old generation for ever.
func (e *evidence) noteStaleness(s scope, conditions []condition) {
	var behind, fresh, summaryBehind, summaryFresh, essentialBehind, failureFresh bool
	for _, c := range conditions {
		switch {
		case c.Behind(s.generation):
			behind = true
			summaryBehind = summaryBehind || c.role == summary
			essentialBehind = essentialBehind || c.role == essential
			e.stale = e.stale || c.Type == "Ready" && !s.listed
		case c.Generation() > 0:
			fresh = true
			summaryFresh = summaryFresh || c.role == summary
			failureFresh = failureFresh || c.role == negative && c.Truth == field.True
		}
	}
	_, dated := s.fields.Int("observedGeneration")
	if (summaryBehind || essentialBehind && !failureFresh) && !summaryFresh || behind && !fresh && !dated {
		if s.depth == 0 {
			e.stale = true
		} else {
			e.object(finding.Stale())
		}
	}
}

// conditionsIn reads a list of conditions, or a map of them by type.
func conditionsIn(fields field.Map) []condition {
	var conditions []condition
	for _, m := range fields.Maps("conditions") {
		conditions = append(conditions, conditionOf(m, ""))
	}
	byType := fields.Map("conditions")
	for _, name := range byType.Keys() {
		if m := byType.Map(name); m != nil {
			conditions = append(conditions, conditionOf(m, name))
		}
	}
	if n := len(conditions); n > 1 && conditions[n-1].Type == "" {
		// Entries without a type are a history of phases.
		return conditions[n-1:]
	}
	return latestOfLog(conditions)
}

func conditionOf(m field.Map, name string) condition {
	c := condition{Condition: field.ConditionOf(m)}
	c.Type = cmp.Or(c.Type, name)
	c.role = roleOf(c.Type)
	if c.Truth == field.Unknown || c.Truth == field.Unset {
		// A word in place of True or False says how things are, whatever the type.
		word := m.String("status", "state", "phase")
		switch tone := words.ToneOf(word); {
		case tone == words.Good && c.role <= positive:
			c.Truth = field.True
		case tone == words.Bad, tone == words.Busy:
			c.Truth, c.role, c.Reason = field.False, positive, word
		}
	}
	return c
}

// latestOfLog handles controllers that append to their conditions and never
// retract one. Such a log shows by a type that comes back after another.
func latestOfLog(conditions []condition) []condition {
	firstAt := make(map[string]int, len(conditions))
	isLog := false
	for i, c := range conditions {
		if _, seen := firstAt[c.Type]; !seen {
			firstAt[c.Type] = i
		} else if conditions[i-1].Type != c.Type && !c.Since().Equal(conditions[firstAt[c.Type]].Since()) {
			isLog = true
		}
	}
	if !isLog {
		return conditions
	}
	latest := slices.MaxFunc(conditions, func(a, b condition) int { return a.Since().Compare(b.Since()) }).Since()
	last := map[string]condition{}
	for _, c := range conditions {
		if previous, seen := last[c.Type]; !seen || !c.Since().Before(previous.Since()) {
			last[c.Type] = c
		}
	}
	// Each type keeps its last word, but a claim that an entry of another type has overtaken is dropped.
	return slices.DeleteFunc(conditions, func(c condition) bool {
		return c.Since().Before(last[c.Type].Since()) || c.asserted() && c.Since().Before(latest)
	})
}
