package watch

import (
	"context"
	"fmt"
	"time"

	"k8s.io/apimachinery/pkg/runtime/schema"

	"rollcall.dev/rollcall/internal/field"
	"rollcall.dev/rollcall/internal/kube/reflector"
	"rollcall.dev/rollcall/internal/related"
	"rollcall.dev/rollcall/internal/resourcemap"
	"rollcall.dev/rollcall/internal/typeresolver"
)

// relatedWatch is the reflector of one scope. Its functions do nothing if the kind is not served.
type relatedWatch struct {
	relatedSource
	stop, relist func()
	// replacedAt is when it was last listed again for being behind.
	replacedAt time.Time
}

// relatedSource is where a scope's objects are read. It has no kind if that is not served.
type relatedSource struct {
	target reflector.Target
	kind   schema.GroupVersionKind
	// doubt says why discovery cannot tell whether the kind is served.
	doubt string
}

// syncRelated also follows a kind that comes, goes or changes its version.
func (m *Manager) syncRelated(ctx context.Context, wanted map[*resourcemap.RelatedStore]resourcemap.RelatedScope) {
	for store, watch := range m.related {
		if _, ok := wanted[store]; !ok {
			watch.stop()
			delete(m.related, store)
		}
	}
	for store, scope := range wanted {
		source := m.relatedSource(scope)
		if watch, started := m.related[store]; started {
			if watch.relatedSource == source || source.doubt != "" && !watch.kind.Empty() {
				continue
			}
			watch.stop()
			store.SetHealth(reflector.Health{Phase: reflector.Syncing})
		}
		m.related[store] = m.startRelated(ctx, store, scope.Kind, source)
	}
}

func (m *Manager) startRelated(ctx context.Context, store *resourcemap.RelatedStore, declared *related.Kind, source relatedSource) *relatedWatch {
	watch := &relatedWatch{relatedSource: source, stop: func() {}, relist: func() {}}
	switch {
	case source.doubt != "":
		store.SetHealth(reflector.Health{Phase: reflector.Failing, Reason: typeresolver.ReasonDiscoveryFailed, Message: source.doubt})
	case source.kind.Empty():
		// A reference can name anything. There are no such objects here.
		store.Replace(nil, reflector.Listing{})
		store.SetHealth(reflector.Health{Phase: reflector.Live})
	default:
		feed := m.relatedFeed(declared, source.target, source.kind)
		follower := reflector.New(feed, store, m.reflectorOptions())
		watch.stop, watch.relist = m.run(ctx, follower.Start), func() { follower.Relist(feed) }
	}
	return watch
}

func (m *Manager) relatedSource(scope resourcemap.RelatedScope) relatedSource {
	target := reflector.Target{Namespace: scope.Namespace, FieldSelector: scope.Kind.FieldSelector}
	if scope.Name != "" {
		target = reflector.Target{Namespace: scope.Namespace}.Named(scope.Name)
	}
	if kind := scope.Kind.GVK; !kind.Empty() {
		target.Resource, target.MetadataOnly = kind.GroupVersion().WithResource(scope.Kind.Resource), scope.Kind.MetadataOnly
		return relatedSource{target: target, kind: kind}
	}
	switch found := m.Types.Snapshot().Resolve(scope.Type.Group, scope.Type.Kind); {
	case found.Reason == typeresolver.ReasonDiscoveryFailed:
		return relatedSource{doubt: found.Message}
	case found.Status != "" || found.Namespaced != (scope.Namespace != "") || found.GroupKind != scope.Type:
		return relatedSource{}
	default:
		target.Resource, target.MetadataOnly = found.GVR(), !scope.Kind.Whole
		return relatedSource{target: target, kind: found.GVK()}
	}
}

// relatedFeed leaves out an object that causes a panic: verdicts stand without it.
func (m *Manager) relatedFeed(declared *related.Kind, target reflector.Target, kind schema.GroupVersionKind) reflector.Feed[related.Object] {
	return reflector.NewLazyFeed(m.Client, target, kind, func(object *reflector.Unstructured, lacks *reflector.DecodeError) related.Object {
		defer func() {
			if failure := recover(); failure != nil {
				m.Metrics.CountPanic("judge")
				m.Log.Error(fmt.Errorf("reading a related object failed: %v", failure), "Recovered from a panic",
					"kind", kind.Kind, "namespace", object.GetNamespace(), "name", object.GetName())
			}
		}()
		kept := declared.Keep(field.ObjectOf(object.As(kind).Object), m.Clock.Now())
		if lacks == nil || lacks.Harmless() {
			return kept
		}
		odd := &resourcemap.Undecodable{FoundBy: []string{object.GetName()}, Message: fmt.Sprintf("%s %s: %v", kind.Kind, object.GetName(), lacks)}
		if kept != nil {
			odd.FoundBy = append(odd.FoundBy, kept.Keys()...)
		}
		return odd
	})
}
