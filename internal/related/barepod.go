package related

import (
	"k8s.io/apimachinery/pkg/runtime/schema"

	"rollcall.dev/rollcall/internal/podstate"
	"rollcall.dev/rollcall/pkg/health"
)

// barePod is a Pod that is itself a member. Events and claims add to what it says of itself.
type barePod struct {
	*pod
	patience podstate.Patience
}

func barePodOf(o subject) Refinement {
	if o.kind != (schema.GroupKind{Kind: "Pod"}) || o.verdict.DecidedBy != health.DecidedByKubernetes {
		return nil
	}
	return barePod{pod: podOf(o.Object, o.now), patience: podstate.PatienceOf(o.Object)}
}

func (b barePod) Refine(m Member) Result {
	if loop := m.continuedLoop(b.pod, ""); loop != nil && m.Verdict.Status != health.Failed {
		return Result{Verdict: health.Verdict{Status: health.Failed, Reason: loop.Reason, Message: loop.Summary, DecidedBy: m.Verdict.DecidedBy}, Next: loop.Until}
	}
	if m.Verdict.Status == health.Current {
		return Result{Verdict: m.Verdict, StartedAt: b.ChangedAt}
	}
	result := Result{Verdict: m.Verdict}
	p := newCandidates(m).stateOf(b.pod)
	if m.Verdict.Reason != p.trouble.Reason {
		return result
	}
	if p.trouble.Severity == podstate.Starting {
		if p.trouble = whyNotStarting(m, p, ""); p.trouble.Severity == podstate.Blocked && !p.trouble.Since.IsZero() {
			if at := p.trouble.Since.Add(b.patience.StuckAfter(m.StuckAfter)); at.After(m.Now) {
				result.Next = at
			} else {
				result.Status = health.Failed
			}
		}
	}
	found := causeOf(m, p, "")
	result.Reason, result.Message = found.Reason, found.text
	if found.Severity == podstate.Blocked && p.loop == nil {
		result.Message += b.patience.Complaint()
	}
	return result
}
