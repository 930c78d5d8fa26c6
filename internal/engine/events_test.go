package engine_test

import (
	"strings"
	"testing"

	"k8s.io/client-go/tools/record"

	"rollcall.dev/rollcall/internal/engine/enginetest"
)

func TestARoutineChangeGetsNoEventUnlessItHasACauseOrLasts(t *testing.T) {
	for steps, want := range map[string]string{
		"rolling, 110s, up, 1h":                 "",
		"apply 2, create 2, 1m, up, 1h":         "",
		"rolling, 121s":                         "Warning NotReady",
		"rolling, 1h, up":                       "Warning NotReady, Normal Ready",
		"rolling, 5s, refused, 5s, rolling, up": "Warning NotReady, Normal Ready",
		"rolling, 5s, deadline":                 "Warning Stalled",
		"delete, 1s":                            "Warning NotReady",
	} {
		enginetest.Run(t, noon, func(t *testing.T, h *enginetest.Harness) {
			events := record.NewFakeRecorder(10)
			h.Config.Recorder = events
			(&story{t: t, h: h}).play(found + steps + ", 2s")
			var got []string
			for len(events.Events) > 0 {
				got = append(got, strings.Join(strings.Fields(<-events.Events)[:2], " "))
			}
			if strings.Join(got, ", ") != want {
				t.Errorf("after %s: got %q, want %q", steps, got, want)
			}
		})
	}
}
