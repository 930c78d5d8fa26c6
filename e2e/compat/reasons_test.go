package compat

import (
	"go/ast"
	"go/constant"
	"go/token"
	"go/types"
	"regexp"
	"strings"
	"testing"
)

// A reason must remain a constant that the programs use. This covers those that
// take a fault to show. Those of the stored cluster, such as ApplyFailed, which
// is put together from two words, are also checked as they are written.
func TestReasonsAreKept(t *testing.T) {
	t.Parallel()
	var reasons, used []string
	for _, pkg := range productUnderTest(t).linked(t) {
		for _, file := range pkg.Syntax {
			used = append(used, wordsUsed(pkg.TypesInfo, file)...)
			for node := range ast.Preorder(file) {
				for _, value := range givenAsReason(pkg.TypesInfo, node) {
					reasons = append(reasons, wordsUsed(pkg.TypesInfo, value)...)
				}
			}
		}
	}
	released := recorded(t, "reasons.txt", func() string { return asList(reasons) })
	expectAll(t, "reasons.txt", strings.Fields(released), used)
}

var camelCase = regexp.MustCompile(`^[A-Z][A-Za-z]{3,}$`)

// wordsUsed returns the CamelCase string constants under a node. Declaring one,
// or comparing with it, is no use: neither can put it into a status.
func wordsUsed(info *types.Info, root ast.Node) (words []string) {
	var visit func(ast.Node) bool
	visit = func(node ast.Node) bool {
		switch node := node.(type) {
		case *ast.GenDecl:
			return node.Tok == token.VAR
		case *ast.BinaryExpr:
			return node.Op != token.EQL && node.Op != token.NEQ
		case *ast.CaseClause:
			ast.Inspect(&ast.BlockStmt{List: node.Body}, visit)
			return false
		case ast.Expr:
			if value := info.Types[node].Value; value != nil && value.Kind() == constant.String && camelCase.MatchString(constant.StringVal(value)) {
				words = append(words, constant.StringVal(value))
			}
		}
		return true
	}
	ast.Inspect(root, visit)
	return words
}

var reasonName = regexp.MustCompile(`^[Rr]eason([A-Z]\w*)?$`)

// givenAsReason returns what a node gives to a constant, variable, field or
// parameter that is named as a reason.
func givenAsReason(info *types.Info, node ast.Node) (values []ast.Expr) {
	give := func(name string, value ast.Expr) {
		if reasonName.MatchString(name[strings.LastIndex(name, ".")+1:]) {
			values = append(values, value)
		}
	}
	switch node := node.(type) {
	case *ast.Ident:
		if _, ok := info.Uses[node].(*types.Const); ok {
			give(node.Name, node)
		}
	case *ast.KeyValueExpr:
		give(types.ExprString(node.Key), node.Value)
	case *ast.AssignStmt:
		for i, value := range node.Rhs {
			give(types.ExprString(node.Lhs[i]), value)
		}
	case *ast.CallExpr:
		if signature, ok := info.TypeOf(node.Fun).(*types.Signature); ok {
			for i := range min(len(node.Args), signature.Params().Len()) {
				give(signature.Params().At(i).Name(), node.Args[i])
			}
		}
	}
	return values
}
