package groupstatus

import (
	"strings"

	"k8s.io/apimachinery/pkg/types"

	kpt "rollcall.dev/rollcall/pkg/apis/kpt/v1alpha1"
)

// Config Sync's users and tools rely on the wording of these two.
const (
	messageFinished = "finish reconciling"
	messageFailed   = "The following components failed:"
)

// Finished returns a Reconciling or Stalled condition that is False, undated.
func Finished(conditionType string) kpt.Condition {
	return kpt.Condition{Type: conditionType, Status: kpt.ConditionFalse, Reason: kpt.ReasonFinishReconciling, Message: messageFinished}
}

// Ready returns the Ready condition, undated.
func (t *Tally) Ready() kpt.Condition {
	reason, summary := t.summarize()
	ready := kpt.Condition{Type: kpt.ConditionReady, Status: kpt.ConditionFalse, Reason: reason, Message: summary.String()}
	if reason == kpt.ReasonAllCurrent {
		ready.Status = kpt.ConditionTrue
	}
	return ready
}

// Stalled returns the Stalled condition, undated. cycle is the path from the
// group back to itself, if there is one.
func (t *Tally) Stalled(cycle []types.NamespacedName) kpt.Condition {
	if len(cycle) > 0 {
		path := joinNames(cycle, " -> ", types.NamespacedName.String)
		return kpt.Condition{Type: kpt.ConditionStalled, Status: kpt.ConditionTrue, Reason: kpt.ReasonSubgroupCycle, Message: path}
	}
	if failed := t.failed(); len(failed) > 0 {
		names := joinNames(failed, ", ", func(id kpt.ObjectRef) string {
			return strings.Join([]string{id.Group, id.Kind, id.Namespace, id.Name}, "/")
		})
		return kpt.Condition{Type: kpt.ConditionStalled, Status: kpt.ConditionTrue, Reason: kpt.ReasonComponentFailed, Message: messageFailed + names}
	}
	return Finished(kpt.ConditionStalled)
}
