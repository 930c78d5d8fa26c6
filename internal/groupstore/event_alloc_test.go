package groupstore

import (
	"fmt"
	"testing"

	"k8s.io/apimachinery/pkg/types"
	"k8s.io/utils/clock"

	"rollcall.dev/rollcall/internal/kube/reflector"
	"rollcall.dev/rollcall/internal/scope"
	kpt "rollcall.dev/rollcall/pkg/apis/kpt/v1alpha1"
)

func TestAGroupsUpdateAllocatesNoMoreAmongMoreGroups(t *testing.T) {
	parent := func() *Group {
		return new(Store).Prepare(&kpt.ResourceGroup{Spec: kpt.ResourceGroupSpec{Subgroups: []kpt.GroupRef{{Name: "child"}}}})
	}
	allocationsAmong := func(count int) float64 {
		store, groups := New(scope.Policy{}, clock.RealClock{}), map[types.NamespacedName]*Group{}
		var notified []types.NamespacedName
		store.Subscribe(func(key types.NamespacedName) { notified = append(notified, key) })
		for i := range count {
			groups[types.NamespacedName{Name: fmt.Sprint(i)}] = parent()
		}
		store.Replace(groups, reflector.Listing{})

		allocations := testing.AllocsPerRun(50, func() {
			notified = notified[:0]
			store.Put(types.NamespacedName{Name: "0"}, parent(), 1)
		})
		if len(notified) != 1 {
			t.Errorf("among %d groups, want one to be reported as changed, got %d", count, len(notified))
		}
		return allocations
	}
	// Under the race detector a sync.Pool drops items at random.
	const noise = 2
	if few, many := allocationsAmong(2), allocationsAmong(5000); many > few+noise {
		t.Errorf("%v allocations among 5,000 groups, but %v among 2", many, few)
	}
}
