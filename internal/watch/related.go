package watch

import (
	"context"
	"fmt"

	"rollcall.dev/rollcall/internal/kube/reflector"
	"rollcall.dev/rollcall/internal/related"
	"rollcall.dev/rollcall/internal/resourcemap"
)

func (m *Manager) syncRelated(ctx context.Context, wanted map[*resourcemap.RelatedStore]resourcemap.RelatedScope) {
	for store, stop := range m.related {
		if _, ok := wanted[store]; !ok {
			stop()
			delete(m.related, store)
		}
	}
	for store, scope := range wanted {
		if m.related[store] == nil {
			m.related[store] = m.run(ctx, reflector.New(m.relatedFeed(scope), store, m.reflectorOptions()).Start)
		}
	}
}

// relatedFeed leaves out an object that causes a panic: verdicts stand without it.
func (m *Manager) relatedFeed(scope resourcemap.RelatedScope) reflector.Feed[related.Object] {
	kind := scope.Kind
	target := reflector.Target{Resource: kind.GVK.GroupVersion().WithResource(kind.Resource), Namespace: scope.Namespace}
	return reflector.NewFeed(m.Client, target, func(object *reflector.Unstructured) related.Object {
		defer func() {
			if failure := recover(); failure != nil {
				m.Metrics.CountPanic("judge")
				m.Log.Error(fmt.Errorf("reading a related object failed: %v", failure), "Recovered from a panic",
					"kind", kind.GVK.Kind, "namespace", object.GetNamespace(), "name", object.GetName())
			}
		}()
		return kind.Keep(object.As(kind.GVK))
	})
}
