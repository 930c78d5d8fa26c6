package watch

import (
	"context"
	"time"

	"k8s.io/apimachinery/pkg/runtime/schema"

	"rollcall.dev/rollcall/internal/kube/reflector"
	"rollcall.dev/rollcall/internal/related"
	"rollcall.dev/rollcall/internal/resourcemap"
	"rollcall.dev/rollcall/internal/typeresolver"
	"rollcall.dev/rollcall/pkg/health"
)

// kindWatch is the reflector of one kind, and the type and rule that it judges by.
type kindWatch struct {
	served    typeresolver.Type
	namespace string
	rule      *health.Rule
	reflector *reflector.Reflector[resourcemap.Observation]
	stop      context.CancelFunc
	// replacedAt is when it was last listed again for being behind.
	replacedAt time.Time
}

// reportingKind passes a kind's health on to the metrics and the type resolver.
type reportingKind struct {
	*resourcemap.Kind
	name    schema.GroupKind
	manager *Manager
}

func (k reportingKind) SetHealth(state reflector.Health) {
	if state.Missing {
		k.manager.Types.Refresh()
	}
	k.manager.Metrics.SetKindFailing(k.name, state.Reason)
	k.Kind.SetHealth(state)
}

func (m *Manager) startKind(ctx context.Context, kind *resourcemap.Kind, served typeresolver.Type) *kindWatch {
	m.Log.V(1).Info("Watching", "kind", served.GroupKind.String(), "version", served.Version)
	store := reportingKind{Kind: kind, name: served.GroupKind, manager: m}
	follower := reflector.New(m.feedFor(served, kind.Namespace()), store, m.reflectorOptions())
	return &kindWatch{served: served, namespace: kind.Namespace(), rule: m.ruleFor(served), reflector: follower, stop: m.run(ctx, follower.Start)}
}

func (m *Manager) relist(watch *kindWatch, served typeresolver.Type) {
	m.Log.V(1).Info("Listing again", "kind", served.GroupKind.String(), "version", served.Version)
	watch.served, watch.rule = served, m.ruleFor(served)
	watch.reflector.Relist(m.feedFor(served, watch.namespace))
}

func (m *Manager) ruleFor(served typeresolver.Type) *health.Rule {
	if m.judge == nil {
		return nil
	}
	return m.judge.RuleFor(served.GroupKind)
}

func (m *Manager) feedFor(served typeresolver.Type, namespace string) reflector.Feed[resourcemap.Observation] {
	target := reflector.Target{Resource: served.GVR(), Namespace: namespace, MetadataOnly: related.MetadataOnly(served.GroupKind)}
	if target.MetadataOnly {
		return reflector.NewHeaderFeed(m.Client, target, observeMetadata)
	}
	o := m.observerOf(served)
	if m.ruleFor(served) != nil {
		// A rule may name a field that only the server knows, so it gets all of the server's JSON.
		return reflector.NewLenientFeed(m.Client, target, o.observe)
	}
	return reflector.NewLazyFeed(m.Client, target, served.GVK(), o.observe)
}

func (m *Manager) observerOf(served typeresolver.Type) observer {
	return observer{served: served, judge: m.judge.Judge, stuckAfter: m.StuckAfter, metrics: m.Metrics, clock: m.Clock, log: m.Log}
}
