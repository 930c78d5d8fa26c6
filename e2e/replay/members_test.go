package replay

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/util/yaml"

	"rollcall.dev/rollcall/internal/groupstatus"
	"rollcall.dev/rollcall/internal/reasons"
	kpt "rollcall.dev/rollcall/pkg/apis/kpt/v1alpha1"
)

// recordingLag is how long after a member's change its group may have been written.
const recordingLag = time.Second

// memberState is what a recorded entry tells of its member.
type memberState struct {
	status       kpt.Status
	reason, hash string
}

// withMembers adds the members that a recording lacks, in the states that its
// groups give them. The tool's own object may have changed between a member and
// its group, so a member that stops being Current is taken to have done so first.
func withMembers(t *testing.T, recorded trace, zero time.Time) trace {
	t.Helper()
	inRecording := map[kpt.ObjectRef]bool{}
	for _, c := range recorded {
		inRecording[idOf(c.Object)] = true
	}
	states, confirmedAt := map[kpt.ObjectRef]memberState{}, map[kpt.ObjectRef]time.Duration{}
	var whole trace
	for _, c := range recorded {
		if whole = append(whole, c); !c.isGroup() || c.BySyncer {
			continue
		}
		for _, entry := range c.group(t).Status.ResourceStatuses {
			id, state := entry.ObjectRef, memberState{entry.Status, groupstatus.Explain(entry).Reason, entry.SourceHash}
			if inRecording[id] || state.status == kpt.Unknown || state.reason == "KindNotServed" {
				continue
			}
			at := c.At
			if before := states[id]; before.status == kpt.Current && state.status != kpt.Current {
				at = max(at-recordingLag, confirmedAt[id])
			}
			if before := states[id]; state != before {
				whole = append(whole, memberChanges(t, id, before, state, change{At: at, Initial: c.Initial}, zero)...)
			}
			states[id], confirmedAt[id] = state, at
		}
	}
	slices.SortStableFunc(whole, func(a, b change) int { return cmp.Compare(a.At, b.At) })
	return whole
}

// memberChanges takes a member from one state to another, at the time of when.
func memberChanges(t *testing.T, id kpt.ObjectRef, before, state memberState, when change, zero time.Time) (changes []change) {
	t.Helper()
	add := func(object *unstructured.Unstructured, deleted bool) {
		object.SetNamespace(id.Namespace)
		object.SetCreationTimestamp(metav1.NewTime(zero.Add(when.At)))
		changes = append(changes, change{At: when.At, Initial: when.Initial, Object: object, Deleted: deleted})
	}
	if cannotPull := state.reason == reasons.ImagePullBackOff; cannotPull != (before.reason == reasons.ImagePullBackOff) {
		add(parse(t, fmt.Sprintf(podThatCannotPull, id.Name)), !cannotPull)
	}
	object := parse(t, fmt.Sprintf("kind: %s, metadata: {name: %q, generation: 2}, %s", id.Kind, id.Name, bodyOf(id, state)))
	object.SetAPIVersion(schema.GroupVersion{Group: id.Group, Version: "v1"}.String())
	if state.hash != "" {
		object.SetAnnotations(map[string]string{kpt.AnnotationSyncToken: state.hash})
	}
	if state.status == kpt.Terminating {
		object.SetDeletionTimestamp(new(metav1.NewTime(zero.Add(when.At))))
	}
	add(object, state.status == kpt.NotFound)
	return changes
}

const podThatCannotPull = `apiVersion: v1, kind: Pod,
	metadata: {name: %[1]s-new-x, labels: {pod-template-hash: new}, ownerReferences: [{apiVersion: apps/v1, kind: ReplicaSet, name: %[1]s-new, controller: true}]},
	spec: {containers: [{name: app, image: "missing:1"}]},
	status: {phase: Pending, containerStatuses: [{name: app, image: "missing:1", state: {waiting: {reason: ImagePullBackOff, message: Back-off pulling image}}}]}`

func bodyOf(id kpt.ObjectRef, state memberState) string {
	switch kind := id.Kind + " " + string(state.status); {
	case state.reason == reasons.LatestGenerationNotObserved:
		return `status: {observedGeneration: 1}`
	case kind == "Deployment Current":
		return `status: {observedGeneration: 2, replicas: 1, updatedReplicas: 1, readyReplicas: 1, availableReplicas: 1, conditions: [{type: Available, status: "True"}]}`
	case kind == "Deployment Failed":
		return `status: {observedGeneration: 2, replicas: 1, conditions: [{type: Progressing, status: "False", reason: ProgressDeadlineExceeded}]}`
	case kind == "Job Failed":
		return fmt.Sprintf(`status: {conditions: [{type: Failed, status: "True", reason: %s}]}`, state.reason)
	case kind == "Job Current":
		return `status: {conditions: [{type: Complete, status: "True"}]}`
	case state.status == kpt.Current:
		return `status: {observedGeneration: 2, conditions: [{type: Ready, status: "True"}, {type: Established, status: "True"}, {type: NamesAccepted, status: "True"}]}`
	default:
		return `status: {observedGeneration: 2, replicas: 1}`
	}
}

// parse reads the inside of a YAML flow mapping.
func parse(t *testing.T, text string) *unstructured.Unstructured {
	t.Helper()
	object := &unstructured.Unstructured{}
	if err := yaml.Unmarshal([]byte("{"+strings.ReplaceAll(text, "\t", " ")+"}"), &object.Object); err != nil {
		t.Fatalf("fixture: %v", err)
	}
	return object
}
