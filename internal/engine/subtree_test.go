package engine_test

import (
	"errors"
	"fmt"
	"testing"
	"time"

	"k8s.io/apimachinery/pkg/types"

	"rollcall.dev/rollcall/internal/engine/enginetest"
	"rollcall.dev/rollcall/internal/groupstatus"
	kpt "rollcall.dev/rollcall/pkg/apis/kpt/v1alpha1"
)

// chain puts a Deployment some levels of subgroups below the group shop.
func chain(t *testing.T, h *enginetest.Harness, levels int, status string) {
	t.Helper()
	web, above := deployment(t, 1, status), shop
	h.Put(web)
	for level := range levels {
		child := fmt.Sprint("level", level)
		h.Edit(above, subgroups(child))
		above = keyOf(child)
	}
	h.List(above, web)
	h.Start()
	h.Advance(10 * time.Second)
}

func statesAt(h *enginetest.Harness, key types.NamespacedName, generation int64) map[groupstatus.State]bool {
	states := map[groupstatus.State]bool{}
	for _, write := range h.Writes(key) {
		if write.Group.Generation == generation {
			states[groupstatus.Read(write.Group).State] = true
		}
	}
	return states
}

func TestANewRevisionIsNotJudgedByTheOldStateOfItsSubtree(t *testing.T) {
	for _, c := range []struct {
		before, after string
		old, want     groupstatus.State
	}{
		{available, rolling, groupstatus.Ready, groupstatus.NotReady},
		{available, timedOut, groupstatus.Ready, groupstatus.Failed},
		{timedOut, rolling, groupstatus.Failed, groupstatus.NotReady},
		{timedOut, available, groupstatus.Failed, groupstatus.Ready},
	} {
		for _, levels := range []int{0, 1, 3} {
			// A watch that stays behind is replaced by a new list.
			for _, released := range []bool{true, false} {
				t.Run(fmt.Sprint(c.old, " to ", c.want, ", ", levels, " levels, released ", released), func(t *testing.T) {
					enginetest.Run(t, noon, func(t *testing.T, h *enginetest.Harness) {
						chain(t, h, levels, c.before)
						expectState(t, h, shop, c.old, "")

						release := h.Cluster.Hold("deployments")
						h.Put(deployment(t, 2, c.after))
						h.Edit(shop, revision("2"))
						h.Advance(time.Second)
						expectState(t, h, shop, groupstatus.Unknown, "generation")
						expectMetric(t, h, "rollcall_groups_held", "ConfirmingMembers=1")
						if released {
							release()
						}

						h.Advance(10 * time.Second)
						expectState(t, h, shop, c.want, "")
						if statesAt(h, shop, h.Group(shop).Generation)[c.old] {
							t.Errorf("the new revision was %s for a while", c.old)
						}
					})
				})
			}
		}
	}
}

func TestAParentIsReadyAtOnceIfNothingBelowItChanged(t *testing.T) {
	enginetest.Run(t, noon, func(t *testing.T, h *enginetest.Harness) {
		chain(t, h, 2, available)
		defer h.Cluster.Hold("deployments")()
		h.Edit(shop, revision("2"))
		expectState(t, h, shop, groupstatus.Ready, "1/1 current")
	})
}

// The check before Stalled covers only the failed subgroups, so it cannot stand in for the one before Ready.
func TestACheckOfOneSubgroupDoesNotVouchForAnother(t *testing.T) {
	enginetest.Run(t, noon, func(t *testing.T, h *enginetest.Harness) {
		job := func(condition string) string {
			return `apiVersion: batch/v1, kind: Job, metadata: {namespace: shop, name: migrate}, status: {conditions: [{type: ` + condition + `, status: "True"}]}`
		}
		web, failed := deployment(t, 1, available), parse(t, "%s", job("Failed"))
		h.Put(web, failed)
		h.List(keyOf("front"), web)
		h.List(keyOf("jobs"), failed)
		h.Edit(shop, subgroups("front", "jobs"))
		h.Start()
		h.Advance(10 * time.Second)

		defer h.Cluster.Hold("deployments")()
		h.Put(deployment(t, 2, rolling))
		h.Edit(shop, revision("2"))
		expectState(t, h, shop, groupstatus.Failed, "jobs")
		h.Put(parse(t, "%s", job("Complete")))
		h.Advance(10 * time.Second)
		expectState(t, h, shop, groupstatus.NotReady, "front")
		if statesAt(h, shop, 2)[groupstatus.Ready] {
			t.Error("the new revision was Ready for a while")
		}
	})
}

func TestAParentDoesNotFailOnTheStateFromBeforeItsSubgroupsApply(t *testing.T) {
	enginetest.Run(t, noon, func(t *testing.T, h *enginetest.Harness) {
		sourceIs := func(status kpt.Status) func(*kpt.ResourceGroup) {
			source := groupstatus.Source{ObjectRef: kpt.ObjectRef{Kind: "Application", Name: "shop"}, Status: status}
			return func(group *kpt.ResourceGroup) {
				group.Annotations = map[string]string{kpt.AnnotationSourceStatus: source.Annotation()}
			}
		}
		h.Edit(keyOf("level0"), sourceIs(kpt.InProgress))
		chain(t, h, 1, timedOut)
		defer h.Cluster.Hold("deployments")()
		h.Put(deployment(t, 2, available))
		h.Edit(keyOf("level0"), sourceIs(kpt.Current))
		h.Advance(10 * time.Second)
		expectState(t, h, shop, groupstatus.Ready, "")
		if statesAt(h, shop, 1)[groupstatus.Failed] {
			t.Error("the parent was Failed for a while")
		}
	})
}

func TestASubgroupThatCannotBeWrittenHidesNoOtherFailure(t *testing.T) {
	for _, through := range []string{"shop", "jobs"} {
		enginetest.Run(t, noon, func(t *testing.T, h *enginetest.Harness) {
			chain(t, h, 1, timedOut)
			h.RefuseWrites(keyOf("level0"), errors.New("connection refused"))
			job := parse(t, `apiVersion: batch/v1, kind: Job, metadata: {namespace: shop, name: migrate}, status: {conditions: [{type: Failed, status: "True"}]}`)
			h.Put(deployment(t, 2, available), job)
			h.Edit(shop, revision("2"))
			expectMetric(t, h, "rollcall_groups_held", "SubgroupOutdated=1 WriteFailed=1")

			h.List(keyOf(through), job)
			h.Edit(shop, subgroups("level0", "jobs"))
			h.Advance(time.Second)
			expectState(t, h, shop, groupstatus.Failed, "")
		})
	}
}

func TestAForbiddenKindIsUnknownAndHoldsNoWrite(t *testing.T) {
	enginetest.Run(t, noon, func(t *testing.T, h *enginetest.Harness) {
		h.Cluster.Forbid("deployments")
		chain(t, h, 0, available)
		h.Edit(shop, revision("2"))
		expectState(t, h, shop, groupstatus.NotReady, "Forbidden")
	})
}
