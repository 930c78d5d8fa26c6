package enginetest

import (
	"context"
	"errors"
	"strconv"
	"sync"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/utils/clock"

	"rollcall.dev/rollcall/internal/groupstore"
	"rollcall.dev/rollcall/internal/kube/reflector"
	kpt "rollcall.dev/rollcall/pkg/apis/kpt/v1alpha1"
)

// Write is a group as one status write left it.
type Write struct {
	At    time.Time
	Group *kpt.ResourceGroup
}

// memoryGroups is an engine's source and sink, in memory.
type memoryGroups struct {
	clock clock.PassiveClock

	mu      sync.Mutex
	byKey   map[types.NamespacedName]*kpt.ResourceGroup
	version int
	writes  []Write
	// refusals holds the answer to each status write of a group.
	refusals map[types.NamespacedName]error
	// store is nil while no engine runs.
	store *groupstore.Store
}

func keyOf(group *kpt.ResourceGroup) types.NamespacedName {
	return types.NamespacedName{Namespace: group.Namespace, Name: group.Name}
}

func (g *memoryGroups) Follow(ctx context.Context, store *groupstore.Store) error {
	g.mu.Lock()
	listed := map[types.NamespacedName]*groupstore.Group{}
	for key, group := range g.byKey {
		listed[key] = store.Prepare(group.DeepCopy())
	}
	store.Replace(listed, reflector.Listing{})
	store.SetHealth(reflector.Health{Phase: reflector.Live})
	g.store = store
	g.mu.Unlock()

	<-ctx.Done()
	g.mu.Lock()
	defer g.mu.Unlock()
	g.store = nil
	return nil
}

func (g *memoryGroups) WriteStatus(_ context.Context, group *kpt.ResourceGroup, status kpt.ResourceGroupStatus) (string, error) {
	g.mu.Lock()
	defer g.mu.Unlock()
	stored := g.byKey[keyOf(group)]
	switch {
	case g.refusals[keyOf(group)] != nil:
		return "", g.refusals[keyOf(group)]
	case stored == nil || stored.ResourceVersion != group.ResourceVersion:
		return "", apierrors.NewConflict(schema.GroupResource{Resource: kpt.Resource}, group.Name, errors.New("it has changed"))
	}
	next := stored.DeepCopy()
	next.Status = *status.DeepCopy()
	g.put(next)
	g.writes = append(g.writes, Write{At: g.clock.Now(), Group: next})
	return next.ResourceVersion, nil
}

// put needs the lock, and takes over the group.
func (g *memoryGroups) put(group *kpt.ResourceGroup) {
	g.version++
	group.ResourceVersion = strconv.Itoa(g.version)
	if g.byKey[keyOf(group)] = group; g.store != nil {
		g.store.Put(keyOf(group), g.store.Prepare(group.DeepCopy()), 0)
	}
}
