package engine_test

import (
	"fmt"
	"slices"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"rollcall.dev/rollcall/internal/engine/enginetest"
	"rollcall.dev/rollcall/internal/groupstatus"
)

func TestATraceOfARealRolloutReplays(t *testing.T) {
	trace := enginetest.ReadTrace(t, "testdata/node/rollout-to-bad-image.jsonl.gz")
	enginetest.Run(t, trace[0].At, func(t *testing.T, h *enginetest.Harness) {
		h.Put(trace[0].Object)
		h.List(shop, trace[0].Object)
		h.Start()
		h.Replay(trace[1:])
		h.Advance(time.Minute)

		var states []string
		for _, write := range h.Writes(shop) {
			states = append(states, fmt.Sprint(groupstatus.Read(write.Group).State))
		}
		if diff := cmp.Diff([]string{"NotReady", "Ready", "NotReady", "Failed", "NotReady", "Ready"}, slices.Compact(states)); diff != "" {
			t.Errorf("(-want +got):\n%s", diff)
		}
		if watches := h.Cluster.Watches("pods"); watches > 0 {
			t.Errorf("%d watches of pods are left", watches)
		}
	})
}
