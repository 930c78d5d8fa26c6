package groupstore

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/utils/clock"

	"rollcall.dev/rollcall/internal/aggregate"
	"rollcall.dev/rollcall/internal/groupstatus"
	"rollcall.dev/rollcall/internal/kube/reflector"
	"rollcall.dev/rollcall/internal/scope"
	kpt "rollcall.dev/rollcall/pkg/apis/kpt/v1alpha1"
)

const testLimit = 1000

func keyOf(name string) types.NamespacedName {
	return types.NamespacedName{Namespace: "tenant", Name: name}
}

// sized is a group whose stored status says Ready.
func sized(name string, members int) *kpt.ResourceGroup {
	group := &kpt.ResourceGroup{ObjectMeta: metav1.ObjectMeta{Namespace: "tenant", Name: name, UID: types.UID(name), ResourceVersion: "1", Generation: 1}}
	for i := range members {
		ref := kpt.ObjectRef{Kind: "ConfigMap", Name: fmt.Sprint(i)}
		group.Spec.Resources = append(group.Spec.Resources, ref)
		group.Status.ResourceStatuses = append(group.Status.ResourceStatuses, kpt.ResourceStatus{ObjectRef: ref, Status: kpt.Current})
	}
	group.Status.ObservedGeneration, group.Status.Conditions = 1, []kpt.Condition{{Type: kpt.ConditionReady, Status: kpt.ConditionTrue}}
	return group
}

// listed returns a store that has listed some groups, and how many members were in memory before the list ended.
func listed(policy scope.Policy, objects ...*kpt.ResourceGroup) (store *Store, held int) {
	policy.MaxMembers = testLimit
	store, groups := New(policy, clock.RealClock{}), map[types.NamespacedName]*Group{}
	for _, object := range objects {
		group := store.Prepare(object.DeepCopy())
		groups[types.NamespacedName{Namespace: object.Namespace, Name: object.Name}] = group
		held += len(group.Object.Spec.Resources)
	}
	store.Replace(groups, reflector.Listing{})
	return store, held
}

func admitted(store *Store) (names []string) {
	for _, key := range store.Keys() {
		if !store.Get(key).PastLimit {
			names = append(names, key.Name)
		}
	}
	slices.Sort(names)
	return names
}

func TestWhateverTakesMemoryCounts(t *testing.T) {
	large := strings.Repeat("x", testLimit*bytesPerMember)
	for name, edit := range map[string]func(*kpt.ResourceGroup){
		"members":   func(g *kpt.ResourceGroup) { g.Spec = sized("", testLimit).Spec },
		"subgroups": func(g *kpt.ResourceGroup) { g.Spec.Subgroups = make([]kpt.GroupRef, testLimit/2) },
		"kinds": func(g *kpt.ResourceGroup) {
			for i := range testLimit / 3 {
				g.Spec.Resources = append(g.Spec.Resources, kpt.ObjectRef{Kind: fmt.Sprint(i)})
			}
		},
		"a name":        func(g *kpt.ResourceGroup) { g.Spec.Resources[0].Name = large },
		"an annotation": func(g *kpt.ResourceGroup) { g.Annotations = map[string]string{kpt.AnnotationSourceStatus: large} },
		"a description": func(g *kpt.ResourceGroup) { g.Spec.Descriptor = &kpt.Descriptor{Description: large} },
		"a condition":   func(g *kpt.ResourceGroup) { g.Status.Conditions[0].Message = large + large },
		"entries":       func(g *kpt.ResourceGroup) { g.Status.ResourceStatuses = make([]kpt.ResourceStatus, 10*testLimit) },
		"subgroups of one that is being deleted": func(g *kpt.ResourceGroup) {
			g.DeletionTimestamp, g.Spec.Subgroups = new(metav1.Now()), make([]kpt.GroupRef, testLimit)
		},
	} {
		object := sized("large", 1)
		edit(object)
		store, _ := listed(scope.Policy{}, object)
		group := store.Get(keyOf("large"))
		kept := otherBytes(group.Object) + statusBytes(group.Object.Status) + len(group.Links) + len(group.Object.Spec.Resources)
		if !group.PastLimit || group.Tracked() || group.State == groupstatus.Ready || kept > 0 {
			t.Errorf("%s: past the limit %t, state %s, %d bytes kept", name, group.PastLimit, group.State, kept)
		}
	}
}

