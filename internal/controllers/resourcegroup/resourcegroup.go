// Package resourcegroup holds the controller that writes each group's status:
// it gathers what is known, computes, compares, and writes only on a difference.
package resourcegroup

import (
	"context"
	"time"

	"k8s.io/apimachinery/pkg/types"
	"k8s.io/client-go/rest"
	"sigs.k8s.io/controller-runtime/pkg/builder"
	"sigs.k8s.io/controller-runtime/pkg/controller"
	"sigs.k8s.io/controller-runtime/pkg/event"
	"sigs.k8s.io/controller-runtime/pkg/handler"
	"sigs.k8s.io/controller-runtime/pkg/manager"
	"sigs.k8s.io/controller-runtime/pkg/reconcile"
	"sigs.k8s.io/controller-runtime/pkg/source"

	"rollcall.dev/rollcall/internal/groupstore"
	"rollcall.dev/rollcall/internal/metrics"
	"rollcall.dev/rollcall/internal/othercontroller"
	"rollcall.dev/rollcall/internal/resourcemap"
	"rollcall.dev/rollcall/internal/scope"
	"rollcall.dev/rollcall/internal/typeresolver"
	"rollcall.dev/rollcall/internal/watch"
)

// Config is what the controller works with.
type Config struct {
	Client  rest.Interface
	Groups  *groupstore.Store
	Types   *typeresolver.Resolver
	Map     *resourcemap.Map
	Watches *watch.Manager
	Guard   *othercontroller.Detector
	Metrics *metrics.Store
	Policy  scope.Policy
	// Events gives the key of each group whose status may need to change.
	Events      <-chan event.TypedGenericEvent[types.NamespacedName]
	Concurrency int
}

type reconciler struct {
	Config
	memories  memories
	announcer *announcer
}

// Setup adds the controller to a manager.
func Setup(mgr manager.Manager, config Config) error {
	announcer, err := newAnnouncer(mgr)
	if err != nil {
		return err
	}
	byKey := handler.TypedEnqueueRequestsFromMapFunc(func(_ context.Context, key types.NamespacedName) []reconcile.Request {
		return []reconcile.Request{{NamespacedName: key}}
	})
	return builder.ControllerManagedBy(mgr).Named("resourcegroup").
		WithOptions(controller.Options{MaxConcurrentReconciles: config.Concurrency}).
		WatchesRawSource(source.Channel(config.Events, byKey)).
		Complete(&reconciler{Config: config, announcer: announcer})
}

// Reconcile returns no error: write classes each one, and chooses the delay.
func (r *reconciler) Reconcile(ctx context.Context, request reconcile.Request) (reconcile.Result, error) {
	key := request.NamespacedName
	group := r.Groups.Get(key)
	if group == nil || !group.Served {
		r.memories.forget(key)
		return reconcile.Result{}, nil
	}
	if r.Guard.Active() {
		return reconcile.Result{}, nil
	}
	memory := r.memories.recall(key, group)
	p := &pass{reconciler: r, key: key, group: group, memory: memory, object: memory.newest(group.Object), now: time.Now()}
	return reconcile.Result{RequeueAfter: p.run(ctx)}, nil
}
