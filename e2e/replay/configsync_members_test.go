package replay

import (
	"cmp"
	"slices"
	"strings"
	"testing"
	"time"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"rollcall.dev/rollcall/internal/groupstatus"
	kpt "rollcall.dev/rollcall/pkg/apis/kpt/v1alpha1"
)

// ignoresMutation is the recorded member that has the annotation, which no entry shows.
const ignoresMutation = "drift"

func isSync(c change) bool { return c.Object.GetKind() == groupstatus.KindRootSync }

func commitOf(c change) string {
	commit, _, _ := unstructured.NestedString(c.Object.Object, "status", "source", "commit")
	return commit
}

// commitsIn returns a recording's revisions in order, the one from before it included.
func commitsIn(recorded trace) (commits []string) {
	for _, c := range recorded {
		if isSync(c) {
			commits = append(commits, commitOf(c))
		}
	}
	return slices.Compact(commits)
}

// sighting is a recorded entry, and when its member came to be so.
type sighting struct {
	kpt.ResourceStatus
	when             change
	token, inventory string
}

// sightingsIn dates what follows the results of an apply to just before them.
func sightingsIn(t *testing.T, recorded trace) (sightings []sighting) {
	t.Helper()
	var results *change
	for i, c := range recorded {
		if !c.isGroup() {
			continue
		}
		group := c.group(t)
		if c.BySyncer {
			if results = &c; groupstatus.Read(group).Applying {
				results = nil
			}
			continue
		}
		when := change{At: c.At, Initial: c.Initial}
		if results != nil {
			when.At, results = results.At-time.Millisecond, nil
		}
		commits := commitsIn(recorded[:max(i, 2)])
		for _, entry := range group.Status.ResourceStatuses {
			seen := sighting{ResourceStatus: entry, when: when, inventory: group.Labels[kpt.LabelInventoryID]}
			for _, commit := range commits {
				if strings.HasPrefix(commit, entry.SourceHash) {
					seen.token = commit
				}
			}
			sightings = append(sightings, seen)
		}
	}
	return sightings
}

// stateOf is that of the first sighting. An Unknown entry hides its member, which is
// taken to be as it is next seen at that revision, though not yet Failed.
func stateOf(sightings []sighting, before memberState) memberState {
	seen := sightings[0]
	if seen.Status == kpt.Unknown && seen.token == before.hash && before.status != kpt.NotFound {
		return before
	}
	i := slices.IndexFunc(sightings, func(s sighting) bool {
		return s.ObjectRef == seen.ObjectRef && s.token == seen.token && s.Status != kpt.Unknown
	})
	if i < 0 {
		return memberState{kpt.Current, "", seen.token}
	}
	state := memberState{sightings[i].Status, groupstatus.Explain(sightings[i].ResourceStatus).Reason, seen.token}
	switch {
	case state.status == kpt.Failed && i > 0:
		state.status = kpt.InProgress
	case state.status == kpt.Current, state.status == kpt.NotFound:
		state.reason = ""
	}
	return state
}

// withStampedMembers replaces the members that were added to a recording with ones
// that have Config Sync's annotations, and that change while their entries are Pending.
func withStampedMembers(t *testing.T, recorded trace) trace {
	t.Helper()
	whole := slices.DeleteFunc(slices.Clone(recorded), func(c change) bool { return !c.isGroup() && !isSync(c) })
	sightings, states, zero := sightingsIn(t, whole), map[kpt.ObjectRef]memberState{}, latestTimeIn(t, whole[1].Object)
	for i, seen := range sightings {
		before := states[seen.ObjectRef]
		state := stateOf(sightings[i:], before)
		if states[seen.ObjectRef] = state; state == before {
			continue
		}
		changes := memberChanges(t, seen.ObjectRef, before, state, seen.when, zero)
		annotations := map[string]string{kpt.AnnotationSyncToken: state.hash, kpt.AnnotationOwningInventory: seen.inventory}
		if seen.Name == ignoresMutation {
			annotations[kpt.AnnotationMutation] = kpt.MutationIgnore
		}
		changes[len(changes)-1].Object.SetAnnotations(annotations)
		whole = append(whole, changes...)
	}
	slices.SortStableFunc(whole, func(a, b change) int { return cmp.Compare(a.At, b.At) })
	return whole
}
