package resourcegroup

import (
	corev1 "k8s.io/api/core/v1"

	"rollcall.dev/rollcall/internal/groupstatus"
	kpt "rollcall.dev/rollcall/pkg/apis/kpt/v1alpha1"
)

// conditionPair is the part of a status whose changes get an Event.
type conditionPair struct{ ready, stalled bool }

// conditionPairOf returns nil for no status, and for one in the middle of an
// apply: syncers apply again every hour and with each commit, and that deserves no Event.
func conditionPairOf(status kpt.ResourceGroupStatus) *conditionPair {
	ready := kpt.FindCondition(status.Conditions, kpt.ConditionReady)
	if ready == nil || ready.Reason == kpt.ReasonApplying || sourceNewsOf(status).reason == groupstatus.ReasonSyncing {
		return nil
	}
	return &conditionPair{ready: isTrue(status, kpt.ConditionReady), stalled: isTrue(status, kpt.ConditionStalled)}
}

// recordEvent compares a status that was just written with the one before it,
// or with the one from before the apply.
func (p *pass) recordEvent(status kpt.ResourceGroupStatus) {
	h := p.history
	if previous := conditionPairOf(p.object.Status); previous != nil {
		h.recorded = previous
	}
	before, now := h.recorded, conditionPairOf(status)
	if now == nil || p.Recorder == nil {
		return
	}
	if h.recorded = now; before == nil || *before == *now {
		return
	}
	eventType, reason := corev1.EventTypeWarning, "NotReady"
	switch {
	case now.ready:
		eventType, reason = corev1.EventTypeNormal, "Ready"
	case now.stalled:
		reason = "Stalled"
	case before.stalled:
		eventType, reason = corev1.EventTypeNormal, "NoLongerStalled"
	}
	p.Recorder.Event(&corev1.ObjectReference{
		APIVersion: kpt.GroupVersion.String(), Kind: kpt.Kind, Namespace: p.key.Namespace, Name: p.key.Name, UID: p.object.UID,
	}, eventType, reason, kpt.FindCondition(status.Conditions, kpt.ConditionReady).Message)
}
