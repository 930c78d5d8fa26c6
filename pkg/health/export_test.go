package health

import (
	"k8s.io/apimachinery/pkg/runtime/schema"

	"rollcall.dev/rollcall/internal/field"
)

// NewJudgeWithoutBuiltInRules returns a Judge that treats every custom resource as a kind that it has never seen.
func NewJudgeWithoutBuiltInRules() *Judge {
	return &Judge{builtInRuleFor: func(schema.GroupKind, field.Map) *Rule { return nil }}
}

// BuiltInRuleFor returns the built-in rule for gk, or nil.
func BuiltInRuleFor(gk schema.GroupKind) *Rule { return builtInRuleFor(gk, nil) }
