package healthrule

import (
	"context"
	"errors"
	"fmt"
	"time"

	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/types"

	"rollcall.dev/rollcall/internal/groupstatus"
	"rollcall.dev/rollcall/internal/kube"
	"rollcall.dev/rollcall/internal/typeresolver"
	rollcall "rollcall.dev/rollcall/pkg/apis/rollcall/v1alpha1"
	"rollcall.dev/rollcall/pkg/health"
)

func readyCondition(object *rollcall.HealthRule, rule *health.Rule, judge *health.Judge) metav1.Condition {
	ready := metav1.Condition{Type: rollcall.ConditionReady, Status: metav1.ConditionFalse, ObservedGeneration: object.Generation}
	winner := judge.RuleFor(schema.GroupKind{Group: typeresolver.NormalizeGroup(object.Spec.APIVersion), Kind: object.Spec.Kind})
	switch err := rule.Err(); {
	case errors.Is(err, health.ErrMetadataOnly):
		ready.Reason, ready.Message = rollcall.ReasonMetadataOnly, groupstatus.Message(err.Error())
	case err != nil:
		ready.Reason, ready.Message = rollcall.ReasonInvalidRule, groupstatus.Message(err.Error())
	case winner != nil && winner != rule:
		ready.Reason, ready.Message = rollcall.ReasonShadowed, fmt.Sprintf("the rule %s covers the same kinds, and its name sorts first", winner.Name())
	default:
		ready.Status, ready.Reason, ready.Message = metav1.ConditionTrue, rollcall.ReasonAccepted, "the rule is in force"
	}
	return ready
}

// writeStatuses returns when to retry, or zero if no write failed.
func (c *Controller) writeStatuses(ctx context.Context, rules map[types.NamespacedName]*rollcall.HealthRule, judge *health.Judge) time.Time {
	var failures []error
	for key, rule := range rules {
		// After an Outdated write, the watch triggers another pass.
		if err := c.writeStatus(ctx, rule, readyCondition(rule, c.compiled[key], judge)); kube.Classify(err) != kube.Outdated {
			failures = append(failures, err)
		}
	}
	err := errors.Join(failures...)
	if err == nil || ctx.Err() != nil {
		c.backoff, c.writesFail = kube.Backoff{}, false
		return time.Time{}
	}
	if !c.writesFail {
		c.writesFail = true
		c.config.Log.Info("Cannot write the status of a HealthRule; retrying", "cause", err.Error())
	}
	return c.config.Clock.Now().Add(c.backoff.Next(err))
}

func (c *Controller) writeStatus(ctx context.Context, stored *rollcall.HealthRule, ready metav1.Condition) error {
	rule := stored.DeepCopy()
	ready.LastTransitionTime = metav1.NewTime(c.config.Clock.Now())
	if changed := meta.SetStatusCondition(&rule.Status.Conditions, ready); !changed && rule.Status.ObservedGeneration == rule.Generation {
		return nil
	}
	rule.Status.ObservedGeneration = rule.Generation
	rule.SetGroupVersionKind(ruleKind)
	_, err := c.writer.UpdateStatus(ctx, rule)
	return err
}
