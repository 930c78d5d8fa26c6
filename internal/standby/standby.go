// Package standby keeps Rollcall from fighting Config Sync's own controller,
// which writes to every group.
package standby

import (
	"context"
	"sync"
	"sync/atomic"
	"time"

	"github.com/go-logr/logr"
	coordinationv1 "k8s.io/api/coordination/v1"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/client-go/rest"
	"k8s.io/utils/ptr"

	"rollcall.dev/rollcall/internal/kube/reflector"
)

// Lease is the lease of Config Sync's controller.
var Lease = types.NamespacedName{Namespace: "resource-group-system", Name: "413d8c8e.gke.io"}

const switchOver = "kubectl -n resource-group-system scale deployment resource-group-controller-manager --replicas=0"

// claim is a lease as one event showed it.
type claim struct {
	holder    string
	renewedAt time.Time
	duration  time.Duration
}

// Guard follows the lease. The zero value never stands back, for a controller
// that contends for the lease itself.
type Guard struct {
	client   rest.Interface
	log      logr.Logger
	released func()
	waiting  atomic.Bool
}

// NewGuard returns a guard that stands back until it has seen the lease.
func NewGuard(client rest.Interface, log logr.Logger) *Guard {
	guard := &Guard{client: client, log: log, released: func() {}}
	guard.waiting.Store(true)
	return guard
}

// OnReleased sets the function to call when writing may begin. Call it before Start.
func (g *Guard) OnReleased(released func()) { g.released = released }

// StandsBack reports whether writing a status could start a fight.
func (g *Guard) StandsBack() bool { return g.waiting.Load() }

// Start follows the lease until the context ends.
func (g *Guard) Start(ctx context.Context) error {
	wake := reflector.NewSignal()
	leases := reflector.NewCache[claim](wake.Raise)
	target := reflector.Target{
		Resource:  coordinationv1.SchemeGroupVersion.WithResource("leases"),
		Namespace: Lease.Namespace, FieldSelector: "metadata.name=" + Lease.Name,
	}
	options := reflector.Options{Log: g.log.V(1), DeniedRetry: time.Minute}
	var watching sync.WaitGroup
	defer watching.Wait()
	watching.Go(func() { _ = reflector.New(reflector.NewFeed(g.client, target, claimOf), leases, options).Start(ctx) })

	var state tenure
	var lapse <-chan time.Time
	for {
		select {
		case <-ctx.Done():
			return nil
		case <-wake:
		case <-lapse:
		}
		items, health := leases.Items()
		if health.Phase == reflector.Syncing {
			continue
		}
		before := state
		state = state.next(items[Lease], health, time.Now())
		g.announce(before, state)
		if lapse = nil; state.held && health.Phase == reflector.Live {
			lapse = time.After(time.Until(state.heldUntil))
		}
		if wasWaiting := g.waiting.Swap(state.held); wasWaiting && !state.held {
			g.released()
		}
	}
}

func (g *Guard) announce(before, now tenure) {
	switch {
	case now.held && !before.held:
		g.log.Info("Config Sync's controller holds its lease, so Rollcall writes no status. To switch over, run: "+switchOver,
			"lease", Lease.String(), "holder", now.claim.holder)
	case before.held && !now.held && !now.denied:
		g.log.Info("The lease of Config Sync's controller has lapsed; taking over", "lease", Lease.String())
	case now.denied && !before.denied:
		g.log.Info("Cannot read the lease of Config Sync's controller, so assuming that it does not run", "lease", Lease.String())
	}
}

func claimOf(lease *coordinationv1.Lease) claim {
	c := claim{
		holder:   ptr.Deref(lease.Spec.HolderIdentity, ""),
		duration: time.Duration(ptr.Deref(lease.Spec.LeaseDurationSeconds, 0)) * time.Second,
	}
	if lease.Spec.RenewTime != nil {
		c.renewedAt = lease.Spec.RenewTime.UTC()
	}
	return c
}

// tenure is what is known about the other controller.
type tenure struct {
	claim     claim
	heldUntil time.Time
	held      bool
	seen      bool
	denied    bool
}

// next times a renewal by our own clock, as the other node's may differ. Only
// for the claim found at the start is there nothing but its own word.
func (t tenure) next(c claim, health reflector.Health, now time.Time) tenure {
	if t.denied = health.Reason == reflector.ReasonForbidden; t.denied {
		return tenure{denied: true}
	}
	if health.Phase != reflector.Live {
		return t // A lease that cannot be seen cannot be seen to lapse.
	}
	if c != t.claim {
		t.heldUntil = now.Add(c.duration)
		if !t.seen && c.renewedAt.Before(now) {
			t.heldUntil = c.renewedAt.Add(c.duration)
		}
	}
	t.claim, t.seen, t.held = c, true, c.holder != "" && now.Before(t.heldUntil)
	return t
}
