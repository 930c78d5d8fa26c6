package recorder

import (
	"context"
	"slices"
	"sync"
	"time"

	"k8s.io/apimachinery/pkg/types"
)

// turns holds the groups that wait for a request, in order for each namespace. The writers'
// queue has only namespaces, so one with many groups delays another by a single write.
type turns struct {
	mu      sync.Mutex
	waiting map[string][]string
}

func (t *turns) add(key types.NamespacedName) {
	t.mu.Lock()
	defer t.mu.Unlock()
	if t.waiting == nil {
		t.waiting = map[string][]string{}
	}
	if names := t.waiting[key.Namespace]; !slices.Contains(names, key.Name) {
		t.waiting[key.Namespace] = append(names, key.Name)
	}
}

func (t *turns) take(namespace string) (key types.NamespacedName, found bool) {
	t.mu.Lock()
	defer t.mu.Unlock()
	names := t.waiting[namespace]
	if len(names) == 0 {
		delete(t.waiting, namespace)
		return key, false
	}
	t.waiting[namespace] = names[1:]
	return types.NamespacedName{Namespace: namespace, Name: names[0]}, true
}

func (r *Recorder) awaitTurn(key types.NamespacedName) {
	r.turns.add(key)
	r.saving.Enqueue(types.NamespacedName{Namespace: key.Namespace})
}

// takeTurn saves one group of a namespace, which then goes to the back of the queue.
func (r *Recorder) takeTurn(ctx context.Context, turn types.NamespacedName) time.Time {
	if key, found := r.turns.take(turn.Namespace); found {
		r.save(ctx, key)
		r.saving.Enqueue(turn)
	}
	return time.Time{}
}
