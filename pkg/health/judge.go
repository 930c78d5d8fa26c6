// Package health judges whether a Kubernetes object works, from the object
// alone. It does no I/O and never reads the clock.
//
// The first of these steps that applies gives the verdict, and its DecidedBy:
//
//  1. The object is being deleted ("deletion") or is annotated
//     rollcall.dev/health: ignore ("annotation").
//  2. A user's rule covers its kind ("HealthRule/NAME").
//  3. Its kind is one of Kubernetes' own ("kubernetes").
//  4. A built-in rule covers its kind ("built-in/PROJECT").
//  5. The conventions that most APIs follow ("conventions").
package health

import (
	"errors"
	"fmt"
	"slices"
	"time"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"rollcall.dev/rollcall/internal/field"
	"rollcall.dev/rollcall/internal/flux"
	rollcallv1alpha1 "rollcall.dev/rollcall/pkg/apis/rollcall/v1alpha1"
	"rollcall.dev/rollcall/pkg/health/internal/convention"
	"rollcall.dev/rollcall/pkg/health/internal/finding"
	"rollcall.dev/rollcall/pkg/health/internal/native"
)

//go:generate go run ./internal/kindtable

// Facts is what a verdict needs to know beyond the object.
type Facts struct {
	// Now is the moment to judge at. Later changes are in the verdict's Next.
	Now time.Time
	// SchemaPromisesConditions is whether the kind's CRD declares status.conditions.
	SchemaPromisesConditions bool
	// StatusRequired is whether every object of the kind gets a status, as when its
	// CRD prints a Ready column. One that has none then never turns Current by waiting.
	StatusRequired bool
	// StuckAfter is how long a trouble that may pass, such as an image that cannot
	// be pulled, may last before it is Failed. 0 means 10 minutes. The object's
	// annotation rollcall.dev/stuck-after outranks it.
	StuckAfter time.Duration
}

// Judge gives verdicts. It is immutable and safe for concurrent use.
type Judge struct {
	rules          map[schema.GroupKind]*Rule
	builtInRuleFor func(gk schema.GroupKind, spec field.Map) *Rule
}

// NewJudge returns a Judge that puts rules before its own knowledge. Of two
// rules for the same target, the one with the lower name wins.
func NewJudge(rules ...*Rule) *Judge {
	j := &Judge{rules: map[schema.GroupKind]*Rule{}, builtInRuleFor: builtInRuleFor}
	for _, r := range rules {
		if errors.Is(r.err, ErrMetadataOnly) {
			continue
		}
		if rival := j.rules[r.target]; rival == nil || r.name < rival.name {
			j.rules[r.target] = r
		}
	}
	return j
}

// RuleFor returns the user's rule that decides gk, or nil. A rule for the kind
// beats one for its group, and no rule decides a MetadataOnly kind.
func (j *Judge) RuleFor(gk schema.GroupKind) *Rule {
	if MetadataOnly(gk) {
		return nil
	}
	if r := j.rules[gk]; r != nil {
		return r
	}
	return j.rules[schema.GroupKind{Group: gk.Group}]
}

// Judge returns the verdict on obj at facts.Now. It never panics, does not
// modify obj and keeps no reference into it.
func (j *Judge) Judge(obj *unstructured.Unstructured, facts Facts) (v Verdict) {
	defer func() {
		// One odd object must not take down a process that watches thousands.
		if cause := recover(); cause != nil {
			v = verdictOf(finding.Unknown(ReasonInternalError, fmt.Sprint(cause)), "")
		}
	}()
	return j.decide(obj.GroupVersionKind().GroupKind(), field.ObjectOf(obj.Object), facts).At(facts.Now)
}

func (j *Judge) decide(gk schema.GroupKind, obj field.Object, facts Facts) Verdict {
	deleted := obj.Metadata.String("deletionTimestamp") != ""
	if v, ok := overruled(deleted, slices.Concat(obj.Metadata.Strings("finalizers"), obj.Spec.Strings("finalizers")), obj.Metadata.Map("annotations").String(rollcallv1alpha1.AnnotationHealth)); ok {
		return v
	}
	if MetadataOnly(gk) {
		return Verdict{Status: Current, DecidedBy: DecidedByKubernetes}
	}
	if rule := j.RuleFor(gk); rule != nil {
		return verdictOf(rule.apply(obj, facts), DecidedByRulePrefix+rule.name)
	}
	if f, ok := native.Judge(gk, obj, facts.Now, facts.StuckAfter); ok {
		return verdictOf(f, DecidedByKubernetes)
	}
	if flux.IsConsumer(gk) {
		return verdictOf(judgeFluxConsumer(gk, obj, facts.StuckAfter), DecidedByBuiltInPrefix+"flux")
	}
	if rule := j.builtInRuleFor(gk, obj.Spec); rule != nil {
		obj = flux.AsBeforeSuspension(gk, obj)
		return verdictOf(rule.applyBuiltIn(obj, facts), DecidedByBuiltInPrefix+rule.name)
	}
	if facts.StatusRequired {
		return verdictOf(awaitPrintedStatus(obj), DecidedByConventions)
	}
	return verdictOf(convention.Read(obj, facts.SchemaPromisesConditions).Finding, DecidedByConventions)
}

// awaitPrintedStatus is for a kind whose CRD says where its verdict will be. A lesser
// proof, such as Synced=True before there is a Ready, does not stand in for that.
func awaitPrintedStatus(obj field.Object) finding.Finding {
	reading := readRequiredStatus(obj)
	if reading.IsCurrent() && !reading.Vouched && obj.Status.String("phase") == "" {
		return finding.InProgress(ReasonNoStatus, "the phase or Ready condition that its CRD prints has not been reported yet")
	}
	return reading.Finding
}
