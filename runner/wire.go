package runner

import (
	"errors"

	"k8s.io/apimachinery/pkg/types"
	"k8s.io/client-go/discovery"
	"k8s.io/utils/clock"
	"sigs.k8s.io/controller-runtime/pkg/event"
	"sigs.k8s.io/controller-runtime/pkg/manager"

	"rollcall.dev/rollcall/internal/controllers/healthrule"
	"rollcall.dev/rollcall/internal/controllers/mirror"
	"rollcall.dev/rollcall/internal/controllers/resourcegroup"
	"rollcall.dev/rollcall/internal/controllers/root"
	"rollcall.dev/rollcall/internal/groupstore"
	"rollcall.dev/rollcall/internal/kube/reflector"
	"rollcall.dev/rollcall/internal/othercontroller"
	"rollcall.dev/rollcall/internal/resourcemap"
	"rollcall.dev/rollcall/internal/typeresolver"
	"rollcall.dev/rollcall/internal/watch"
)

// wire connects all the parts that serve groups. They start from nothing in each term as leader.
func (p *process) wire(mgr manager.Manager) error {
	target, opts, store, log := p.target, p.opts, p.metrics, p.log
	client, policy := target.client, opts.policy
	discoveryClient, err := discovery.NewDiscoveryClientForConfigAndClient(target.config, target.httpClient)
	if err != nil {
		return err
	}

	resolver := typeresolver.New(client, discoveryClient, log.WithName("types"))
	groups := groupstore.New(client, policy, log.WithName("groups"))
	resources := resourcemap.New()
	watches := watch.NewManager(watch.Config{
		Client: client, Namespace: policy.Namespace, Map: resources, Metrics: store, RefreshTypes: resolver.Refresh, Log: log.WithName("watch"),
	})
	runnables := []manager.Runnable{resolver, groups, watches}

	guard := &othercontroller.Detector{}
	if contends := opts.leaderElection && leaseOf(target, opts) == othercontroller.Lease; !contends {
		guard = othercontroller.NewDetector(client, log.WithName("othercontroller"))
		runnables = append(runnables, guard)
	}

	events := make(chan event.TypedGenericEvent[types.NamespacedName])
	steps := []error{
		root.Setup(mgr, root.Config{
			Groups: groups, Types: resolver, Map: resources, Guard: guard, Metrics: store, Policy: policy,
			Events: events, SyncPeriod: opts.syncPeriod,
		}),
		resourcegroup.Setup(mgr, resourcegroup.Config{
			Client: client, Groups: groups, Types: resolver, Map: resources, Watches: watches, Guard: guard, Metrics: store, Policy: policy,
			Events: events, Concurrency: opts.concurrency,
		}),
	}
	runnables = append(runnables, healthrule.New(healthrule.Config{
		Client: client, Types: resolver, Watches: watches, Clock: clock.RealClock{}, Log: log.WithName("healthrule"),
	}))
	if len(opts.mirrors) > 0 {
		runnables = append(runnables, mirror.New(mirror.Config{
			Client: client, Groups: groups, Types: resolver, Policy: policy, Sources: opts.mirrors,
			Clock: clock.RealClock{}, Log: log.WithName("mirror"),
		}))
	}
	for _, runnable := range runnables {
		steps = append(steps, mgr.Add(runnable))
	}
	p.synced.Store(new(func() bool { return groups.Health().Phase != reflector.Syncing && resolver.Snapshot() != nil }))
	return errors.Join(steps...)
}
