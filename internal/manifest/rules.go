package manifest

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	rollcall "rollcall.dev/rollcall/pkg/apis/rollcall/v1alpha1"
)

const fluxRulesKey = "healthCheckExprs"

// Rule is a health rule as it was written, not yet compiled.
type Rule struct {
	// Name is the HealthRule's name. For an item of healthCheckExprs, it is the
	// item's kind, or else its apiVersion.
	Name   string
	Spec   rollcall.HealthRuleSpec
	origin origin
}

// WrapError adds the rule's position in the input to an error.
func (r Rule) WrapError(err error) error {
	return r.origin.errorf("rule %s: %w", r.Name, err)
}

// Rules returns the HealthRule manifests and the items of Flux's
// healthCheckExprs in the input. The items may be on their own, under their key, or
// in a whole Kustomization. An input without a rule is an error.
func (in Input) Rules() ([]Rule, error) {
	var rules []Rule
	err := in.eachDocument(flattener{note: in.Note, unwrap: fluxRules, visit: func(item item) error {
		rule, err := ruleOf(item)
		if err != nil {
			return item.origin.errorf("%w", err)
		}
		rules = append(rules, rule)
		return nil
	}}.document)
	if err == nil && len(rules) == 0 {
		return nil, fmt.Errorf("no rules in %s", in)
	}
	return rules, err
}

func fluxRules(fields map[string]any) (any, bool) {
	for _, path := range [][]string{{fluxRulesKey}, {"spec", fluxRulesKey}} {
		if content, found, _ := unstructured.NestedFieldNoCopy(fields, path...); found {
			return content, true
		}
	}
	return nil, false
}

func ruleOf(item item) (Rule, error) {
	object := unstructured.Unstructured{Object: item.fields}
	fields := item.fields
	if _, isBare := fields["current"]; !isBare && (fields["spec"] != nil || fields["metadata"] != nil) {
		if strings.TrimSpace(object.GetKind()) != "HealthRule" {
			return Rule{}, fmt.Errorf("expected a HealthRule or items of %s, found kind %q", fluxRulesKey, object.GetKind())
		}
		fields, _ = fields["spec"].(map[string]any)
	}
	spec, err := specOf(fields)
	return Rule{Name: cmp.Or(object.GetName(), spec.Kind, spec.APIVersion), Spec: spec, origin: item.origin}, err
}

// specOf refuses unknown fields: a misspelled "failed" would let failed objects pass as Current.
func specOf(fields map[string]any) (rollcall.HealthRuleSpec, error) {
	var spec rollcall.HealthRuleSpec
	targets := map[string]*string{
		"apiVersion": &spec.APIVersion, "kind": &spec.Kind, "message": &spec.Message,
		"inProgress": &spec.InProgress, "failed": &spec.Failed, "current": &spec.Current,
	}
	for _, key := range slices.Sorted(maps.Keys(fields)) {
		target, known := targets[key]
		if !known {
			return spec, fmt.Errorf("a rule has no field %q, only %s", key, strings.Join(slices.Sorted(maps.Keys(targets)), ", "))
		}
		if constant, ok := fields[key].(bool); ok {
			fields[key] = strconv.FormatBool(constant)
		}
		if err := trimText(fields, key); err != nil {
			return spec, err
		}
		*target, _ = fields[key].(string)
	}
	return spec, cmp.Or(requireText(fields, "apiVersion"), requireText(fields, "current"))
}
