package gate

import (
	"errors"
	"testing"
	"time"

	"k8s.io/apimachinery/pkg/types"

	"rollcall.dev/rollcall/internal/cli/query"
	"rollcall.dev/rollcall/internal/groupstatus"
	kpt "rollcall.dev/rollcall/pkg/apis/kpt/v1alpha1"
)

const commit = "abc1234def5678abc1234def5678abc1234def56"

// state describes a group of one member.
type state struct {
	name, uid, revision, hash string
	member, source            kpt.Status
	stale                     bool
}

func viewOf(states ...state) query.View {
	view := query.View{Index: groupstatus.Index{}}
	for _, s := range states {
		member := kpt.ObjectRef{Kind: "Pod", Name: "a"}
		object := &kpt.ResourceGroup{
			Spec:   kpt.ResourceGroupSpec{Resources: []kpt.ObjectRef{member}, Descriptor: &kpt.Descriptor{Revision: s.revision}},
			Status: kpt.ResourceGroupStatus{ResourceStatuses: []kpt.ResourceStatus{{ObjectRef: member, Status: s.member, SourceHash: s.hash}}},
		}
		object.Name, object.UID = s.name, types.UID(s.uid)
		if s.stale {
			object.Generation++
		}
		if s.source != "" {
			object.Annotations = map[string]string{kpt.AnnotationSourceStatus: groupstatus.Source{Status: s.source}.Annotation()}
		}
		group := groupstatus.NewGroup(object)
		view.Roots, view.Index[group.Ref()] = append(view.Roots, group.Ref()), groupstatus.Lookup{Group: group}
	}
	return view
}

// step is a view, a second after the last one, and the final outcome or Waiting.
type step struct {
	view query.View
	want Outcome
}

func TestOutcomes(t *testing.T) {
	ready := viewOf(state{member: kpt.Current})
	lost, loading := ready, ready
	lost.Trouble, loading.Loading = errors.New("cut"), true
	for name, c := range map[string]struct {
		revision  string
		stableFor time.Duration
		steps     []step
	}{
		"an older revision decides nothing": {revision: "2", steps: []step{
			{viewOf(state{revision: "1", member: kpt.Current}), Waiting},
			{viewOf(state{revision: "1", member: kpt.Failed, source: kpt.Failed}), Waiting},
			{viewOf(state{revision: "2", member: kpt.Failed, stale: true}), Waiting},
			{viewOf(state{revision: "2", member: kpt.Current, stale: true}), Waiting},
			{viewOf(state{revision: "2", member: kpt.Failed}), Failed},
		}},
		"superseded before any status": {revision: "2", steps: []step{
			{viewOf(state{revision: "2", stale: true}), Waiting},
			{viewOf(), Waiting},
			{viewOf(state{revision: "3", stale: true}), Superseded},
		}},
		"hashes that vanish supersede nothing": {revision: commit, steps: []step{
			{viewOf(state{hash: "0000000", member: kpt.Failed}), Waiting},
			{viewOf(state{hash: "abc1234", member: kpt.InProgress}), Waiting},
			{viewOf(state{member: kpt.Current}), Waiting},
			{viewOf(state{hash: "1111111", member: kpt.Current}), Superseded},
		}},
		"a descriptor outranks hashes": {revision: commit, steps: []step{
			{viewOf(state{revision: "other", hash: "abc1234", member: kpt.Current}), Waiting},
		}},
		"nothing known, nothing decided": {steps: []step{{viewOf(), Waiting}, {loading, Waiting}, {lost, Waiting}, {ready, Ready}}},
		"every group counts, deleted ones too": {steps: []step{
			{viewOf(state{name: "a", member: kpt.Current}, state{name: "b", member: kpt.InProgress}), Waiting},
			{viewOf(state{name: "a", member: kpt.Current}), Waiting},
			{viewOf(state{name: "a", member: kpt.InProgress}, state{name: "b", member: kpt.Failed}), Failed},
		}},
		"stability starts again": {stableFor: 2 * time.Second, steps: []step{
			{ready, Waiting}, {ready, Waiting}, {lost, Waiting},
			{ready, Waiting}, {ready, Waiting}, {viewOf(state{member: kpt.InProgress}), Waiting},
			{ready, Waiting}, {ready, Waiting},
			{viewOf(state{uid: "new", member: kpt.Current}), Waiting},
			{viewOf(state{uid: "new", member: kpt.Current}), Waiting},
			{viewOf(state{uid: "new", member: kpt.Current}), Ready},
		}},
		"a mirror's status may lag behind its source": {steps: []step{
			{viewOf(state{member: kpt.Failed, source: kpt.InProgress}), Waiting},
			{viewOf(state{member: kpt.Failed, source: kpt.Current}), Waiting},
			{viewOf(state{member: kpt.Failed, source: kpt.Current}), Waiting},
			{viewOf(state{member: kpt.Failed, source: kpt.Current}), Failed},
		}},
		"a failed source fails at once": {steps: []step{{viewOf(state{member: kpt.Current, source: kpt.Failed}), Failed}}},
	} {
		gate, now := New(Options{Revision: c.revision, StableFor: &c.stableFor}), time.Unix(0, 0)
		for i, step := range c.steps {
			now = now.Add(time.Second)
			got := Waiting
			if decision := gate.Observe(step.view, now); decision.Final(now) {
				got = decision.Outcome
			}
			if got != step.want {
				t.Errorf("%s, step %d: got outcome %d, want %d", name, i, got, step.want)
			}
		}
	}
}

func TestAReadAheadOfTheWatchSupersedesNothing(t *testing.T) {
	gate := New(Options{Revision: "2"})
	gate.Judge(viewOf(state{revision: "2", member: kpt.Current}))
	if got := gate.Observe(viewOf(state{revision: "1", member: kpt.Current}), time.Now()); got.Outcome != Waiting {
		t.Errorf("got outcome %d", got.Outcome)
	}
}
