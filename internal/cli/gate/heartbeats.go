package gate

import (
	"slices"

	"rollcall.dev/rollcall/internal/groupstatus"
)

// deferWhileOverdue keeps a wait from passing or failing on a controller that may
// have died, even at the time-out. If a successor beats in time, no hold starts again.
func deferWhileOverdue(decision *Decision) {
	if decision.Outcome != Ready && decision.Outcome != Failed {
		return
	}
	if i := slices.IndexFunc(decision.Decisive, (*groupstatus.Node).HeartbeatOverdue); i >= 0 {
		decision.Hold = 0
		decision.Deferred = "the status of " + decision.Decisive[i].Path() + " may not be live: Rollcall's heartbeat is overdue"
	}
}
