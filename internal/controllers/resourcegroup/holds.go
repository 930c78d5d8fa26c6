package resourcegroup

import (
	"context"
	"slices"
	"time"

	"rollcall.dev/rollcall/internal/groupstatus"
	kpt "rollcall.dev/rollcall/pkg/apis/kpt/v1alpha1"
)

const (
	// kptPause covers the time between kpt's write of the spec and of the status.
	kptPause = 2 * time.Second
	// kptPendingLimit ends the wait for an apply that may have died.
	kptPendingLimit = 5 * time.Minute
	// podPatience is how long news waits for the pods that would explain it.
	podPatience = time.Second
)

// keepsStill reports whether a write could get in a syncer's way, and for how long.
func (p *pass) keepsStill() (delay time.Duration, still bool) {
	observed := p.object.Status.ObservedGeneration == p.object.Generation
	switch groupstatus.SyncerOf(p.object) {
	case groupstatus.ConfigSync:
		return untilTouched, !observed
	case groupstatus.Kpt:
		// kpt does not retry: a write of ours between its read and its write fails the apply.
		until := p.kptPendingUntil()
		if pauseEnd := p.group.SpecSeenAt.Add(kptPause); pauseEnd.After(until) && (!p.group.Inherited || !observed) {
			until = pauseEnd
		}
		return until.Sub(p.now), until.After(p.now)
	default:
		return 0, false
	}
}

// kptPendingUntil times the entries that kpt left Pending. Those that carry our
// condition are of an apply that died: the next one writes them afresh.
func (p *pass) kptPendingUntil() time.Time {
	pending := slices.ContainsFunc(p.object.Status.ResourceStatuses, func(entry kpt.ResourceStatus) bool {
		return entry.Actuation == kpt.ActuationPending && kpt.FindCondition(entry.Conditions, kpt.ConditionHealthy) == nil
	})
	if !pending {
		p.memory.pendingSince = time.Time{}
		return time.Time{}
	}
	if p.memory.pendingSince.IsZero() {
		p.memory.pendingSince = p.now
	}
	return p.memory.pendingSince.Add(kptPendingLimit)
}

// holdsBack reports whether a new status claims more than is known yet.
func (p *pass) holdsBack(ctx context.Context, next outcome, confirmed bool) (delay time.Duration, held bool) {
	wasReady := func() bool { return groupstatus.Read(p.object).State == groupstatus.Ready }
	ready := next.holds(kpt.ConditionReady)

	// A watch that is not live may keep a group Ready, but never make it so, nor
	// answer for an apply. It will be live or failing within the grace.
	if next.view.Interrupted && (ready || !p.memory.answered) && !wasReady() {
		return untilTouched, true
	}

	if ready && len(p.group.Links) > 0 && !wasReady() && p.doubtsSubgroups(next.view) {
		return subgroupRecheck, true
	}

	if next.view.AwaitsPods {
		if p.group.Inherited && !wasReady() {
			return untilTouched, true // The stored status may hold the cause already.
		}
		if p.memory.podsAwaitedSince.IsZero() {
			p.memory.podsAwaitedSince = p.now
		}
		if delay := p.memory.podsAwaitedSince.Add(podPatience).Sub(p.now); delay > 0 {
			return delay, true
		}
	}

	// Pipelines pass on Ready and fail on Stalled, so neither may rest on the
	// members as they were before the apply. A group that reads as Ready has
	// passed this check, and must not stay Ready while it is repeated.
	listedBefore := !next.view.OldestList.IsZero() && !next.view.OldestList.After(p.group.AppliedAt)
	if listedBefore && !confirmed && (ready || next.holds(kpt.ConditionStalled)) && !wasReady() {
		if p.memory.confirmation == nil {
			p.memory.confirmation = p.Watches.Confirm(ctx, p.key, p.group.AppliedAt)
		}
		return untilTouched, true
	}
	return 0, false
}
