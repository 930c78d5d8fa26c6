package engine_test

import (
	"strings"
	"testing"
	"time"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/client-go/tools/record"

	"rollcall.dev/rollcall/internal/engine/enginetest"
	"rollcall.dev/rollcall/internal/groupstatus"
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

func TestAPodThatMovesWithItsVolumeIsNoOutageUnlessThatLasts(t *testing.T) {
	for took, want := range map[time.Duration]string{90 * time.Second: "", 3 * time.Minute: "Recovered FailedAttachVolume"} {
		enginetest.Run(t, noon, func(t *testing.T, h *enginetest.Harness) {
			events, histories, all := record.NewFakeRecorder(10), h.KeepHistories(), keyOf("all")
			h.Config.Recorder = events
			db := func(ready int) *unstructured.Unstructured {
				return parse(t, `apiVersion: apps/v1, kind: StatefulSet, metadata: {namespace: shop, name: db, generation: 1}, spec: {replicas: 1},
					status: {observedGeneration: 1, replicas: 1, currentReplicas: 1, updatedReplicas: 1, readyReplicas: %d, availableReplicas: %[1]d}`, ready)
			}
			h.Put(db(1))
			h.List(shop, db(1))
			h.Edit(all, subgroups("shop"))
			h.Start()
			h.Advance(time.Second)
			expectState(t, h, all, groupstatus.Ready, "")
			before := len(events.Events)
			h.Put(db(0), podOf(t, "apps/v1", "StatefulSet", "db", creating), warning(t, "Pod, name: db-0", "FailedAttachVolume", "Multi-Attach error", 0, 0))
			h.Advance(took)
			expectState(t, h, shop, groupstatus.NotReady, "FailedAttachVolume")
			h.Put(db(1))
			h.Advance(time.Minute)
			for _, key := range []types.NamespacedName{shop, all} {
				if got := retell(histories.Entries(key)); got != want {
					t.Errorf("after %s, %s has %q, want %q", took, key, got, want)
				}
			}
			if (len(events.Events) == before) != (want == "") {
				t.Errorf("after %s: %d Events", took, len(events.Events)-before)
			}
		})
	}
}
