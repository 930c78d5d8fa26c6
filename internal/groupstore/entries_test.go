package groupstore

import (
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/utils/clock"
	"pgregory.net/rapid"

	"rollcall.dev/rollcall/internal/kube/reflector"
	kpt "rollcall.dev/rollcall/pkg/apis/kpt/v1alpha1"
)

func TestAStoredGroupGivesBackAnyEntries(t *testing.T) {
	refs := rapid.SampledFrom([]kpt.ObjectRef{{Kind: "A", Name: "a"}, {Kind: "A", Name: "b"}, {Group: "g", Kind: "B", Namespace: "n", Name: "a"}})
	edits := rapid.SampledFrom([]func(*kpt.ResourceStatus){
		func(*kpt.ResourceStatus) {},
		func(e *kpt.ResourceStatus) { *e = kpt.ResourceStatus{ObjectRef: e.ObjectRef} },
		func(e *kpt.ResourceStatus) { e.Name = "another" },
		func(e *kpt.ResourceStatus) { e.Status = kpt.Failed },
		func(e *kpt.ResourceStatus) { e.SourceHash = "abc" },
		func(e *kpt.ResourceStatus) { e.Strategy = kpt.StrategyDelete },
		func(e *kpt.ResourceStatus) { e.Actuation = kpt.ActuationPending },
		func(e *kpt.ResourceStatus) { e.Reconcile = kpt.ReconcileFailed },
		func(e *kpt.ResourceStatus) { e.Conditions = []kpt.Condition{{Type: "A"}} },
		func(e *kpt.ResourceStatus) {
			e.Conditions = []kpt.Condition{{Type: "A", LastTransitionTime: metav1.Unix(1, 0)}}
		},
	})
	rapid.Check(t, func(t *rapid.T) {
		want := &kpt.ResourceGroup{Spec: kpt.ResourceGroupSpec{Resources: rapid.SliceOfN(refs, 0, 8).Draw(t, "members")}}
		var entry kpt.ResourceStatus
		for i := range rapid.IntRange(0, 10).Draw(t, "entries") {
			if i < len(want.Spec.Resources) {
				entry.ObjectRef = want.Spec.Resources[i]
			}
			edits.Draw(t, "edit")(&entry)
			want.Status.ResourceStatuses = append(want.Status.ResourceStatuses, entry)
		}
		if diff := cmp.Diff(want, new(Store).Prepare(want.DeepCopy()).WithEntries(), cmpopts.EquateEmpty()); diff != "" {
			t.Fatalf("(-stored +got):\n%s", diff)
		}
	})
}

func TestLikeEntriesAreKeptOnce(t *testing.T) {
	if group := new(Store).Prepare(readyGroup()); len(group.runs) != 1 || group.Object.Status.ResourceStatuses != nil {
		t.Errorf("kept %+v and %+v", group.runs, group.Object.Status)
	}
}

func TestVersionsShareTheirMembersUntilThoseChange(t *testing.T) {
	store := New(shardA, clock.RealClock{})
	store.Replace(map[types.NamespacedName]*Group{key: store.Prepare(readyGroup())}, reflector.Listing{})
	first := &store.Get(key).Object.Spec.Resources[0]
	if store.Put(key, store.Prepare(readyGroup()), 0); &store.Get(key).Object.Spec.Resources[0] != first {
		t.Error("the same members are held twice")
	}
	renamed := readyGroup()
	renamed.Spec.Resources[0].Name = "another"
	if store.Put(key, store.Prepare(renamed), 0); store.Get(key).Object.Spec.Resources[0].Name != "another" {
		t.Error("the new member was lost")
	}
}
