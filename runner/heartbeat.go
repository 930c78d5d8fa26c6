package runner

import (
	"slices"
	"time"

	"k8s.io/apimachinery/pkg/types"

	"rollcall.dev/rollcall/internal/engine"
	"rollcall.dev/rollcall/internal/groupstatus"
	"rollcall.dev/rollcall/internal/heartbeat"
	"rollcall.dev/rollcall/internal/kube/reflector"
	"rollcall.dev/rollcall/internal/metrics"
	"rollcall.dev/rollcall/internal/othercontroller"
)

// firstPassPatience is how long the first beat waits for every group to be
// checked. Meanwhile the predecessor's beat stands, so a quick restart does not show.
const firstPassPatience = 10 * time.Second

func (p *process) newHeartbeat() *heartbeat.Sender {
	election := leaseOf(p.target, p.opts)
	sender := &heartbeat.Sender{
		Client: p.target.client, Shard: heartbeat.NewShard(p.opts.policy.Namespace, p.opts.policy.Filter),
		OwnNamespace: election.Namespace, Log: p.log.WithName("heartbeat"),
	}
	if p.opts.leaderElection {
		sender.Election = &election
	}
	return sender
}

// term is the heartbeat.Process of one term as leader.
type term struct {
	engine  *engine.Engine
	other   *othercontroller.Detector
	metrics *metrics.Store
	began   time.Time
}

// Serving implements heartbeat.Process.
func (t term) Serving() bool {
	return t.engine.Synced() && t.engine.Groups.Health().Phase == reflector.Live && !t.other.Active() &&
		(time.Since(t.began) > firstPassPatience || len(t.unchecked()) == 0)
}

// Outdated implements heartbeat.Process.
func (t term) Outdated() []types.NamespacedName {
	return append(t.metrics.Outdated(), t.unchecked()...)
}

// unchecked returns the groups that could end a wait with a status from before this term.
func (t term) unchecked() []types.NamespacedName {
	return slices.DeleteFunc(t.engine.Groups.Keys(), func(key types.NamespacedName) bool {
		group := t.engine.Groups.Get(key)
		return group == nil || !group.Inherited || !group.Tracked() ||
			group.State != groupstatus.Ready && group.State != groupstatus.Failed || t.metrics.Measured(key)
	})
}
