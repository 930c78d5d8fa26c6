package othercontroller

import (
	"testing"
	"time"

	"rollcall.dev/rollcall/internal/kube/reflector"
)

func TestLeaseState(t *testing.T) {
	noon := time.Date(2026, 3, 1, 12, 0, 0, 0, time.UTC)
	live, failing := reflector.Health{Phase: reflector.Live}, reflector.Health{Phase: reflector.Failing}
	renewed := func(offset time.Duration) leaseRecord {
		return leaseRecord{holder: "them", renewedAt: noon.Add(offset), duration: 15 * time.Second}
	}
	type step struct {
		at     time.Duration
		record leaseRecord
		health reflector.Health
		held   bool
	}
	for name, steps := range map[string][]step{
		"no lease":            {{0, leaseRecord{}, live, false}},
		"lapsed long ago":     {{0, renewed(-time.Hour), live, false}},
		"held, then lapses":   {{0, renewed(-time.Second), live, true}, {14 * time.Second, renewed(-time.Second), live, false}},
		"released":            {{0, renewed(0), live, true}, {time.Second, leaseRecord{renewedAt: noon, duration: time.Minute}, live, false}},
		"their clock is slow": {{0, renewed(-time.Hour), live, false}, {2 * time.Second, renewed(2*time.Second - time.Hour), live, true}},
		"their clock is fast": {{0, renewed(time.Hour), live, true}, {15 * time.Second, renewed(time.Hour), live, false}},
		"no longer permitted": {{0, renewed(0), live, true}, {time.Second, renewed(0), reflector.Health{Phase: reflector.Failing, Reason: "Forbidden"}, false}},
		"watch is down":       {{0, renewed(0), live, true}, {time.Hour, renewed(0), failing, true}, {time.Hour, renewed(0), live, false}},
	} {
		var state leaseState
		for i, s := range steps {
			if state = state.next(s.record, s.health, noon.Add(s.at)); state.held != s.held {
				t.Errorf("%s, step %d: held = %t", name, i, state.held)
			}
		}
	}
}
