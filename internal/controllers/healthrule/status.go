package healthrule

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"rollcall.dev/rollcall/internal/groupstatus"
	"rollcall.dev/rollcall/internal/typeresolver"
	rollcall "rollcall.dev/rollcall/pkg/apis/rollcall/v1alpha1"
	"rollcall.dev/rollcall/pkg/health"
)

const writeTimeout = 10 * time.Second

func readyCondition(object *rollcall.HealthRule, rule *health.Rule, judge *health.Judge) metav1.Condition {
	ready := metav1.Condition{Type: rollcall.ConditionReady, Status: metav1.ConditionFalse, ObservedGeneration: object.Generation}
	decider := judge.RuleFor(schema.GroupKind{Group: typeresolver.NormalizeGroup(object.Spec.APIVersion), Kind: object.Spec.Kind})
	switch err := rule.Err(); {
	case errors.Is(err, health.ErrMetadataOnly):
		ready.Reason, ready.Message = rollcall.ReasonMetadataOnly, groupstatus.Message(err.Error())
	case err != nil:
		ready.Reason, ready.Message = rollcall.ReasonInvalidRule, groupstatus.Message(err.Error())
	case decider != nil && decider != rule:
		ready.Reason, ready.Message = rollcall.ReasonShadowed, fmt.Sprintf("the rule %s covers the same kinds, and its name sorts first", decider.Name())
	default:
		ready.Status, ready.Reason, ready.Message = metav1.ConditionTrue, rollcall.ReasonAccepted, "the rule is in force"
	}
	return ready
}

func (c *controller) writeStatus(ctx context.Context, stored *rollcall.HealthRule, ready metav1.Condition) error {
	rule := stored.DeepCopy()
	if changed := meta.SetStatusCondition(&rule.Status.Conditions, ready); !changed && rule.Status.ObservedGeneration == rule.Generation {
		return nil
	}
	rule.Status.ObservedGeneration = rule.Generation
	rule.SetGroupVersionKind(ruleKind)
	body, err := json.Marshal(rule)
	if err != nil {
		return err
	}
	ctx, cancel := context.WithTimeout(ctx, writeTimeout)
	defer cancel()
	err = c.Client.Put().AbsPath(ruleTarget.Path(), rule.Name, "status").Param("fieldManager", "rollcall").
		SetHeader("Content-Type", "application/json").MaxRetries(0).Body(body).Do(ctx).Error()
	if apierrors.IsConflict(err) || apierrors.IsNotFound(err) {
		return nil // The watch brings the newer state.
	}
	return err
}
