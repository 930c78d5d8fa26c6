package engine_test

import (
	"fmt"
	"sync/atomic"
	"testing"
	"time"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"rollcall.dev/rollcall/internal/engine/enginetest"
	"rollcall.dev/rollcall/internal/groupstatus"
	kpt "rollcall.dev/rollcall/pkg/apis/kpt/v1alpha1"
)

func byConfigSync(actuation kpt.Actuation) func(*kpt.ResourceGroup) {
	return applyAs(kpt.LabelManagedBy, kpt.ManagedByConfigSync, actuation)
}

// startLargeGroup lists a Deployment and 999 ConfigMaps.
func startLargeGroup(t *testing.T, h *enginetest.Harness) {
	t.Helper()
	members := []*unstructured.Unstructured{deployment(t, 1, available)}
	for i := len(members); i < 1000; i++ {
		members = append(members, parse(t, `apiVersion: v1, kind: ConfigMap, metadata: {namespace: shop, name: %s}`, fmt.Sprint("settings-", i)))
	}
	h.Put(members...)
	h.List(shop, members...)
	h.Start()
}

func TestALargeFlappingGroupLeavesRoomForConfigSync(t *testing.T) {
	enginetest.Run(t, noon, func(t *testing.T, h *enginetest.Harness) {
		startLargeGroup(t, h)
		writesInAMinute := func(actuation kpt.Actuation) int {
			before := len(h.Writes(shop))
			h.Edit(shop, byConfigSync(actuation))
			for range 43 {
				h.Put(deployment(t, 1, rolling))
				h.Advance(700 * time.Millisecond)
				if groupstatus.Read(h.Group(shop)).State == groupstatus.Ready {
					t.Fatal("the group stays Ready while a member is not")
				}
				h.Put(deployment(t, 1, available))
				h.Advance(700 * time.Millisecond)
			}
			return len(h.Writes(shop)) - before
		}
		if applying, applied := writesInAMinute(kpt.ActuationPending), writesInAMinute(kpt.ActuationSucceeded); applying > 3 || applied > 13 {
			t.Errorf("%d writes during the apply, and %d after it", applying, applied)
		}
		h.Advance(10 * time.Second)
		expectState(t, h, shop, groupstatus.Ready, "1000/1000")
	})
}

func TestOurConditionsGoOnceTheOtherControllerIsSeen(t *testing.T) {
	enginetest.Run(t, noon, func(t *testing.T, h *enginetest.Harness) {
		var active, seen atomic.Bool
		h.Config.OtherControllerActive, h.Config.OtherControllerSeen = active.Load, seen.Load
		readyShop(t, h)
		h.Edit(shop, func(group *kpt.ResourceGroup) {
			group.Status.Conditions = append(group.Status.Conditions, kpt.Condition{Type: "Audited", Status: kpt.ConditionTrue})
		})
		before := len(h.Writes(shop))
		expect := func(when, conditions string, writes int) {
			t.Helper()
			h.Engine.Resync()
			h.Advance(time.Minute)
			var types []string
			for _, condition := range h.Group(shop).Status.Conditions {
				types = append(types, condition.Type)
			}
			if got := len(h.Writes(shop)) - before; fmt.Sprint(types) != conditions || got != writes {
				t.Errorf("%s: the conditions are %v after %d writes", when, types, got)
			}
		}
		active.Store(true)
		expect("before the lease is read", "[Reconciling Stalled Ready Audited]", 0)
		seen.Store(true)
		expect("while it is held", "[Reconciling Stalled Audited]", 1)
		active.Store(false)
		seen.Store(false)
		expect("after it has lapsed", "[Reconciling Stalled Ready Audited]", 2)
	})
}

func TestARootSyncThatIsNotServedHoldsNothingUp(t *testing.T) {
	enginetest.Run(t, noon, func(t *testing.T, h *enginetest.Harness) {
		readyShop(t, h)
		h.Edit(shop, func(group *kpt.ResourceGroup) {
			byConfigSync(kpt.ActuationSucceeded)(group)
			group.Labels[groupstatus.LabelSyncKind], group.Labels[groupstatus.LabelSyncName] = groupstatus.KindRootSync, "shop"
		})
		for _, wait := range []time.Duration{time.Second, time.Minute} {
			h.Advance(wait)
			expectState(t, h, shop, groupstatus.Ready, "1/1")
		}
	})
}

func TestALargeGroupDoesNotStayFailedAfterItsFailure(t *testing.T) {
	enginetest.Run(t, noon, func(t *testing.T, h *enginetest.Harness) {
		startLargeGroup(t, h)
		h.Edit(shop, byConfigSync(kpt.ActuationSucceeded))
		for _, step := range []struct {
			status string
			want   groupstatus.State
		}{{rolling, groupstatus.NotReady}, {timedOut, groupstatus.Failed}, {rolling, groupstatus.NotReady}} {
			h.Put(deployment(t, 1, step.status))
			h.Advance(2 * time.Second)
			expectState(t, h, shop, step.want, "")
		}
	})
}
