// Package root holds the Root controller. It indexes each group's members in
// the resource map, and is the only sender on the ResourceGroup controller's channel.
package root

import (
	"context"
	"sync/atomic"
	"time"

	"k8s.io/apimachinery/pkg/types"
	"k8s.io/client-go/util/workqueue"
	"sigs.k8s.io/controller-runtime/pkg/builder"
	"sigs.k8s.io/controller-runtime/pkg/event"
	"sigs.k8s.io/controller-runtime/pkg/manager"
	"sigs.k8s.io/controller-runtime/pkg/reconcile"
	"sigs.k8s.io/controller-runtime/pkg/source"

	"rollcall.dev/rollcall/internal/groupstore"
	"rollcall.dev/rollcall/internal/kube"
	"rollcall.dev/rollcall/internal/metrics"
	"rollcall.dev/rollcall/internal/othercontroller"
	"rollcall.dev/rollcall/internal/resourcemap"
	"rollcall.dev/rollcall/internal/scope"
	"rollcall.dev/rollcall/internal/typeresolver"
)

// Config is what the controller works with.
type Config struct {
	Groups  *groupstore.Store
	Types   *typeresolver.Resolver
	Map     *resourcemap.Map
	Guard   *othercontroller.Detector
	Metrics *metrics.Store
	Policy  scope.Policy
	// Events gets the key of each group whose status may need to change.
	Events chan<- event.TypedGenericEvent[types.NamespacedName]
	// SyncPeriod is how often every group is sent regardless. 0 means never.
	SyncPeriod time.Duration
}

// typesChanged is a request that names no group.
var typesChanged = reconcile.Request{}

// reconciler has one worker, which owns all but the first three fields.
type reconciler struct {
	Config
	queue   atomic.Pointer[workqueue.TypedRateLimitingInterface[reconcile.Request]]
	stopped chan struct{}

	snapshot *typeresolver.Snapshot
	locator  *scope.Locator
	indexed  map[types.NamespacedName]*indexed
	family   family
	// waiting holds the groups that need a newer snapshot.
	waiting map[types.NamespacedName]bool
	// hidden counts the listed kinds of each API group whose discovery fails.
	hidden map[string]int
}

// Setup adds the controller to a manager.
func Setup(mgr manager.Manager, config Config) error {
	r := &reconciler{
		Config: config, stopped: make(chan struct{}),
		indexed: map[types.NamespacedName]*indexed{}, family: newFamily(), waiting: map[types.NamespacedName]bool{}, hidden: map[string]int{},
	}
	r.Groups.Subscribe(func(key types.NamespacedName) { r.enqueue(reconcile.Request{NamespacedName: key}) })
	r.Types.Subscribe(func() { r.enqueue(typesChanged) })
	r.Map.OnTouched(func(keys []types.NamespacedName) { r.send(keys...) })
	r.Guard.OnInactive(func() { r.send(r.Groups.Keys()...) })
	if err := mgr.Add(manager.RunnableFunc(r.resync)); err != nil {
		return err
	}
	return builder.ControllerManagedBy(mgr).Named("root").WatchesRawSource(source.Func(r.start)).Complete(r)
}

// start takes the queue, and catches up on what happened without one.
func (r *reconciler) start(_ context.Context, queue workqueue.TypedRateLimitingInterface[reconcile.Request]) error {
	r.queue.Store(&queue)
	for _, key := range r.Groups.Keys() {
		queue.Add(reconcile.Request{NamespacedName: key})
	}
	return nil
}

func (r *reconciler) enqueue(request reconcile.Request) {
	if queue := r.queue.Load(); queue != nil {
		(*queue).Add(request)
	}
}

// send never blocks past shutdown.
func (r *reconciler) send(keys ...types.NamespacedName) {
	for _, key := range keys {
		select {
		case r.Events <- event.TypedGenericEvent[types.NamespacedName]{Object: key}:
		case <-r.stopped:
			return
		}
	}
}

func (r *reconciler) resync(ctx context.Context) error {
	for r.SyncPeriod > 0 && kube.Sleep(ctx, r.SyncPeriod) {
		r.send(r.Groups.Keys()...)
	}
	<-ctx.Done()
	close(r.stopped)
	return nil
}

// Reconcile sends on every update of a group, our own status write included,
// which repairs a comparison that was made against an older copy.
func (r *reconciler) Reconcile(_ context.Context, request reconcile.Request) (reconcile.Result, error) {
	if snapshot := r.Types.Snapshot(); snapshot != r.snapshot {
		r.adopt(snapshot)
	}
	if request != typesChanged {
		r.index(request.NamespacedName)
	}
	return reconcile.Result{}, nil
}
