// Package expression compiles and runs the CEL of a health rule.
package expression

import (
	"errors"
	"fmt"
	"strings"
	"sync"

	"github.com/google/cel-go/cel"
	"github.com/google/cel-go/common"
	"github.com/google/cel-go/common/ast"
	"github.com/google/cel-go/common/types"
	"github.com/google/cel-go/ext"
	"github.com/google/cel-go/interpreter"
)

// costLimit is in CEL's units, of which one is about one step of evaluation.
const costLimit = 100_000

// ErrAbsent is wrapped by the error of an expression that read a field which the object lacks.
var ErrAbsent = errors.New("not there yet")

var environment = sync.OnceValues(func() (*cel.Env, error) {
	return cel.NewEnv(append(timeFunctions(),
		cel.OptionalTypes(), ext.Strings(), ext.Sets(), ext.Encoders(),
		cel.CrossTypeNumericComparisons(true), cel.DefaultUTCTimeZone(true),
	)...)
})

// Expression is compiled CEL that gives a T. It is safe for concurrent use.
type Expression[T bool | string] struct{ program cel.Program }

// Compile compiles source. Its error starts with the line and column at fault.
func Compile[T bool | string](source string) (*Expression[T], error) {
	env, err := environment()
	if err != nil {
		return nil, err
	}
	parsed, issues := env.Parse(source)
	if issues.Err() != nil {
		return nil, errorAt(issues.Errors()[0].Location, issues.Errors()[0].Message)
	}
	if env, err = env.Extend(variablesOf(env, parsed)...); err != nil {
		return nil, err
	}
	options := []cel.ProgramOption{cel.CostLimit(costLimit), cel.EvalOptions(cel.OptOptimize)}
	tree, issues := env.Check(parsed)
	var want T
	if issues.Err() != nil || namesFieldLikeType(env, parsed) {
		// The check rewrites the tree that it is given.
		tree, _ = env.Parse(source)
		if err := checkCalls(env, tree); err != nil {
			return nil, err
		}
		options = append(options, cel.CostTracking(sizeCost{}))
	} else if got := tree.OutputType(); got.Kind() != types.DynKind && got.String() != fmt.Sprintf("%T", want) {
		return nil, fmt.Errorf("1:1: gives %s, want %T", got, want)
	}
	program, err := env.Program(tree, options...)
	if err != nil {
		return nil, fmt.Errorf("1:1: %w", err)
	}
	return &Expression[T]{program}, nil
}

// variablesOf declares every name in the expression, since any may be a
// top-level key of some object.
func variablesOf(env *cel.Env, parsed *cel.Ast) []cel.EnvOption {
	var variables []cel.EnvOption
	declared := map[string]bool{}
	for _, e := range nodes(parsed, ast.IdentKind) {
		name := e.AsIdent()
		if _, isType := env.CELTypeProvider().FindIdent(name); !isType && !declared[name] {
			variables = append(variables, cel.Variable(name, cel.DynType))
		}
		declared[name] = true
	}
	return variables
}

func nodes(tree *cel.Ast, kind ast.ExprKind) (found []ast.Expr) {
	ast.PostOrderVisit(tree.NativeRep().Expr(), ast.NewExprVisitor(func(e ast.Expr) {
		if e.Kind() == kind {
			found = append(found, e)
		}
	}))
	return found
}

func errorAt(at common.Location, message string) error {
	return fmt.Errorf("%d:%d: %s", max(at.Line(), 1), max(at.Column(), 0)+1, message)
}

// Eval runs the expression with the top-level keys of object as its variables.
func (e *Expression[T]) Eval(object map[string]any, clock *Clock) (T, error) {
	var zero T
	out, _, err := e.program.Eval(variables{object, clock})
	if err != nil {
		return zero, classify(err)
	}
	value, ok := out.Value().(T)
	if !ok {
		return zero, fmt.Errorf("gives %s, want %T", out.Type().TypeName(), zero)
	}
	return value, nil
}

// classify goes by the text, because CEL's errors for absent things have no exported type.
func classify(err error) error {
	for _, prefix := range [...]string{"no such key: ", "no such attribute(s): "} {
		if name, ok := strings.CutPrefix(err.Error(), prefix); ok {
			return fmt.Errorf("%s is %w", name, ErrAbsent)
		}
	}
	for _, prefix := range [...]string{"index out of bounds", "optional.none() dereference", "got 'types.Null', expected iterable"} {
		if strings.HasPrefix(err.Error(), prefix) {
			return fmt.Errorf("a value that it reads is %w", ErrAbsent)
		}
	}
	return err
}

// variables hides null keys: "status:" with nothing after it is no status.
type variables struct {
	object map[string]any
	clock  *Clock
}

func (v variables) ResolveName(name string) (any, bool) {
	if name == clockVariable {
		return clockValue{v.clock}, true
	}
	return v.object[name], v.object[name] != nil
}

func (variables) Parent() interpreter.Activation { return nil }
