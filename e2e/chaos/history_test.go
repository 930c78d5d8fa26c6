package chaos

import (
	"fmt"
	"maps"
	"slices"
	"strconv"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/watch"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"rollcall.dev/rollcall/pkg/apis/kpt/v1alpha1"
)

// history is every state of the cluster in one round, and every version of its groups.
type history struct {
	*stage
	states []truth
	writes watch.Interface
	// blind holds the kinds that the controller knew it could not see during the changes.
	blind map[string]bool
	// paused and undone are the round's.
	paused bool
	undone []truth
}

func (s *stage) startHistory(blind map[string]bool) *history {
	s.t.Helper()
	h := &history{stage: s, states: []truth{s.readTruth()}, blind: blind}
	from := &client.ListOptions{Raw: &metav1.ListOptions{ResourceVersion: strconv.FormatUint(h.now().revision, 10)}}
	s.eventually("a watch of groups", func() (err error) {
		h.writes, err = s.cluster.Client.Watch(s.ctx, &v1alpha1.ResourceGroupList{}, from, client.InNamespace(namespace))
		return err
	})
	return h
}

func (h *history) now() truth { return h.states[len(h.states)-1] }

// change makes one change, which must be safe to repeat, and records the state after it.
func (h *history) change(what string, call func() error) {
	h.t.Helper()
	h.eventually(what, call)
	h.states = append(h.states, h.readTruth())
}

// audit is what the statuses of one round claimed.
type audit struct {
	statuses, turnedReady int
	falseClaims           []error
}

// audit ends the history, and checks each status up to those of the last read.
func (h *history) audit(last truth) (result audit) {
	h.t.Helper()
	defer h.writes.Stop()
	seen := maps.Clone(h.states[0].groups)
	behind := func(group *v1alpha1.ResourceGroup) bool {
		return seen[group.Name] == nil || h.revisionOf(seen[group.Name].ResourceVersion) < h.revisionOf(group.ResourceVersion)
	}
	for slices.ContainsFunc(slices.Collect(maps.Values(last.groups)), behind) {
		group := h.nextWrite()
		before := seen[group.Name]
		seen[group.Name] = group
		if group.Status.ObservedGeneration != group.Generation {
			continue
		}
		result.statuses++
		states := h.statesBefore(group)
		result.falseClaims = append(result.falseClaims, inventedEntries(group, slices.Concat(h.undone, states))...)
		if saysReady(group) && !saysReady(before) {
			result.turnedReady++
			if !h.mayTurnReady(group, states) {
				result.falseClaims = append(result.falseClaims, fmt.Errorf("%s turned Ready falsely: %s\n\twhile it should have had %s",
					group.Name, storedSummary(group.Status), states[len(states)-1].rightSummary(group)))
			}
		}
	}
	return result
}

func (h *history) nextWrite() *v1alpha1.ResourceGroup {
	h.t.Helper()
	select {
	case event := <-h.writes.ResultChan():
		if group, ok := event.Object.(*v1alpha1.ResourceGroup); ok {
			return group
		}
		h.t.Fatalf("the watch of groups ended with %v", event.Object)
	case <-time.After(patience):
		h.t.Fatal("the watch of groups fell silent")
	}
	return nil
}

func saysReady(group *v1alpha1.ResourceGroup) bool {
	return group != nil && group.Status.ObservedGeneration == group.Generation && holds(group.Status, v1alpha1.ConditionReady)
}

// statesBefore returns the states that may have begun before a write. Each
// began after the read of the one before it.
func (h *history) statesBefore(write *v1alpha1.ResourceGroup) []truth {
	end := 1
	for end < len(h.states) && h.states[end-1].revision < h.revisionOf(write.ResourceVersion) {
		end++
	}
	return h.states[:end]
}

func everWas(ref v1alpha1.ObjectRef, status v1alpha1.Status, states []truth) bool {
	return slices.ContainsFunc(states, func(state truth) bool { return state.member(ref) == status })
}

// inventedEntries finds those that say anything but Unknown or what once was so.
func inventedEntries(group *v1alpha1.ResourceGroup, states []truth) (invented []error) {
	for _, member := range group.Status.ResourceStatuses {
		if member.Status != v1alpha1.Unknown && !everWas(member.ObjectRef, member.Status, states) {
			invented = append(invented, fmt.Errorf("%s says that %s %s is %s, which it never was", group.Name, member.Kind, member.Name, member.Status))
		}
	}
	return invented
}

// mayTurnReady wants a moment at which all members, those of subgroups too,
// were Current. Live watches are not ordered among themselves, so for a member
// that the controller could see, any earlier moment of the round will do.
func (h *history) mayTurnReady(group *v1alpha1.ResourceGroup, states []truth) bool {
	if h.paused && len(states) == len(h.states) {
		// The controller knows that it was away, so only the present will do.
		return h.readyAtEnd(group, states)
	}
	for end := range states {
		if h.readyAtEnd(group, states[:end+1]) {
			return true
		}
	}
	return false
}

func (h *history) readyAtEnd(group *v1alpha1.ResourceGroup, states []truth) bool {
	if group == nil {
		return false
	}
	for _, ref := range group.Spec.Resources {
		moments := states
		if h.blind[ref.Kind] {
			moments = states[len(states)-1:]
		}
		if !everWas(ref, v1alpha1.Current, moments) {
			return false
		}
	}
	for _, ref := range group.Spec.Subgroups {
		if !slices.ContainsFunc(states, func(state truth) bool { return h.readyAtEnd(state.groups[ref.Name], states) }) {
			return false
		}
	}
	return true
}
