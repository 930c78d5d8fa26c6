package native

import (
	"cmp"

	"rollcall.dev/rollcall/internal/field"
	"rollcall.dev/rollcall/internal/reasons"
	"rollcall.dev/rollcall/pkg/health/internal/finding"
)

// badEnd reports the condition with which a request has ended badly.
func badEnd(obj field.Object) (finding.Finding, bool) {
	for _, name := range [...]string{"Denied", "Failed"} {
		if c := obj.Condition(name); c.Truth == field.True {
			return finding.Failed(cmp.Or(c.Reason, c.Type), c.Message), true
		}
	}
	return finding.Finding{}, false
}

// signingRequest is never stuck: it may be a person who approves.
func signingRequest(obj field.Object) finding.Finding {
	switch f, refused := badEnd(obj); {
	case refused:
		return f
	case obj.Status.String("certificate") != "":
		return finding.Current()
	case obj.Condition("Approved").Truth == field.True:
		return finding.InProgress(reasons.Pending, "it is approved, but "+cmp.Or(obj.Spec.String("signerName"), "its signer")+" has not signed it")
	}
	return finding.InProgress(reasons.Pending, "nobody has approved it")
}

// doneWhen is for a request that ends, well or badly, with a condition.
func doneWhen(conditionType string) judge {
	return timeless(func(obj field.Object) finding.Finding {
		switch f, refused := badEnd(obj); {
		case refused:
			return f
		case obj.Condition(conditionType).Truth == field.True:
			return finding.Current()
		}
		return finding.InProgress(reasons.Pending, "it has not finished")
	})
}
