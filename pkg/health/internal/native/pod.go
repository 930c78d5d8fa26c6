package native

import (
	"slices"
	"time"

	"rollcall.dev/rollcall/internal/field"
	"rollcall.dev/rollcall/internal/podstate"
	"rollcall.dev/rollcall/pkg/health/internal/finding"
)

func pod(obj field.Object, now time.Time) finding.Finding {
	state := podstate.Read(obj, now)
	f := finding.InProgress(state.Trouble.Reason, state.Trouble.Message())
	switch state.Trouble.Severity {
	case podstate.None:
		f = finding.Current()
	case podstate.Ended:
		f = finding.Failed(f.Reason, f.Message)
	case podstate.Blocked:
		f = f.FailedOnceStuck(state.Trouble.Since)
	default:
	}
	for _, loop := range slices.Backward(state.Loops) {
		f = finding.Failed(loop.Reason, loop.Message()).After(loop.Until, 0, f)
	}
	return f
}
