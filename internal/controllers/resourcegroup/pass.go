package resourcegroup

import (
	"context"
	"fmt"
	"runtime/debug"
	"time"

	"github.com/go-logr/logr"
	"k8s.io/apimachinery/pkg/types"

	"rollcall.dev/rollcall/internal/aggregate"
	"rollcall.dev/rollcall/internal/groupstatus"
	"rollcall.dev/rollcall/internal/groupstore"
	"rollcall.dev/rollcall/internal/resourcemap"
	kpt "rollcall.dev/rollcall/pkg/apis/kpt/v1alpha1"
)

// untilTouched, as a delay, waits for the Root controller to send the group again.
const untilTouched time.Duration = 0

// pass is one reconcile of one group.
type pass struct {
	*reconciler
	key    types.NamespacedName
	group  *groupstore.Group
	memory *memory
	// object is the newest version known, which may be our own last write.
	object *kpt.ResourceGroup
	now    time.Time
}

// run returns the delay until the next pass.
func (p *pass) run(ctx context.Context) time.Duration {
	if delay := p.memory.retryAt.Sub(p.now); delay > 0 {
		return delay
	}
	if groupstatus.StatusDisabled(p.object) {
		return p.clear(ctx)
	}
	if delay, still := p.keepsStill(); still {
		return delay
	}
	if delay := p.memory.pace.delay(p.now); delay > 0 {
		return delay
	}

	// Read before the view is taken, so that the view has what was confirmed.
	confirmed := p.memory.confirmation != nil && p.memory.confirmation.Done()
	outcome, known := p.compute(logr.FromContextOrDiscard(ctx))
	if !known {
		return untilTouched
	}
	if !aggregate.Equal(outcome.status, p.object.Status) {
		if delay, held := p.holdsBack(ctx, outcome, confirmed); held {
			return delay
		}
		if delay, written := p.write(ctx, outcome.status); !written {
			return delay
		}
	}
	p.report(outcome)
	if next := outcome.view.NextChange; !next.IsZero() {
		return max(time.Until(next), time.Millisecond)
	}
	return untilTouched
}

func (p *pass) clear(ctx context.Context) time.Duration {
	if aggregate.Equal(kpt.ResourceGroupStatus{}, p.object.Status) {
		return untilTouched
	}
	delay, _ := p.write(ctx, kpt.ResourceGroupStatus{})
	return delay
}

// outcome is a computed status, and what it rests on.
type outcome struct {
	view    resourcemap.View
	members []groupstatus.Component
	status  kpt.ResourceGroupStatus
}

func (o outcome) holds(conditionType string) bool {
	return isTrue(o.status.Conditions, conditionType)
}

func isTrue(conditions []kpt.Condition, conditionType string) bool {
	condition := kpt.FindCondition(conditions, conditionType)
	return condition != nil && condition.Status == kpt.ConditionTrue
}

// compute reports false while the group is not indexed or a first list is
// under way. A panic gives a status that says so.
func (p *pass) compute(log logr.Logger) (result outcome, known bool) {
	defer func() {
		if failure := recover(); failure != nil {
			err := fmt.Errorf("computing this group's status failed: %v", failure)
			p.Metrics.CountPanic("reconcile")
			log.Error(err, "Recovered from a panic", "stack", string(debug.Stack()))
			result, known = outcome{status: aggregate.Broken(p.object, err.Error(), p.now)}, true
		}
	}()
	view, cycle, known := p.gather()
	if !known {
		return outcome{}, false
	}
	whole := aggregate.Compute(aggregate.Input{Group: p.object, Members: view.Members, Subgroups: view.Subgroups, Cycle: cycle, Now: p.now})
	result = outcome{view: view, members: whole.Members}
	if p.memory.tooLargeAt == p.object.Generation {
		result.status = aggregate.Smallest(p.object, whole.Status)
	} else {
		result.status = aggregate.Fit(p.object, whole.Status)
	}
	p.Metrics.ObserveReconcile(kpt.FindCondition(whole.Status.Conditions, kpt.ConditionStalled).Reason, time.Since(p.now))
	return result, true
}
