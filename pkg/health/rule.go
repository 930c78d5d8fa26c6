package health

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"strings"
	"time"

	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/util/validation"

	"rollcall.dev/rollcall/internal/field"
	rollcallv1alpha1 "rollcall.dev/rollcall/pkg/apis/rollcall/v1alpha1"
	"rollcall.dev/rollcall/pkg/health/internal/catalog"
	"rollcall.dev/rollcall/pkg/health/internal/convention"
	"rollcall.dev/rollcall/pkg/health/internal/expression"
	"rollcall.dev/rollcall/pkg/health/internal/finding"
)

// ErrMetadataOnly is wrapped by the Err of a rule that is ignored, because its
// kind is one of those for which MetadataOnly holds.
var ErrMetadataOnly = errors.New("only the metadata of this kind is watched")

// Rule is a compiled HealthRule. It is immutable and safe for concurrent use.
type Rule struct {
	name    string
	target  schema.GroupKind
	clauses []clause
	message *expression.Expression[string]
	err     error

	// The rest is for built-in rules: see catalog.Rule.
	stale                       *expression.Expression[bool]
	namesFailures, namesCurrent bool
}

// clause is one of a rule's tests, with the finding that it gives if it holds.
type clause struct {
	name, source string
	gives        finding.Finding
	// turns, if set, says when that finding is Failed, given when the trouble began.
	turns func(finding.Finding, time.Time) finding.Finding
	test  *expression.Expression[bool]
}

// CompileRule compiles a rule. It never returns nil: a rule that does not
// compile has an Err, and makes the objects of its kinds Unknown.
func CompileRule(name string, spec rollcallv1alpha1.HealthRuleSpec) *Rule {
	r := &Rule{name: name, target: targetOf(spec)}
	switch {
	case MetadataOnly(r.target):
		r.err = fmt.Errorf("%s: %w", r.target, ErrMetadataOnly)
	case strings.TrimSpace(spec.Current) == "":
		r.err = cmp.Or(checkAPIVersion(spec.APIVersion), errors.New("spec.current: an expression is required"))
	default:
		r.err = cmp.Or(checkAPIVersion(spec.APIVersion), r.compile(catalog.Rule{HealthRuleSpec: spec}))
	}
	return r
}

// Name returns the name that the rule was compiled with.
func (r *Rule) Name() string { return r.name }

// Err returns nil, an error that names the field and position at which the
// rule does not compile, or one that wraps ErrMetadataOnly.
func (r *Rule) Err() error { return r.err }

// targetOf takes an apiVersion without a slash for a group, unless it is the core group's "v1".
func targetOf(spec rollcallv1alpha1.HealthRuleSpec) schema.GroupKind {
	group, _, _ := strings.Cut(strings.TrimSpace(spec.APIVersion), "/")
	if group == "v1" || group == "core" {
		group = ""
	}
	return schema.GroupKind{Group: group, Kind: strings.TrimSpace(spec.Kind)}
}

func checkAPIVersion(apiVersion string) error {
	group, _, _ := strings.Cut(strings.TrimSpace(apiVersion), "/")
	if len(validation.IsDNS1123Subdomain(group)) > 0 {
		return fmt.Errorf("spec.apiVersion: %q is not of the form example.com/v1", apiVersion)
	}
	return nil
}

func (r *Rule) compile(spec catalog.Rule) (err error) {
	for _, c := range []clause{
		{name: "inProgress", source: spec.InProgress, gives: finding.InProgress(ReasonRuleInProgress, "the rule's inProgress expression holds")},
		{name: "passing", source: spec.Passing, gives: finding.InProgress(ReasonRuleInProgress, "the rule's passing expression holds"), turns: finding.Finding.FailedOnceStuck},
		{name: "failed", source: spec.Failed, gives: finding.Failed(ReasonRuleFailed, "the rule's failed expression holds")},
		{name: "failing", source: spec.Failing, gives: finding.Failed(ReasonRuleFailed, "the rule's failing expression holds"), turns: finding.Finding.FailedOnceLasting},
		{name: "current", source: spec.Current, gives: finding.Current()},
	} {
		if strings.TrimSpace(c.source) == "" {
			continue
		}
		if c.test, err = expression.Compile[bool](c.source); err != nil {
			return fmt.Errorf("spec.%s: %w", c.name, err)
		}
		r.clauses = append(r.clauses, c)
	}
	if strings.TrimSpace(spec.Message) != "" {
		if r.message, err = expression.Compile[string](spec.Message); err != nil {
			return fmt.Errorf("spec.message: %w", err)
		}
	}
	return nil
}

// evaluate tries the clauses in order. since is when the object's trouble, if any, began.
func (r *Rule) evaluate(obj field.Object, since time.Time, m *moment) finding.Finding {
	for _, c := range r.clauses {
		switch holds, err := c.test.Eval(obj.Root, &m.Clock); {
		case errors.Is(err, expression.ErrAbsent):
			return finding.InProgress(ReasonRuleNotMet, fmt.Sprintf("the rule's %s expression waits: %v", c.name, err))
		case err != nil:
			return finding.Unknown(ReasonRuleError, fmt.Sprintf("rule %s: spec.%s: %v", r.name, c.name, err))
		case holds && c.turns != nil:
			return m.resolve(c.turns(c.gives, since))
		case holds:
			return c.gives
		}
	}
	return finding.InProgress(ReasonRuleNotMet, "the rule's current expression does not hold")
}

// explain words a finding that is InProgress or Failed. A rule has no way to
// name a reason, so the object's own is used where the conventions found one.
func (r *Rule) explain(f, conventional finding.Finding, obj field.Object, m *moment) finding.Finding {
	missedFailure := conventional.Reason == ReasonNoStatus && f.Reason == ReasonRuleFailed
	if conventional.Reason != "" && conventional.Status != Unknown && !missedFailure {
		f.Reason, f.Message = conventional.Reason, conventional.Message
	}
	if r.message != nil {
		// A message that cannot be computed is no reason to doubt the verdict.
		if text, err := r.message.Eval(obj.Root, &m.Clock); err == nil && text != "" {
			f.Message = text
		}
	}
	return f
}

// apply judges obj by a user's rule.
func (r *Rule) apply(obj field.Object, facts Facts) finding.Finding {
	lags, ready := obj.Stale(), obj.Condition("Ready")
	switch {
	case r.err != nil:
		return r.invalid()
	case lags && ready.Generation() != obj.Generation, obj.Ahead():
		return finding.Stale()
	case lags:
		// Some controllers leave the status's generation behind while they retry, and renew only some conditions.
		obj.Root = maps.Clone(obj.Root)
		obj.Root["status"] = map[string]any{
			"observedGeneration": obj.Status["observedGeneration"], "conditions": quoted(convention.FreshConditions(obj)),
		}
	}
	return r.overTime(obj, facts, func(m *moment) finding.Finding {
		switch f := r.evaluate(obj, time.Time{}, m); {
		case lags && (f.Reason == ReasonRuleNotMet || f.IsCurrent() && ready.Truth != field.True):
			return finding.Stale()
		case f.IsCurrent(), f.Status == Unknown:
			return f
		default:
			return r.explain(f, convention.Read(obj, false).Finding, obj, m)
		}
	})
}

func (r *Rule) invalid() finding.Finding {
	return finding.Unknown(rollcallv1alpha1.ReasonInvalidRule, fmt.Sprintf("rule %s: %v", r.name, r.err))
}
