package enginetest

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"reflect"
	"strconv"
	"strings"
	"sync"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/utils/clock"

	"rollcall.dev/rollcall/internal/groupstore"
	"rollcall.dev/rollcall/internal/kube/kubetest"
	"rollcall.dev/rollcall/internal/kube/reflector"
	kpt "rollcall.dev/rollcall/pkg/apis/kpt/v1alpha1"
)

// Write is a group as one write left it.
type Write struct {
	At    time.Time
	Group *kpt.ResourceGroup
	By    Writer
	// Deleted is true if Group is the last state of a group that is gone.
	Deleted bool
}

// Writer says who made a write.
type Writer string

// The writers of a group.
const (
	ByEngine Writer = "engine"
	ByMirror Writer = "mirror"
	ByTest   Writer = "test"
)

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
		return "", conflict(group.Name)
	}
	next := stored.DeepCopy()
	next.Status = *status.DeepCopy()
	g.put(next, ByEngine)
	return next.ResourceVersion, nil
}

// put needs the lock, and takes over the group.
func (g *memoryGroups) put(group *kpt.ResourceGroup, by Writer) {
	g.version++
	group.ResourceVersion = strconv.Itoa(g.version)
	g.writes = append(g.writes, Write{At: g.clock.Now(), Group: group, By: by})
	if g.byKey[keyOf(group)] = group; g.store != nil {
		g.store.Put(keyOf(group), g.store.Prepare(group.DeepCopy()), 0)
	}
}

// edit needs the lock. It creates a group that is absent, and raises the generation of a spec that changes.
func (g *memoryGroups) edit(key types.NamespacedName, by Writer, edit func(*kpt.ResourceGroup)) {
	before := g.byKey[key]
	if before == nil {
		before = &kpt.ResourceGroup{}
		before.Namespace, before.Name, before.UID = key.Namespace, key.Name, types.UID(fmt.Sprint(key, "@", g.version))
	}
	group := before.DeepCopy()
	edit(group)
	if group.Generation == before.Generation && (group.Generation == 0 || !reflect.DeepEqual(group.Spec, before.Spec)) {
		group.Generation++
	}
	g.put(group, by)
}

// serveMirror answers the mirror controller's creates, updates and deletes.
func (g *memoryGroups) serveMirror(request *http.Request) (*http.Response, error) {
	var sent kpt.ResourceGroup
	if err := json.NewDecoder(request.Body).Decode(&sent); err != nil {
		return nil, err
	}
	_, path, _ := strings.Cut(request.URL.Path, "/namespaces/")
	segments := strings.Split(path, "/")
	key := types.NamespacedName{Namespace: segments[0], Name: cmp.Or(sent.Name, segments[len(segments)-1])}

	g.mu.Lock()
	defer g.mu.Unlock()
	switch stored := g.byKey[key]; {
	case stored != nil && request.Method == http.MethodDelete:
		delete(g.byKey, key)
		g.writes = append(g.writes, Write{At: g.clock.Now(), Group: stored, By: ByMirror, Deleted: true})
		if g.store != nil {
			g.store.Delete(key, nil, 0)
		}
	case stored == nil && request.Method == http.MethodPost, stored != nil && stored.ResourceVersion == sent.ResourceVersion:
		g.edit(key, ByMirror, func(group *kpt.ResourceGroup) {
			group.Labels, group.Annotations, group.Spec = sent.Labels, sent.Annotations, sent.Spec
		})
	default:
		return kubetest.Fail(conflict(key.Name))
	}
	return kubetest.OK(struct{}{})
}

func conflict(name string) *apierrors.StatusError {
	return apierrors.NewConflict(schema.GroupResource{Resource: kpt.Resource}, name, errors.New("it has changed"))
}
