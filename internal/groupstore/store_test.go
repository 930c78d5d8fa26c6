package groupstore

import (
	"testing"
	"testing/synctest"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/utils/clock"

	"rollcall.dev/rollcall/internal/groupstatus"
	"rollcall.dev/rollcall/internal/kube/reflector"
	"rollcall.dev/rollcall/internal/scope"
	kpt "rollcall.dev/rollcall/pkg/apis/kpt/v1alpha1"
)

var (
	key    = types.NamespacedName{Namespace: "shop", Name: "shop"}
	shardA = scope.Policy{Filter: labels.SelectorFromSet(labels.Set{"shard": "a"})}
)

func readyGroup() *kpt.ResourceGroup {
	group := &kpt.ResourceGroup{ObjectMeta: metav1.ObjectMeta{UID: "1", ResourceVersion: "1", Generation: 1, Labels: map[string]string{"shard": "a"}}}
	group.Spec.Resources = []kpt.ObjectRef{{Kind: "Service", Name: "web"}, {Kind: " RG", Name: "child"}}
	group.Status.ObservedGeneration = 1
	for _, ref := range group.Spec.Resources {
		group.Status.ResourceStatuses = append(group.Status.ResourceStatuses, kpt.ResourceStatus{ObjectRef: ref, Status: kpt.Current, Actuation: kpt.ActuationSucceeded})
	}
	return group
}

func TestWhatCountsAsAnApply(t *testing.T) {
	for name, c := range map[string]struct {
		edit             func(*kpt.ResourceGroup)
		newSpec, applied bool
	}{
		"our own write": {func(g *kpt.ResourceGroup) {
			entries := g.Status.ResourceStatuses
			entries[0], entries[1], entries[0].Status = entries[1], entries[0], kpt.Failed
		}, false, false},
		"a new generation": {func(g *kpt.ResourceGroup) { g.Generation++ }, true, true},
		"a new object":     {func(g *kpt.ResourceGroup) { g.UID = "2" }, true, true},
		"an actuation":     {func(g *kpt.ResourceGroup) { g.Status.ResourceStatuses[0].Actuation = kpt.ActuationPending }, false, true},
		"a source":         {func(g *kpt.ResourceGroup) { g.Annotations = map[string]string{kpt.AnnotationSourceStatus: "{}"} }, false, true},
		"another shard":    {func(g *kpt.ResourceGroup) { g.Labels["shard"] = "b" }, false, true},
	} {
		synctest.Test(t, func(t *testing.T) {
			store := New(shardA, clock.RealClock{})
			store.Replace(map[types.NamespacedName]*Group{key: store.Prepare(readyGroup())}, reflector.Listing{})
			now, next := <-time.After(time.Second), readyGroup()
			c.edit(next)
			store.Put(key, store.Prepare(next), 0)
			if got := store.Get(key); got.SpecSeenAt.Equal(now) != c.newSpec || got.Inherited == c.newSpec || got.AppliedAt.Equal(now) != c.applied {
				t.Errorf("%s at %s: %+v", name, now, got)
			}
		})
	}
}

func TestAGroupOfAnotherShardIsKeptWithoutItsMembers(t *testing.T) {
	object := readyGroup()
	object.Labels["shard"] = "b"
	group := New(shardA, clock.RealClock{}).Prepare(object)
	if group.Served || object.Spec.Resources != nil || object.Status.ResourceStatuses != nil {
		t.Errorf("kept %+v", object)
	}
	if group.State != groupstatus.Ready || len(group.Links) != 1 || group.Links[0].Name != "child" {
		t.Errorf("lost what a parent needs: %+v", group)
	}
}

func TestAGroupFromAnotherShardIsTakenOverAsAfterARestart(t *testing.T) {
	store := New(shardA, clock.RealClock{})
	store.Replace(map[types.NamespacedName]*Group{}, reflector.Listing{})
	for _, shard := range []string{"b", "a"} {
		object := readyGroup()
		object.Labels["shard"] = shard
		store.Put(key, store.Prepare(object), 0)
	}
	if got := store.Get(key); !got.Served || !got.Inherited {
		t.Errorf("want it served and inherited, got %+v", got)
	}
}

func TestAListIsNotTakenForTheSameByItsVersions(t *testing.T) {
	for name, c := range map[string]struct {
		edit          func(*kpt.ResourceGroup)
		same, newSpec bool
	}{
		"the same":       {func(*kpt.ResourceGroup) {}, true, false},
		"another status": {func(g *kpt.ResourceGroup) { g.Status.ResourceStatuses[0].Status = kpt.Failed }, false, false},
		"another spec":   {func(g *kpt.ResourceGroup) { g.Spec.Resources[0].Name = "api" }, false, true},
	} {
		synctest.Test(t, func(t *testing.T) {
			store := New(shardA, clock.RealClock{})
			store.Replace(map[types.NamespacedName]*Group{key: store.Prepare(readyGroup())}, reflector.Listing{})
			before, now, restored := store.Get(key), <-time.After(time.Second), readyGroup()
			c.edit(restored)
			store.Replace(map[types.NamespacedName]*Group{key: store.Prepare(restored)}, reflector.Listing{})
			if got := store.Get(key); (got == before) != c.same || got.SpecSeenAt.Equal(now) != c.newSpec {
				t.Errorf("%s: %+v", name, got)
			}
		})
	}
}
