package related

import (
	"cmp"
	"math"
	"slices"
	"strings"
	"time"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"rollcall.dev/rollcall/pkg/health"
)

// workload takes the trouble of one of its pods as its reason.
type workload struct {
	kind, name string
	// revision is the newest one, where the workload tells.
	revision string
	// failsOnceStuck is true if nothing else would ever call the workload Failed.
	failsOnceStuck bool
}

// workloadOf also gives a cause to a workload that a user's rule judged, but
// leaves it the rule's status.
func workloadOf(obj *unstructured.Unstructured, v health.Verdict) Refinement {
	if v.Status != health.InProgress && v.Status != health.Failed {
		return nil
	}
	w := workload{kind: obj.GetKind(), name: obj.GetName()}
	hasDeadline := false
	switch obj.GroupVersionKind().GroupKind().String() {
	case "Deployment.apps":
		progressing := conditionOf(obj, "Progressing")
		w.revision = hashOfReplicaSetIn(progressing.message, w.name)
		// The deadline runs only during a rollout, not when pods break after one.
		hasDeadline = progressing.reason != "NewReplicaSetAvailable" || valueAt(obj, "spec", "paused") == true
	case "StatefulSet.apps":
		w.revision = stringAt(obj, "status", "updateRevision")
	case "DaemonSet.apps":
		w.revision = stringAt(obj, "metadata", "annotations", "deprecated.daemonset.template.generation")
	case "Job.batch":
		// How long a job may wait, and how often it may crash, is in its spec.
		hasDeadline = true
	case "ReplicaSet.apps":
	default:
		return nil
	}
	// While the status is stale, the new spec may be the fix.
	w.failsOnceStuck = !hasDeadline && v.DecidedBy == health.DecidedByKubernetes && v.Reason != health.ReasonLatestGenerationNotObserved
	return w
}

// hashOfReplicaSetIn finds "NAME-HASH" in a Deployment's Progressing message,
// the only place in which a Deployment names its newest ReplicaSet.
func hashOfReplicaSetIn(message, deployment string) string {
	_, rest, _ := strings.Cut(message, `"`+deployment+"-")
	hash, _, _ := strings.Cut(rest, `"`)
	return strings.Clone(hash)
}

// podState is a pod and its trouble at one moment.
type podState struct {
	*pod
	trouble *trouble
}

func (w workload) Refine(m Member) (health.Verdict, time.Time) {
	owned, _ := find[*pod](m, Query{Kind: pods, Namespace: m.Namespace, Key: ownerKey(w.kind, w.name)}, Explains)
	var next time.Time
	var troubled, unsettled []podState
	for _, p := range owned {
		t, changesAt := p.troubleAt(m.Now)
		next = Earlier(next, changesAt)
		if w.counts(t.severity) {
			troubled = append(troubled, podState{p, t})
		}
		if t.severity != none || p.starting {
			unsettled = append(unsettled, podState{p, t})
		}
	}
	if len(troubled) == 0 {
		return m.Verdict, next
	}
	order := w.orderOf(owned)
	if w.failsOnceStuck && m.Verdict.Status == health.InProgress {
		// While a newer revision is starting, the broken pods that it replaces do not fail it.
		if first, ok := firstStuck(troubled, slices.MinFunc(unsettled, order).revision, order); ok {
			if !m.Now.Before(first.trouble.stuckAt) {
				failed := explain(m.Verdict, first)
				failed.Status = health.Failed
				return failed, next
			}
			next = Earlier(next, first.trouble.stuckAt)
		}
	}
	return explain(m.Verdict, slices.MinFunc(troubled, order)), next
}

// counts reports whether a trouble can be the workload's cause. Only a Job
// counts pods that have ended, since others replace them, and its pods need not be ready.
func (w workload) counts(s severity) bool {
	if w.kind == "Job" {
		return s == ended || s == blocked
	}
	return s == unready || s == blocked
}

// orderOf puts the newest revision first, then the worst trouble, then the
// oldest pod, which stays the oldest while others come and go.
func (w workload) orderOf(owned []*pod) func(a, b podState) int {
	// A revision is as old as its first pod: later ones may be replacements.
	born := map[string]int64{}
	for _, p := range owned {
		if first, seen := born[p.revision]; !seen || p.created < first {
			born[p.revision] = p.created
		}
	}
	if w.revision != "" {
		born[w.revision] = math.MaxInt64
	}
	return func(a, b podState) int {
		return cmp.Or(
			cmp.Compare(born[b.revision], born[a.revision]),
			cmp.Compare(b.trouble.severity, a.trouble.severity),
			cmp.Compare(a.created, b.created),
			strings.Compare(a.name, b.name),
		)
	}
}

// firstStuck returns the pod of a revision that is, or will be, stuck first.
func firstStuck(troubled []podState, revision string, order func(a, b podState) int) (first podState, found bool) {
	for _, p := range troubled {
		if p.trouble.stuckAt.IsZero() || p.revision != revision {
			continue
		}
		if !found || cmp.Or(p.trouble.stuckAt.Compare(first.trouble.stuckAt), order(p, first)) < 0 {
			first, found = p, true
		}
	}
	return first, found
}

func explain(v health.Verdict, p podState) health.Verdict {
	cause := "pod " + p.name + ": " + p.trouble.message
	switch {
	case v.Reason == health.ReasonFailedCreate && p.trouble.severity < blocked:
		// The pods that exist are not the trouble.
	case v.Reason == health.ReasonPaused:
		v.Message += "; " + p.trouble.reason + ": " + cause
	case v.Status == health.Failed && p.trouble.severity == ended:
		v.Message += "; " + cause
	case v.Status == health.Failed:
		v.Reason, v.Message = p.trouble.reason, cause+" ("+v.Reason+")"
	default:
		v.Reason, v.Message = p.trouble.reason, cause
	}
	return v
}
