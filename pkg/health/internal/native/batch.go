package native

import (
	"cmp"

	"rollcall.dev/rollcall/internal/field"
	"rollcall.dev/rollcall/internal/reasons"
	"rollcall.dev/rollcall/pkg/health/internal/finding"
)

func job(obj field.Object) finding.Finding {
	// FailureTarget is the same news, while the last pods are being stopped.
	for _, name := range [...]string{"Failed", "FailureTarget"} {
		if c := obj.Condition(name); c.Truth == field.True {
			return finding.Failed(cmp.Or(c.Reason, reasons.JobFailed), cmp.Or(c.Message, "the job has failed"))
		}
	}
	switch {
	case obj.Condition("Complete").Truth == field.True:
		return finding.Current()
	case obj.Spec.True("suspend"):
		return suspended()
	case obj.Spec["suspend"] == nil && obj.Condition("Suspended").Truth == field.True:
		return suspended()
	}
	return finding.InProgress(reasons.JobNotComplete, "the job has not finished")
}

func suspended() finding.Finding { return finding.Note(reasons.Suspended, "spec.suspend is set") }

// cronJob is Current after a failed run too: a new spec that mends it cannot
// prove itself before the next one, which may be days away.
func cronJob(obj field.Object) finding.Finding {
	switch {
	case obj.Spec.True("suspend"):
		return suspended()
	case len(obj.Status.Maps("active")) == 0 && obj.Status.Time("lastSuccessfulTime").Before(obj.Status.Time("lastScheduleTime")):
		return finding.Note(reasons.LastRunFailed, "the last scheduled job did not succeed")
	}
	return finding.Current()
}
