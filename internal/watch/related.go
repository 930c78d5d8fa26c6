package watch

import (
	"context"
	"fmt"

	"k8s.io/apimachinery/pkg/fields"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"rollcall.dev/rollcall/internal/field"
	"rollcall.dev/rollcall/internal/kube/reflector"
	"rollcall.dev/rollcall/internal/related"
	"rollcall.dev/rollcall/internal/resourcemap"
)

// relatedWatch is the reflector of one scope.
type relatedWatch struct{ stop, relist func() }

func (m *Manager) syncRelated(ctx context.Context, wanted map[*resourcemap.RelatedStore]resourcemap.RelatedScope) {
	for store, watch := range m.related {
		if _, ok := wanted[store]; !ok {
			watch.stop()
			delete(m.related, store)
		}
	}
	for store, scope := range wanted {
		if _, started := m.related[store]; started {
			continue
		}
		if target, kind, served := m.relatedTarget(scope); served {
			feed := m.relatedFeed(scope.Kind, target, kind)
			follower := reflector.New(feed, store, m.reflectorOptions())
			m.related[store] = relatedWatch{stop: m.run(ctx, follower.Start), relist: func() { follower.Relist(feed) }}
		} else {
			// An owner reference can name anything. There are no such objects here.
			store.Replace(nil, reflector.Listing{})
			store.SetHealth(reflector.Health{Phase: reflector.Live})
			m.related[store] = relatedWatch{stop: func() {}, relist: func() {}}
		}
	}
}

func (m *Manager) relatedTarget(scope resourcemap.RelatedScope) (target reflector.Target, kind schema.GroupVersionKind, served bool) {
	target = reflector.Target{Namespace: scope.Namespace, FieldSelector: scope.Kind.FieldSelector}
	if scope.Name != "" {
		target.FieldSelector = fields.OneTermEqualSelector("metadata.name", scope.Name).String()
	}
	if kind = scope.Kind.GVK; !kind.Empty() {
		target.Resource, target.MetadataOnly = kind.GroupVersion().WithResource(scope.Kind.Resource), scope.Kind.MetadataOnly
		return target, kind, true
	}
	found := m.Types.Snapshot().Resolve(scope.Type.Group, scope.Type.Kind)
	target.Resource, target.MetadataOnly = found.GVR(), !scope.Kind.Whole
	return target, found.GVK(), found.Status == "" && found.Namespaced && found.GroupKind == scope.Type
}

// relatedFeed leaves out an object that causes a panic: verdicts stand without it.
func (m *Manager) relatedFeed(declared *related.Kind, target reflector.Target, kind schema.GroupVersionKind) reflector.Feed[related.Object] {
	return reflector.NewFeed(m.Client, target, func(object *reflector.Unstructured) related.Object {
		defer func() {
			if failure := recover(); failure != nil {
				m.Metrics.CountPanic("judge")
				m.Log.Error(fmt.Errorf("reading a related object failed: %v", failure), "Recovered from a panic",
					"kind", kind.Kind, "namespace", object.GetNamespace(), "name", object.GetName())
			}
		}()
		return declared.Keep(field.ObjectOf(object.As(kind).Object), m.Clock.Now())
	})
}
