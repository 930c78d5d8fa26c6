package resourcegroup

import (
	"context"
	"time"

	"github.com/go-logr/logr"
	"k8s.io/apimachinery/pkg/types"

	"rollcall.dev/rollcall/internal/groupstatus"
	"rollcall.dev/rollcall/internal/groupstore"
	"rollcall.dev/rollcall/internal/kube"
	kpt "rollcall.dev/rollcall/pkg/apis/kpt/v1alpha1"
)

// fetch reads the whole of a Partial group. Without one it returns when to try
// again, or zero if the group is gone.
func (r *reconciler) fetch(ctx context.Context, key types.NamespacedName) (_ *groupstore.Group, again time.Time) {
	whole, err := r.Groups.Fetch(ctx, r.Client, key)
	if err != nil {
		logr.FromContextOrDiscard(ctx).Info("Cannot read the group; retrying", "cause", err.Error())
		return nil, r.Clock.Now().Add(kube.MaxRetryDelay)
	}
	return whole, time.Time{}
}

// complete brings back a group for which there is room now. The store then has it sent again.
func (r *reconciler) complete(ctx context.Context, key types.NamespacedName) time.Time {
	whole, again := r.fetch(ctx, key)
	if whole != nil {
		r.Groups.Complete(key, whole)
	}
	return again
}

// runPastLimit holds the whole group only for this pass: a write must keep what a syncer has written.
func (p *pass) runPastLimit(ctx context.Context) (again time.Time) {
	handingBack := p.OtherControllerActive != nil && p.OtherControllerActive()
	if p.group.SaysPastLimit() && !handingBack {
		p.finish(computed{})
	} else {
		var whole *groupstore.Group
		// With another version, the watch has news that may end the refusal.
		if whole, again = p.fetch(ctx, p.key); whole == nil || whole.Object.ResourceVersion != p.group.Object.ResourceVersion {
			return again
		}
		p.stored = stored{object: whole.WithEntries(), state: whole.State}
		again, p.history.lastWrite = p.run(ctx), nil
	}
	if status := p.object.Status; !handingBack && kpt.FindCondition(status.Conditions, groupstatus.ConditionPastLimit) != nil && p.history.decision.Hold == "" {
		p.Metrics.SetGroup(p.key, summarize(computed{status: status}, p.stored))
	}
	return again
}
