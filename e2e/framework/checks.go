package framework

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"rollcall.dev/rollcall/pkg/apis/kpt/v1alpha1"
)

// GroupCheck says what is wrong with one version of a group, or returns nil.
type GroupCheck func(*v1alpha1.ResourceGroup) error

// AllOf reports every check that fails.
func AllOf(checks ...GroupCheck) GroupCheck {
	return func(group *v1alpha1.ResourceGroup) error {
		var errs []error
		for _, check := range checks {
			errs = append(errs, check(group))
		}
		return errors.Join(errs...)
	}
}

// IsObserved wants a status about the present generation.
func IsObserved(group *v1alpha1.ResourceGroup) error {
	if group.Status.ObservedGeneration != group.Generation {
		return fmt.Errorf("want observedGeneration %d", group.Generation)
	}
	return nil
}

// The conditions of a healthy group.
var (
	IsReady      = ConditionIs(v1alpha1.ConditionReady, v1alpha1.ConditionTrue, v1alpha1.ReasonAllCurrent)
	IsNotStalled = ConditionIs(v1alpha1.ConditionStalled, v1alpha1.ConditionFalse, v1alpha1.ReasonFinishReconciling)
)

// IsNotReady takes a Status, or v1alpha1.ReasonApplying.
func IsNotReady[Reason ~string](reason Reason) GroupCheck {
	return ConditionIs(v1alpha1.ConditionReady, v1alpha1.ConditionFalse, string(reason))
}

// IsStalled wants Stalled=True with the reason.
func IsStalled(reason string) GroupCheck {
	return ConditionIs(v1alpha1.ConditionStalled, v1alpha1.ConditionTrue, reason)
}

// ConditionIs wants one of the group's conditions with the status and reason.
func ConditionIs(conditionType string, status v1alpha1.ConditionStatus, reason string) GroupCheck {
	return func(group *v1alpha1.ResourceGroup) error {
		if c := v1alpha1.FindCondition(group.Status.Conditions, conditionType); c == nil || c.Status != status || c.Reason != reason {
			return fmt.Errorf("want %s=%s with reason %s", conditionType, status, reason)
		}
		return nil
	}
}

// ConditionSays wants the text in the message of one of the group's conditions.
func ConditionSays(conditionType, text string) GroupCheck {
	return func(group *v1alpha1.ResourceGroup) error {
		if c := v1alpha1.FindCondition(group.Status.Conditions, conditionType); c == nil || !strings.Contains(c.Message, text) {
			return fmt.Errorf("want %q in the message of %s", text, conditionType)
		}
		return nil
	}
}

// MemberEntry returns the first entry of that name, or an empty one.
func MemberEntry(group *v1alpha1.ResourceGroup, name string) v1alpha1.ResourceStatus {
	for _, entry := range group.Status.ResourceStatuses {
		if entry.Name == name {
			return entry
		}
	}
	return v1alpha1.ResourceStatus{}
}

// MemberIs wants the named member in one of the states.
func MemberIs(name string, states ...v1alpha1.Status) GroupCheck {
	return func(group *v1alpha1.ResourceGroup) error {
		if !slices.Contains(states, MemberEntry(group, name).Status) {
			return fmt.Errorf("want member %s to be %s", name, states)
		}
		return nil
	}
}

// MemberSays wants the text in a reason or message of the named member.
func MemberSays(name, text string) GroupCheck {
	return func(group *v1alpha1.ResourceGroup) error {
		for _, c := range MemberEntry(group, name).Conditions {
			if strings.Contains(c.Reason, text) || strings.Contains(c.Message, text) {
				return nil
			}
		}
		return fmt.Errorf("want member %s to say %q", name, text)
	}
}

// SubgroupIs wants the named subgroup in the state.
func SubgroupIs(name string, state v1alpha1.Status) GroupCheck {
	return func(group *v1alpha1.ResourceGroup) error {
		for _, entry := range group.Status.SubgroupStatuses {
			if entry.Name == name && entry.Status == state {
				return nil
			}
		}
		return fmt.Errorf("want subgroup %s to be %s", name, state)
	}
}

// GenerationAtLeast leaves out the versions before a change of the spec.
func GenerationAtLeast(generation int64) GroupCheck {
	return func(group *v1alpha1.ResourceGroup) error {
		if group.Generation < generation {
			return fmt.Errorf("want generation %d or later", generation)
		}
		return nil
	}
}
