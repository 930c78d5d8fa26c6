package inspect

import (
	"context"
	"encoding/json"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/utils/ptr"

	"rollcall.dev/rollcall/internal/groupstatus"
	kpt "rollcall.dev/rollcall/pkg/apis/kpt/v1alpha1"
)

// workload has the fields that the built-in controllers of pods share.
type workload struct {
	metav1.TypeMeta   `json:",inline"`
	metav1.ObjectMeta `json:"metadata"`
	Spec              struct {
		Replicas *int32 `json:"replicas"`
		// Selector is a map for a ReplicationController, and a LabelSelector otherwise.
		Selector json.RawMessage `json:"selector"`
	} `json:"spec"`
	Status struct {
		Replicas               int32 `json:"replicas"`
		ReadyReplicas          int32 `json:"readyReplicas"`
		UpdatedReplicas        int32 `json:"updatedReplicas"`
		DesiredNumberScheduled int32 `json:"desiredNumberScheduled"`
		CurrentNumberScheduled int32 `json:"currentNumberScheduled"`
		UpdatedNumberScheduled int32 `json:"updatedNumberScheduled"`
		NumberReady            int32 `json:"numberReady"`
	} `json:"status"`
}

func isWorkload(id kpt.ObjectRef) bool {
	kind, ok := groupstatus.WorkloadKind(id)
	return ok && kind == kindOf(id)
}

// workload returns nil for a Pod, and for a kind that is not a built-in workload.
func (c *Client) workload(ctx context.Context, id kpt.ObjectRef) (*workload, error) {
	if !isWorkload(id) || kindOf(id) == podKind {
		return nil, nil
	}
	return fetch[workload](ctx, kindOf(id), c.request(kindOf(id), id.Namespace).Name(id.Name))
}

// replicas is nil for a Job, whose pods are not meant to be ready.
func (w *workload) replicas() *groupstatus.Replicas {
	status := w.Status
	replicas := &groupstatus.Replicas{Ready: status.ReadyReplicas, Wanted: ptr.Deref(w.Spec.Replicas, 1)}
	switch w.Kind {
	case "Job":
		return nil
	case "Deployment", "StatefulSet":
		replicas.Outdated = max(status.Replicas-status.UpdatedReplicas, 0)
	case "DaemonSet":
		replicas.Ready, replicas.Wanted = status.NumberReady, status.DesiredNumberScheduled
		replicas.Outdated = max(status.CurrentNumberScheduled-status.UpdatedNumberScheduled, 0)
	}
	return replicas
}

// selector is empty if it is not known.
func (w *workload) selector() string {
	if w == nil {
		return ""
	}
	var set labels.Set
	if json.Unmarshal(w.Spec.Selector, &set) == nil {
		return set.String()
	}
	var typed metav1.LabelSelector
	if json.Unmarshal(w.Spec.Selector, &typed) != nil {
		return ""
	}
	selector, err := metav1.LabelSelectorAsSelector(&typed)
	if err != nil {
		return ""
	}
	return selector.String()
}
