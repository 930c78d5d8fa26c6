package expression

import (
	"cmp"
	"errors"
	"fmt"
	"reflect"
	"time"

	"github.com/google/cel-go/cel"
	"github.com/google/cel-go/common/ast"
	"github.com/google/cel-go/common/types"
	"github.com/google/cel-go/common/types/ref"
	"github.com/google/cel-go/common/types/traits"
)

// clockVariable cannot be spelled in CEL, so it hides no field of any object.
const clockVariable = "@clock"

// Clock is the moment at which expressions run. They cannot read it. They can
// only ask whether a time has come, so the clock learns when an answer changes.
type Clock struct {
	Now time.Time
	// Created stands in for a start that the object does not give.
	Created    time.Time
	StuckAfter time.Duration

	// Next is the earliest time that was asked about and has not come, or zero.
	Next time.Time
	// AskedStuck is whether StuckAfter was used.
	AskedStuck bool
}

// Reached reports whether t has come. The zero time never does.
func (c *Clock) Reached(t time.Time) bool {
	if !t.After(c.Now) {
		return !t.IsZero()
	}
	if c.Next.IsZero() || t.Before(c.Next) {
		c.Next = t
	}
	return false
}

// timeFunctions declares passed(time), lasted(start, duration) and stuck(start).
func timeFunctions() []cel.EnvOption {
	var options []cel.EnvOption
	for _, f := range []struct {
		name  string
		arity int
		call  func(c *Clock, args []ref.Val) ref.Val
	}{{"passed", 1, (*Clock).passed}, {"lasted", 2, (*Clock).lasted}, {"stuck", 1, (*Clock).stuck}} {
		hidden := "@" + f.name
		withClock := func(e cel.MacroExprFactory, _ ast.Expr, args []ast.Expr) (ast.Expr, *cel.Error) {
			return e.NewCall(hidden, append([]ast.Expr{e.NewIdent(clockVariable)}, args...)...), nil
		}
		call := func(args ...ref.Val) ref.Val { return f.call(args[0].(clockValue).Clock, args[1:]) }
		parameters := []*cel.Type{cel.DynType, cel.DynType, cel.DynType}[:f.arity+1]
		options = append(options, cel.Macros(cel.GlobalMacro(f.name, f.arity, withClock)),
			cel.Function(hidden, cel.Overload(f.name, parameters, cel.BoolType, cel.FunctionBinding(call))))
	}
	return options
}

func (c *Clock) passed(args []ref.Val) ref.Val {
	t, err := timeOf(args[0])
	if err != nil {
		return err
	}
	return types.Bool(c.Reached(t))
}

func (c *Clock) lasted(args []ref.Val) ref.Val {
	if kind := args[1].Type(); kind == types.StringType || kind == types.DurationType {
		if wait, ok := args[1].ConvertToType(types.DurationType).(types.Duration); ok {
			return c.elapsed(args[0], wait.Duration)
		}
	}
	return types.NewErr("%s is not a duration such as '5m'", describe(args[1]))
}

func (c *Clock) stuck(args []ref.Val) ref.Val {
	c.AskedStuck = true
	return c.elapsed(args[0], c.StuckAfter)
}

func (c *Clock) elapsed(since ref.Val, wait time.Duration) ref.Val {
	start, err := timeOf(since)
	if err != nil {
		return err
	}
	if start.IsZero() {
		start = c.Created
	}
	return types.Bool(!start.IsZero() && c.Reached(start.Add(wait)))
}

// timeOf reads a timestamp, RFC 3339 text or a condition. It gives the zero time for one that is unset.
func timeOf(v ref.Val) (time.Time, ref.Val) {
	switch v := v.(type) {
	case types.Timestamp:
		return v.Time, nil
	case types.Null:
		return time.Time{}, nil
	case *types.Optional:
		if !v.HasValue() {
			return time.Time{}, nil
		}
		return timeOf(v.GetValue())
	case traits.Mapper:
		since, _ := v.Find(types.String("lastTransitionTime"))
		return timeOf(cmp.Or(since, ref.Val(types.NullValue)))
	case types.String:
		if t, err := time.Parse(time.RFC3339, string(v)); err == nil || v == "" {
			return t, nil
		}
	}
	return time.Time{}, types.NewErr("%s is not a time such as '2030-01-31T12:00:00Z'", describe(v))
}

func describe(v ref.Val) string {
	if text, ok := v.(types.String); ok {
		return fmt.Sprintf("%.40q", string(text))
	}
	return "a value of type " + v.Type().TypeName()
}

// clockValue carries a Clock through CEL, to the functions above.
type clockValue struct{ *Clock }

var clockType = types.NewOpaqueType("clock")

func (clockValue) ConvertToNative(reflect.Type) (any, error) { return nil, errors.ErrUnsupported }
func (clockValue) ConvertToType(ref.Type) ref.Val            { return types.NoSuchOverloadErr() }
func (clockValue) Equal(ref.Val) ref.Val                     { return types.False }
func (clockValue) Type() ref.Type                            { return clockType }
func (v clockValue) Value() any                              { return v.Clock }
