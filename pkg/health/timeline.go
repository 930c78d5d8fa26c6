package health

import (
	"fmt"
	"strings"
	"time"

	"rollcall.dev/rollcall/internal/field"
	"rollcall.dev/rollcall/internal/podstate"
	"rollcall.dev/rollcall/pkg/health/internal/expression"
	"rollcall.dev/rollcall/pkg/health/internal/finding"
)

// maxMoments bounds the work on an object that is full of times still to come.
const maxMoments = 64

// moment is one time at which a rule judges an object.
type moment struct {
	expression.Clock
	// complaint is about a stuck-after annotation that is ignored.
	complaint string
}

// resolve returns the part of f that holds at this moment, and notes when that ends.
func (m *moment) resolve(f finding.Finding) finding.Finding {
	f = f.WithPatience(m.StuckAfter, m.complaint)
	for f.Then != nil && m.Reached(f.Until) {
		f = *f.Then
	}
	f.Then, f.Until = nil, time.Time{}
	return f
}

// overTime judges obj now, and again at each later moment that judge asks
// about. It chains the findings that differ.
func (r *Rule) overTime(obj field.Object, facts Facts, judge func(*moment) finding.Finding) finding.Finding {
	patience := podstate.PatienceOf(obj)
	var first finding.Finding
	last := &first
	for at, n := facts.Now, 0; n == 0 || !at.IsZero(); n++ {
		m := moment{expression.Clock{Now: at, Created: obj.Created(), StuckAfter: patience.StuckAfter(facts.StuckAfter)}, patience.Complaint()}
		var f finding.Finding
		if n < maxMoments {
			f = m.resolve(judge(&m))
		} else {
			f = finding.Unknown(ReasonRuleError, fmt.Sprintf("rule %s: it depends on more than %d moments", r.name, maxMoments))
		}
		if m.AskedStuck && !f.IsCurrent() && !strings.HasSuffix(f.Message, m.complaint) {
			f.Message += m.complaint
		}
		if n == 0 {
			first = f
		} else if f != *last {
			last.Until, last.Then = at, &f
			last = &f
		}
		at = m.Next
	}
	return first
}
