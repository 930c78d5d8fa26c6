package expression

import (
	"slices"
	"strings"

	"github.com/google/cel-go/cel"
	"github.com/google/cel-go/common/ast"
	"github.com/google/cel-go/common/containers"
	"github.com/google/cel-go/common/decls"
	"github.com/google/cel-go/common/operators"
	"github.com/google/cel-go/common/overloads"
	"github.com/google/cel-go/common/types"
	"github.com/google/cel-go/common/types/ref"
	"github.com/google/cel-go/common/types/traits"
)

// Flux parses its expressions and does not check their types. What it can run
// is run here in the same way, with the two things that the check would have given.

// checkCalls refuses a call that no object can make work.
func checkCalls(env *cel.Env, parsed *cel.Ast) error {
	functions, info := env.Functions(), parsed.NativeRep().SourceInfo()
	for _, e := range nodes(parsed, ast.CallKind) {
		name, arity := callee(env, e.AsCall())
		takesThem := func(o *decls.OverloadDecl) bool { return len(o.ArgTypes()) == arity }
		switch function, at := functions[name], info.GetStartLocation(e.ID()); {
		case function == nil:
			return errorAt(at, "undeclared reference to '"+name+"'")
		case !slices.ContainsFunc(function.OverloadDecls(), takesThem):
			return errorAt(at, "wrong number of arguments for '"+name+"'")
		}
	}
	return nil
}

// callee counts a receiver as an argument, unless it is a namespace as in sets.contains.
func callee(env *cel.Env, call ast.CallExpr) (name string, arity int) {
	name, arity = call.FunctionName(), len(call.Args())
	if !call.IsMemberFunction() {
		return name, arity
	}
	if prefix, ok := containers.ToQualifiedName(call.Target()); ok && env.HasFunction(prefix+"."+name) {
		return prefix + "." + name, arity
	}
	return name, arity + 1
}

// namesFieldLikeType reports whether a name that the check would take for a type
// is a top-level key. Only an expression that calls type() has a use for types.
func namesFieldLikeType(env *cel.Env, parsed *cel.Ast) bool {
	callsType := slices.ContainsFunc(nodes(parsed, ast.CallKind), func(e ast.Expr) bool { return e.AsCall().FunctionName() == overloads.TypeConvertType })
	return slices.ContainsFunc(nodes(parsed, ast.IdentKind), func(e ast.Expr) bool {
		_, isType := env.CELTypeProvider().FindIdent(e.AsIdent())
		return isType && (!callsType || e.AsIdent() == "type")
	})
}

// sizeCost prices calls by the size of their values. CEL's own prices go by the
// overload that the check chose, so without it every call would cost 1.
type sizeCost struct{}

// CallCost implements interpreter.ActualCostEstimator.
func (sizeCost) CallCost(function, _ string, args []ref.Val, result ref.Val) *uint64 {
	cost := 1 + textCost(result)
	switch {
	case function == operators.In && args[1].Type() == types.ListType:
		cost += sizeOf(args[1])
	case function == operators.Equals, function == operators.NotEquals:
		cost += min(sizeOf(args[0]), sizeOf(args[1])) / bytesPerUnit
	case strings.HasPrefix(function, "sets."):
		cost += sizeOf(args[0]) * sizeOf(args[1])
	case slices.Contains([]string{overloads.Matches, overloads.Contains, "indexOf", "lastIndexOf", "replace"}, function):
		cost += (1 + textCost(args[0])) * (1 + textCost(args[1]))
	case function == "split":
		cost += textCost(args[0]) + sizeOf(result)
	default:
		for _, arg := range args {
			cost += textCost(arg)
		}
	}
	return &cost
}

const bytesPerUnit = 10

func textCost(v ref.Val) uint64 {
	switch v := v.(type) {
	case types.String:
		return uint64(len(v)) / bytesPerUnit
	case types.Bytes:
		return uint64(len(v)) / bytesPerUnit
	}
	return 0
}

func sizeOf(v ref.Val) uint64 {
	if sized, ok := v.(traits.Sizer); ok {
		size, _ := sized.Size().(types.Int)
		return uint64(size)
	}
	return 0
}
