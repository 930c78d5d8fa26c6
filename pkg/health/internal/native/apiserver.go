package native

import (
	"cmp"

	"rollcall.dev/rollcall/internal/field"
	"rollcall.dev/rollcall/internal/reasons"
	"rollcall.dev/rollcall/pkg/health/internal/finding"
)

// flowSchema is ignored by the API server while its priority level does not exist.
func flowSchema(obj field.Object) finding.Finding {
	switch c := obj.Condition("Dangling"); c.Truth {
	case field.False:
		return finding.Current()
	case field.True:
		return finding.InProgress(c.Type, c.Message).FailedOnceStuck(c.Since())
	default:
		return finding.NoStatus()
	}
}

// admissionPolicy is enforced whether or not its types have been checked, and whatever the check found.
func admissionPolicy(obj field.Object) finding.Finding {
	if found := obj.Status.Map("typeChecking").Maps("expressionWarnings"); len(found) > 0 {
		return finding.Note(reasons.TypeCheckFailed, found[0].String("fieldRef")+": "+found[0].String("warning"))
	}
	return finding.Current()
}

func serviceCIDR(obj field.Object) finding.Finding { return trueBeforeStuck(obj, "Ready") }

// storageVersion has API servers that disagree during every upgrade of a cluster.
func storageVersion(obj field.Object) finding.Finding {
	if c := obj.Condition("AllEncodingVersionsEqual"); c.Truth == field.False {
		return finding.InProgress(cmp.Or(c.Reason, reasons.NotReady), c.Message)
	}
	return finding.Current()
}

// component has its conditions at the top level.
func component(obj field.Object) finding.Finding {
	obj.Status = obj.Root
	return trueBeforeStuck(obj, "Healthy")
}
