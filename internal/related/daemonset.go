package related

import (
	"rollcall.dev/rollcall/internal/groupstatus"
	"rollcall.dev/rollcall/internal/reasons"
)

// idleDaemonSetOf finds a DaemonSet that is meant for no node.
func idleDaemonSetOf(o subject) warner {
	// A new DaemonSet's status is all zeros.
	_, observed := o.Status.Int("observedGeneration")
	if o.kind.Group != "apps" || o.kind.Kind != "DaemonSet" || !observed || o.Stale() || o.Status.IntOr("desiredNumberScheduled", 0) > 0 {
		return nil
	}
	pod, limits := o.Spec.Map("template", "spec"), ""
	if selector := labelSetOf(pod.Map("nodeSelector")); selector != nil {
		limits += "nodeSelector " + selector.String() + " and "
	}
	if pod.Map("affinity", "nodeAffinity", "requiredDuringSchedulingIgnoredDuringExecution") != nil {
		limits += "node affinity and "
	}
	// An operator of the same rollout may be about to label the nodes.
	return evident(newWarning(reasons.NoMatchingNodes, "it is meant for no node: none fits its "+limits+"tolerations", groupstatus.AwaitsObjects))
}
