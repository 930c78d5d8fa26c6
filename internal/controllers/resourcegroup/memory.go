package resourcegroup

import (
	"sync"
	"time"

	"k8s.io/apimachinery/pkg/types"

	"rollcall.dev/rollcall/internal/groupstore"
	"rollcall.dev/rollcall/internal/kube"
	"rollcall.dev/rollcall/internal/kube/reflector"
	"rollcall.dev/rollcall/internal/watch"
	kpt "rollcall.dev/rollcall/pkg/apis/kpt/v1alpha1"
)

// memory is what one pass over a group leaves for the next. Losing it, as on a
// restart, changes when a status is written but never what it says.
type memory struct {
	uid types.UID
	// appliedAt is the group's AppliedAt that sinceApply is about.
	appliedAt time.Time
	sinceApply

	// written is our last write until the store has it.
	written *kpt.ResourceGroup

	retryAt time.Time
	backoff kube.Backoff
	// failure is the sort of write error that was last logged.
	failure writeFailure
	// tooLargeAt is the generation for which only the smallest status is accepted.
	tooLargeAt int64

	podsAwaitedSince time.Time

	// changedAt is when the oldest change not yet written was observed.
	changedAt       time.Time
	readyGeneration int64
	announced       *standing
}

// sinceApply starts afresh with each apply. That goes for the pace too: the
// syncer sets how often it is answered, not the members.
type sinceApply struct {
	// answered is true once the cluster holds a status that we computed.
	answered     bool
	confirmation *watch.Confirmation
	pace         pace
	pendingSince time.Time
}

// newest spares a quick second write the conflict with our own first.
func (m *memory) newest(stored *kpt.ResourceGroup) *kpt.ResourceGroup {
	if m.written != nil && reflector.ParseVersion(m.written.ResourceVersion) > reflector.ParseVersion(stored.ResourceVersion) {
		return m.written
	}
	m.written = nil
	return stored
}

func (m *memory) dropConfirmation() {
	if m.confirmation != nil {
		m.confirmation.Cancel()
		m.confirmation = nil
	}
}

// memories is safe for concurrent use. Each memory belongs to the one worker
// that has its group.
type memories struct {
	mu    sync.Mutex
	byKey map[types.NamespacedName]*memory
}

func (ms *memories) recall(key types.NamespacedName, group *groupstore.Group) *memory {
	ms.mu.Lock()
	defer ms.mu.Unlock()
	if ms.byKey == nil {
		ms.byKey = map[types.NamespacedName]*memory{}
	}
	m := ms.byKey[key]
	if m == nil {
		m = &memory{}
		ms.byKey[key] = m
	}
	if !m.appliedAt.Equal(group.AppliedAt) {
		m.dropConfirmation()
		m.appliedAt, m.sinceApply = group.AppliedAt, sinceApply{}
	}
	if m.uid != group.Object.UID {
		*m = memory{uid: group.Object.UID, appliedAt: group.AppliedAt}
	}
	return m
}

func (ms *memories) forget(key types.NamespacedName) {
	ms.mu.Lock()
	defer ms.mu.Unlock()
	if m := ms.byKey[key]; m != nil {
		m.dropConfirmation()
		delete(ms.byKey, key)
	}
}

const (
	writeInterval = time.Second
	writeBurst    = 3
)

// pace lets a quiet group be written at once, and a busy one once per
// writeInterval after the first writeBurst writes.
type pace struct {
	// rested is when the group will have earned its whole burst again.
	rested time.Time
}

func (p pace) delay(now time.Time) time.Duration {
	return max(p.rested.Sub(now), 0) - (writeBurst-1)*writeInterval
}

func (p *pace) spend(now time.Time) {
	if p.rested.Before(now) {
		p.rested = now
	}
	p.rested = p.rested.Add(writeInterval)
}
