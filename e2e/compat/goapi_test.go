package compat

import (
	"debug/buildinfo"
	"fmt"
	"go/types"
	"os/exec"
	"slices"
	"strings"
	"testing"

	"golang.org/x/tools/go/packages"
)

const module = "rollcall.dev/rollcall/"

// load type-checks packages with the controller's build flags, so that what
// they import is compiled already.
func (p product) load(t *testing.T, patterns ...string) []*packages.Package {
	t.Helper()
	config := &packages.Config{Dir: p.root, Mode: packages.LoadSyntax}
	build, err := buildinfo.ReadFile(p.controller)
	must(t, err)
	for _, setting := range build.Settings {
		if setting.Key == "-race" || setting.Key == "-tags" {
			config.BuildFlags = append(config.BuildFlags, setting.Key+"="+setting.Value)
		}
	}
	loaded, err := packages.Load(config, patterns...)
	must(t, err)
	if packages.PrintErrors(loaded) > 0 {
		t.Fatalf("cannot load %s", patterns)
	}
	return loaded
}

// linked returns the module's packages that are part of its programs.
func (p product) linked(t *testing.T) []*packages.Package {
	t.Helper()
	paths := strings.Fields(outputOf(t, exec.Command("go", "list", "-C", p.root, "-deps", "./cmd/...")))
	return p.load(t, slices.DeleteFunc(paths, func(path string) bool { return !strings.HasPrefix(path, module) })...)
}

func TestGoAPIIsKept(t *testing.T) {
	t.Parallel()
	var api []string
	for _, pkg := range productUnderTest(t).load(t, "./pkg/...", "./runner/...") {
		if strings.Contains(pkg.PkgPath+"/", "/internal/") {
			continue
		}
		for _, name := range pkg.Types.Scope().Names() {
			if object := pkg.Types.Scope().Lookup(name); object.Exported() {
				api = append(api, declarations(object)...)
			}
		}
	}
	expectKept(t, "go-api.txt", api)
}

// declarations gives a line for an object, and for each of a type's exported fields and methods.
func declarations(object types.Object) []string {
	path := func(pkg *types.Package) string { return strings.TrimPrefix(pkg.Path(), module) }
	name := path(object.Pkg()) + "." + object.Name() + ": "
	spell := func(t types.Type) string {
		return types.TypeString(withoutParameterNames(t), func(pkg *types.Package) string {
			if pkg == object.Pkg() {
				return ""
			}
			return path(pkg)
		})
	}
	switch object := object.(type) {
	case *types.Const:
		return []string{name + "const " + spell(object.Type()) + " = " + object.Val().ExactString()}
	case *types.Var:
		return []string{name + "var " + spell(object.Type())}
	case *types.Func:
		return []string{name + spell(object.Type())}
	}
	named, ok := object.Type().(*types.Named)
	if !ok {
		return []string{name + "type = " + spell(types.Unalias(object.Type()))}
	}
	member := func(part types.Object) string { return strings.TrimSuffix(name, ": ") + "." + part.Name() + ": " }
	lines := []string{name + "type " + spell(named.Underlying())}
	if fields, ok := named.Underlying().(*types.Struct); ok {
		lines[0] = name + "type struct"
		for i := range fields.NumFields() {
			if field := fields.Field(i); field.Exported() {
				role := map[bool]string{false: "field", true: "embedded"}[field.Embedded()]
				lines = append(lines, strings.TrimSpace(fmt.Sprintf("%s%s %s %s", member(field), role, spell(field.Type()), fields.Tag(i))))
			}
		}
	}
	for method := range named.Methods() {
		if method.Exported() {
			lines = append(lines, member(method)+"("+spell(method.Signature().Recv().Type())+") "+spell(method.Type()))
		}
	}
	return lines
}

// withoutParameterNames leaves out what no caller can depend on.
func withoutParameterNames(t types.Type) types.Type {
	signature, ok := t.(*types.Signature)
	if !ok {
		return t
	}
	unnamed := func(tuple *types.Tuple) *types.Tuple {
		var variables []*types.Var
		for variable := range tuple.Variables() {
			variables = append(variables, types.NewParam(0, nil, "", variable.Type()))
		}
		return types.NewTuple(variables...)
	}
	return types.NewSignatureType(nil, nil, nil, unnamed(signature.Params()), unnamed(signature.Results()), signature.Variadic())
}
