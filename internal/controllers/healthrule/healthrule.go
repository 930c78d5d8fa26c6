// Package healthrule holds the controller that puts the cluster's HealthRules
// in force, and says in each rule's status whether it is.
package healthrule

import (
	"context"
	"errors"
	"sync"
	"time"

	"github.com/go-logr/logr"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/client-go/rest"
	"sigs.k8s.io/controller-runtime/pkg/manager"

	"rollcall.dev/rollcall/internal/kube"
	"rollcall.dev/rollcall/internal/kube/reflector"
	"rollcall.dev/rollcall/internal/typeresolver"
	"rollcall.dev/rollcall/internal/watch"
	kpt "rollcall.dev/rollcall/pkg/apis/kpt/v1alpha1"
	rollcall "rollcall.dev/rollcall/pkg/apis/rollcall/v1alpha1"
	"rollcall.dev/rollcall/pkg/health"
)

// Config is what the controller works with.
type Config struct {
	Client rest.Interface
	Types  *typeresolver.Resolver
	// Watches gets the rules whenever they may have changed, and for the first
	// time only when they are known.
	Watches *watch.Manager
}

var (
	ruleKind   = rollcall.GroupVersion.WithKind(rollcall.Kind)
	ruleTarget = reflector.Target{Resource: rollcall.GroupVersion.WithResource(rollcall.Resource)}
)

// compiledRule keeps its *health.Rule while the spec stays the same, since a
// new one makes its kinds be listed again.
type compiledRule struct {
	spec rollcall.HealthRuleSpec
	rule *health.Rule
}

// controller handles all rules in one pass, as each can shadow another.
type controller struct {
	Config
	log      logr.Logger
	wake     reflector.Signal
	watching sync.WaitGroup

	// rules is nil while the CRD is absent.
	rules     *reflector.Cache[*rollcall.HealthRule]
	stopWatch context.CancelFunc
	compiled  map[string]compiledRule
	backoff   kube.Backoff
	failing   bool
}

// Setup adds the controller to a manager.
func Setup(mgr manager.Manager, config Config) error {
	c := &controller{Config: config, log: mgr.GetLogger().WithName("healthrule"), wake: reflector.NewSignal()}
	c.Types.Subscribe(c.wake.Raise)
	return mgr.Add(c)
}

// Start follows the rules until the context ends.
func (c *controller) Start(ctx context.Context) error {
	defer c.watching.Wait()
	var retry <-chan time.Time
	for {
		select {
		case <-ctx.Done():
			return nil
		case <-c.wake:
		case <-retry:
		}
		retry = nil
		err := c.reconcile(ctx)
		if err != nil && ctx.Err() == nil {
			retry = time.After(c.backoff.Next(err))
			if !c.failing {
				c.log.Info("Cannot write the status of a HealthRule; retrying", "cause", err.Error())
			}
		}
		if c.failing = err != nil; !c.failing {
			c.backoff = kube.Backoff{}
		}
	}
}

func (c *controller) reconcile(ctx context.Context) error {
	rules, state := c.currentRules(ctx)
	// Without permission, as under --namespace, there are no rules. Any other
	// failure leaves the last ones in force: dropping them could turn members green.
	if !state.Readable() && state.Reason != reflector.ReasonForbidden {
		c.Watches.RulesFailing(state)
		return nil
	}
	compiled := make(map[string]compiledRule, len(rules))
	all := make([]*health.Rule, 0, len(rules))
	for _, rule := range rules {
		entry, ok := c.compiled[rule.Name]
		if !ok || entry.spec != rule.Spec {
			entry = compiledRule{spec: rule.Spec, rule: health.CompileRule(rule.Name, rule.Spec)}
		}
		compiled[rule.Name], all = entry, append(all, entry.rule)
	}
	c.compiled = compiled
	judge := health.NewJudge(all...)
	c.Watches.SetJudge(judge)

	var failures []error
	for _, rule := range rules {
		failures = append(failures, c.writeStatus(ctx, rule, readyCondition(rule, compiled[rule.Name].rule, judge)))
	}
	return errors.Join(failures...)
}

func (c *controller) currentRules(ctx context.Context) (map[types.NamespacedName]*rollcall.HealthRule, reflector.Health) {
	switch served := c.Types.Snapshot().Resolve(ruleKind.Group, ruleKind.Kind); {
	case served.Status == kpt.NotFound:
		if c.rules != nil {
			c.stopWatch()
			c.rules = nil
		}
		return nil, reflector.Health{Phase: reflector.Live}
	case served.Status == kpt.Unknown:
		return nil, reflector.Health{Phase: reflector.Failing, Reason: served.Reason, Message: served.Message}
	case c.rules == nil:
		c.startWatch(ctx)
	}
	return c.rules.Items()
}

func (c *controller) startWatch(ctx context.Context) {
	ctx, c.stopWatch = context.WithCancel(ctx)
	c.rules = reflector.NewCache[*rollcall.HealthRule](c.wake.Raise)
	feed := reflector.NewFeed(c.Client, ruleTarget, func(rule *rollcall.HealthRule) *rollcall.HealthRule { return rule })
	follower := reflector.New(feed, c.rules, reflector.Options{Log: c.log, DeniedRetry: 15 * time.Second})
	c.watching.Go(func() { _ = follower.Start(ctx) })
}
