package health

import (
	"time"

	"k8s.io/apimachinery/pkg/runtime/schema"

	"rollcall.dev/rollcall/internal/field"
	"rollcall.dev/rollcall/internal/flux"
	"rollcall.dev/rollcall/internal/podstate"
	"rollcall.dev/rollcall/pkg/health/internal/finding"
)

// judgeFluxConsumer stands in for a built-in rule, since mirrors and refinements must read these kinds in the same way.
func judgeFluxConsumer(gk schema.GroupKind, obj field.Object, stuckAfter time.Duration) finding.Finding {
	v := flux.ReadConsumer(gk, obj).Judge(flux.Spec{})
	f := finding.Finding{Status: v.Status, Reason: v.Reason, Message: v.Message}
	if !v.Failing {
		return f
	}
	patience := podstate.PatienceOf(obj)
	return f.FailedOnceStuck(v.Since).WithPatience(patience.StuckAfter(stuckAfter), patience.Complaint())
}
