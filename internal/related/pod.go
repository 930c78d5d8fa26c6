package related

import (
	"cmp"
	"strings"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"rollcall.dev/rollcall/pkg/health"
)

// stuckAfter matches the time that health gives a pod which cannot start.
const stuckAfter = 10 * time.Minute

// pods are found by the ownerKey of their workload.
var pods = &Kind{GVK: corev1.SchemeGroupVersion.WithKind("Pod"), Resource: "pods", Keep: keepPod}

func ownerKey(kind, name string) string { return kind + "/" + name }

// pod is what a cause needs of a pod. A turn from a crash to its back-off leaves it equal.
type pod struct {
	name string
	// owners are its controller and, for a ReplicaSet's pod, the Deployment
	// that the ReplicaSet is named after.
	owners   []string
	revision string
	created  int64
	// starting is true if it has yet to start, for no known reason.
	starting bool
	trouble  trouble
	// later is set if time alone changes the trouble: a container that keeps
	// running ends its crash loop without any event.
	later *laterTrouble
}

type laterTrouble struct {
	trouble
	at time.Time
}

// trouble is what is wrong with a pod. It is zero for one that works, has only
// just been created, or is being deleted.
type trouble struct {
	reason, message string
	severity        severity
	// stuckAt is zero if time makes the trouble no worse.
	stuckAt time.Time
}

// severity orders troubles by how well they explain a workload's.
type severity int

const (
	none severity = iota
	ended
	unready
	blocked
)

func keepPod(obj *unstructured.Unstructured) Object {
	ref := metav1.GetControllerOf(obj)
	if ref == nil {
		return nil
	}
	labels := obj.GetLabels()
	p := &pod{
		name:     obj.GetName(),
		owners:   []string{ownerKey(ref.Kind, ref.Name)},
		revision: cmp.Or(labels["pod-template-hash"], labels["pod-template-generation"], labels["controller-revision-hash"]),
		created:  obj.GetCreationTimestamp().Unix(),
	}
	if name, ok := strings.CutSuffix(ref.Name, "-"+labels["pod-template-hash"]); ok && ref.Kind == "ReplicaSet" {
		p.owners = append(p.owners, ownerKey("Deployment", name))
	}
	if obj.GetDeletionTimestamp() == nil {
		v := verdictOn(obj)
		p.trouble = troubleOf(obj, v)
		if v.Status == health.Failed && v.Next != nil {
			change := endOfFailure(v)
			p.later = &laterTrouble{trouble: troubleOf(obj, change.Verdict), at: change.At}
		}
		p.starting = p.trouble.severity == none && stringAt(obj, "status", "phase") == "Pending"
	}
	return p
}

func (p *pod) Keys() []string { return p.owners }

// troubleAt returns the trouble at now if the pod has not changed, and when that will change, or zero.
func (p *pod) troubleAt(now time.Time) (t *trouble, next time.Time) {
	switch {
	case p.later == nil:
		return &p.trouble, time.Time{}
	case now.Before(p.later.at):
		return &p.trouble, p.later.at
	default:
		return &p.later.trouble, time.Time{}
	}
}

// podJudge has no user's rules: a cause is about what Kubernetes reports.
var podJudge = health.NewJudge()

func verdictOn(obj *unstructured.Unstructured) health.Verdict {
	// Without its metadata, no annotation can hide the pod's state.
	return podJudge.Judge(&unstructured.Unstructured{Object: map[string]any{
		"apiVersion": "v1", "kind": "Pod", "spec": obj.Object["spec"], "status": obj.Object["status"],
	}}, health.Facts{})
}

// endOfFailure follows v, which has a Next, until it is no longer Failed or changes no more.
func endOfFailure(v health.Verdict) health.Change {
	change := *v.Next
	for change.Verdict.Status == health.Failed && change.Verdict.Next != nil {
		next := *change.Verdict.Next
		if next.At.After(change.At) {
			change.At = next.At
		}
		change.Verdict = next.Verdict
	}
	return change
}

func troubleOf(obj *unstructured.Unstructured, v health.Verdict) trouble {
	t := trouble{reason: v.Reason, message: v.Message}
	switch {
	case v.Status == health.Current, v.Reason == health.ReasonPodPending:
		return trouble{}
	case stringAt(obj, "status", "phase") == "Failed":
		t.severity = ended
	case v.Reason == health.ReasonReadinessNotReached:
		t.severity = unready
	default:
		t.severity = blocked
		if since := unreadySince(obj); !since.IsZero() {
			t.stuckAt = since.Add(stuckAfter)
		}
	}
	return t
}
