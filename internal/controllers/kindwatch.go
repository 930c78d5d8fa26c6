package controllers

import (
	"context"
	"sync"

	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/types"

	"rollcall.dev/rollcall/internal/kube/reflector"
	"rollcall.dev/rollcall/internal/typeresolver"
	kpt "rollcall.dev/rollcall/pkg/apis/kpt/v1alpha1"
)

// Store is a reflector's store that a reconciler can read.
type Store[T any] interface {
	reflector.Store[T]
	// Items returns a copy of the items, and the health of their watch.
	Items() (map[types.NamespacedName]T, reflector.Health)
}

// KindWatch watches a kind for as long as it is served, such as that of an
// optional CRD. It is not safe for concurrent use.
type KindWatch[T any] struct {
	Kind schema.GroupKind
	// NewFeed and NewStore are called each time that a watch starts.
	NewFeed  func(served schema.GroupVersionResource) reflector.Feed[T]
	NewStore func() Store[T]
	Options  reflector.Options

	resource schema.GroupVersionResource
	// store is nil while there is no watch.
	store   Store[T]
	cancel  context.CancelFunc
	running sync.WaitGroup
}

// Sync starts or stops the watch to match a snapshot, and returns its items.
// A kind that is known not to be served is Live, with no items. A watch
// outlives the context: it runs until Stop, or a Sync that stops it.
func (w *KindWatch[T]) Sync(ctx context.Context, snapshot *typeresolver.Snapshot) (map[types.NamespacedName]T, reflector.Health) {
	served := snapshot.Resolve(w.Kind.Group, w.Kind.Kind)
	if served.Status != "" || served.GVR() != w.resource {
		w.Stop()
	}
	switch served.Status {
	case "":
		if w.store == nil {
			w.start(ctx, served.GVR())
		}
		return w.store.Items()
	case kpt.NotFound:
		return nil, reflector.Health{Phase: reflector.Live}
	default:
		return nil, reflector.Health{Phase: reflector.Failing, Reason: served.Reason, Message: served.Message}
	}
}

// Stop ends the watch, if there is one, and waits for it.
func (w *KindWatch[T]) Stop() {
	if w.store != nil {
		w.cancel()
		w.running.Wait()
		w.store = nil
	}
}

func (w *KindWatch[T]) start(ctx context.Context, resource schema.GroupVersionResource) {
	ctx, w.cancel = context.WithCancel(context.WithoutCancel(ctx)) //nolint:gosec // Stop calls it.
	w.resource, w.store = resource, w.NewStore()
	watch := reflector.New(w.NewFeed(resource), w.store, w.Options)
	w.running.Go(func() { _ = watch.Start(ctx) })
}