func TestWhichNamespacesHaveALimit(t *testing.T) {
	for _, c := range []struct {
		trusted   []string
		namespace string
		limited   bool
	}{
		{nil, "tenant", true}, {nil, "config-management-system", false}, {nil, "argocd", false}, {[]string{"*"}, "tenant", false},
		{[]string{"platform"}, "platform", false}, {[]string{"platform"}, "argocd", true}, {[]string{}, "tenant", true},
	} {
		object := sized("large", testLimit)
		object.Namespace = c.namespace
		if store, _ := listed(scope.Policy{Trusted: c.trusted}, object); (len(admitted(store)) == 0) != c.limited {
			t.Errorf("%+v: admitted %v", c, admitted(store))
		}
	}
}

// After each change the groups get the status that the controller would write, and it restarts.
func TestServedGroupsStayServed(t *testing.T) {
	for seed := range uint64(4) {
		random, cluster := rand.New(rand.NewPCG(seed, 0)), map[string]*kpt.ResourceGroup{}
		store, _ := listed(scope.Policy{})
		for step := range 30 {
			name, before := fmt.Sprint(random.IntN(8)), admitted(store)
			if random.IntN(4) == 0 {
				delete(cluster, name)
				store.Delete(keyOf(name), nil, 0)
			} else {
				cluster[name] = sized(name, random.IntN(testLimit/2))
				cluster[name].Generation, cluster[name].Status.ObservedGeneration = int64(step), int64(step)
				store.Put(keyOf(name), store.Prepare(cluster[name].DeepCopy()), 0)
			}
			now, used, smallestRefused := admitted(store), 0, 2*testLimit
			if slices.ContainsFunc(before, func(other string) bool { return other != name && !slices.Contains(now, other) }) {
				t.Fatalf("seed %d: a change to %s turned %v into %v", seed, name, before, now)
			}
			var objects []*kpt.ResourceGroup
			for name, object := range cluster {
				object = object.DeepCopy()
				if group := store.Get(keyOf(name)); group.PastLimit {
					object.Status, smallestRefused = aggregate.PastLimit(object, testLimit, time.Now()), min(smallestRefused, group.claim().Cost)
				} else {
					used += group.claim().Cost
				}
				objects = append(objects, object)
			}
			if used > testLimit || used+smallestRefused <= testLimit {
				t.Fatalf("seed %d: %d are used, and a group of %d is refused", seed, used, smallestRefused)
			}
			restarted, _ := listed(scope.Policy{}, objects...)
			for name := range cluster {
				if group := restarted.Get(keyOf(name)); group.Partial == slices.Contains(now, name) || group.Partial != group.SaysPastLimit() {
					t.Fatalf("seed %d: with %v served, a restart makes %s %+v", seed, now, name, group)
				}
			}
		}
	}
}

func TestAListIsBoundedAndTheOldestAreServed(t *testing.T) {
	var objects []*kpt.ResourceGroup
	for i := range 10 {
		object := sized(fmt.Sprint(i), 400)
		object.Status, object.CreationTimestamp = kpt.ResourceGroupStatus{}, metav1.Unix(int64(100-i), 0)
		objects = append(objects, object)
	}
	store, held := listed(scope.Policy{}, objects...)
	if got := admitted(store); held > testLimit || !slices.Equal(got, []string{"8", "9"}) {
		t.Fatalf("%d members were held, and %v are served", held, got)
	}
	newer := objects[9].DeepCopy()
	newer.ResourceVersion = "2"
	for _, object := range []*kpt.ResourceGroup{objects[0], objects[8], newer} {
		store.Complete(keyOf(object.Name), store.whole(object))
		if tracked := store.Get(keyOf(object.Name)).Tracked(); tracked != (object == objects[8]) {
			t.Errorf("group %s: tracked is %t", object.Name, tracked)
		}
	}
}
