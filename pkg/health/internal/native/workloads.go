package native

import (
	"cmp"
	"math"

	"rollcall.dev/rollcall/internal/field"
	"rollcall.dev/rollcall/internal/reasons"
	"rollcall.dev/rollcall/pkg/health/internal/finding"
)

// rollout compares a workload's pods with its spec. Its findings hold no
// counts, so that their text stands still while pods come and go.
type rollout struct {
	want, total, ready int64
	// outdated is whether pods of an older revision have yet to be replaced.
	outdated bool
}

func rolloutOf(obj field.Object) rollout {
	ready := obj.Status.IntOr("readyReplicas", 0)
	return rollout{
		want:  obj.Spec.IntOr("replicas", 1),
		total: obj.Status.IntOr("replicas", 0),
		ready: min(ready, obj.Status.IntOr("availableReplicas", 0)),
	}
}

func (r rollout) finding() finding.Finding {
	switch {
	case r.outdated && r.total > 0:
		return finding.InProgress(reasons.RollingOut, "not all pods are of the latest revision")
	case r.ready < r.want || r.total < r.want:
		return podsNotReady()
	case r.total > r.want:
		return finding.InProgress(reasons.ScalingDown, "there are more pods than wanted")
	}
	return finding.Current()
}

func podsNotReady() finding.Finding {
	return finding.InProgress(reasons.PodsNotReady, "not all pods are available")
}

func deployment(obj field.Object) finding.Finding {
	r := rolloutOf(obj)
	r.outdated = obj.Status.IntOr("updatedReplicas", 0) < r.total
	f := r.finding()
	if obj.Spec.True("paused") {
		if f.IsCurrent() {
			return finding.Note(reasons.Paused, "paused, and fully rolled out")
		}
		return finding.InProgress(reasons.Paused, "paused before it was fully rolled out")
	}
	progressing := obj.Condition("Progressing")
	refusal, refused := creationRefused(obj)
	hasDeadline := obj.Spec.IntOr("progressDeadlineSeconds", math.MaxInt32) != math.MaxInt32
	switch expired := progressing.Reason == "ProgressDeadlineExceeded"; {
	case expired && refused:
		return finding.Failed(refusal.Reason, refusal.Message)
	case expired:
		return finding.Failed(progressing.Reason, cmp.Or(progressing.Message, "the rollout made no progress in time"))
	case refused && !f.IsCurrent():
		return refusal
	case progressing.Reason == "ReplicaSetCreateError":
		return finding.InProgress(reasons.FailedCreate, progressing.Message)
	case !f.IsCurrent():
		return f
	case hasDeadline && (progressing.Truth != field.True || progressing.Reason != "NewReplicaSetAvailable"),
		obj.Condition("Available").Truth != field.True:
		return podsNotReady()
	}
	return f
}

// creationRefused reports a quota or an admission check that stands between a workload and its pods.
func creationRefused(obj field.Object) (finding.Finding, bool) {
	c := obj.Condition("ReplicaFailure")
	return finding.InProgress(cmp.Or(c.Reason, reasons.FailedCreate), c.Message), c.Truth == field.True
}

func replicaSet(obj field.Object) finding.Finding {
	if refusal, refused := creationRefused(obj); refused {
		return refusal
	}
	r := rolloutOf(obj)
	r.ready = min(r.ready, obj.Status.IntOr("fullyLabeledReplicas", 0))
	return r.finding()
}

func statefulSet(obj field.Object) finding.Finding {
	r := rolloutOf(obj)
	if obj.Spec.IntOr("minReadySeconds", 0) == 0 {
		r.ready = obj.Status.IntOr("readyReplicas", 0)
	}
	strategy := obj.Spec.Map("updateStrategy")
	updated := obj.Status.IntOr("updatedReplicas", 0)
	switch partition, partitioned := strategy.Map("rollingUpdate").Int("partition"); {
	case strategy.String("type") == "OnDelete":
	case partitioned:
		r.outdated = updated < min(r.want, r.total)-partition
	default:
		r.outdated = obj.Status.String("currentRevision") != obj.Status.String("updateRevision") ||
			obj.Status.IntOr("currentReplicas", 0) < min(r.want, r.total)
	}
	return r.finding()
}

func daemonSet(obj field.Object) finding.Finding {
	want, counted := obj.Status.Int("desiredNumberScheduled")
	// A new DaemonSet's status is all zeros, which would pass for a complete rollout.
	if _, observed := obj.Status.Int("observedGeneration"); !counted || !observed {
		return finding.NoStatus()
	}
	total := min(want, obj.Status.IntOr("currentNumberScheduled", 0))
	return rollout{
		want:     want,
		total:    total,
		ready:    min(obj.Status.IntOr("numberReady", 0), obj.Status.IntOr("numberAvailable", 0)),
		outdated: obj.Spec.Map("updateStrategy").String("type") != "OnDelete" && obj.Status.IntOr("updatedNumberScheduled", 0) < total,
	}.finding()
}
