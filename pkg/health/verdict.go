package health

import (
	"time"

	kptv1alpha1 "rollcall.dev/rollcall/pkg/apis/kpt/v1alpha1"
)

// Status is the state of an object.
type Status = kptv1alpha1.Status

// The states that a verdict can give.
const (
	Current     = kptv1alpha1.Current
	InProgress  = kptv1alpha1.InProgress
	Failed      = kptv1alpha1.Failed
	Terminating = kptv1alpha1.Terminating
	Unknown     = kptv1alpha1.Unknown
)

// The values of a verdict's DecidedBy. It is empty with ReasonInternalError.
const (
	// DecidedByDeletion is for an object that is being deleted.
	DecidedByDeletion = "deletion"
	// DecidedByAnnotation is for an object annotated rollcall.dev/health: ignore.
	DecidedByAnnotation = "annotation"
	// DecidedByRulePrefix is followed by the name of a user's HealthRule.
	DecidedByRulePrefix = "HealthRule/"
	// DecidedByKubernetes is for one of Kubernetes' own kinds.
	DecidedByKubernetes = "kubernetes"
	// DecidedByBuiltInPrefix is followed by the project that a built-in rule is for.
	DecidedByBuiltInPrefix = "built-in/"
	// DecidedByConventions is for every other kind.
	DecidedByConventions = "conventions"
)

// Verdict is the answer about one object.
type Verdict struct {
	Status Status
	// Reason is one CamelCase word and Message one line, both bounded. They are
	// empty for a plain Current; on Current, they are a note worth showing.
	Reason, Message string
	// DecidedBy names the step, or the rule, that gave the verdict.
	DecidedBy string
	// Next is what time alone will turn this verdict into, if anything.
	Next *Change
}

// Change is a verdict that takes over at a known moment.
type Change struct {
	At      time.Time
	Verdict Verdict
}

// At returns the verdict that holds at now, if the object has not changed.
func (v Verdict) At(now time.Time) Verdict {
	for v.Next != nil && !now.Before(v.Next.At) {
		v = v.Next.Verdict
	}
	return v
}
