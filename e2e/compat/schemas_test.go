package compat

import (
	"encoding/json"
	"fmt"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	"sigs.k8s.io/yaml"

	"rollcall.dev/rollcall/e2e/framework/process"
	"rollcall.dev/rollcall/e2e/tools"
)

// schema is what the CRDs' OpenAPI and the chart's JSON Schema have in common.
type schema struct {
	Ref         string `json:"$ref"`
	Type        json.RawMessage
	Default     json.RawMessage
	Enum        []string
	Required    []string
	Items       *schema
	Properties  map[string]schema
	Definitions map[string]schema
}

// fields lists what a schema accepts, so that a stricter one lacks a line.
func (s schema) fields(path string, definitions map[string]schema) (lines []string) {
	if s.Ref != "" {
		s = definitions[strings.TrimPrefix(s.Ref, "#/definitions/")]
	}
	for _, name := range strings.FieldsFunc(string(s.Type), func(r rune) bool { return r < 'a' || r > 'z' }) {
		if s.Enum == nil {
			lines = append(lines, path+": "+name)
		}
	}
	for _, value := range s.Enum {
		lines = append(lines, fmt.Sprintf("%s: may be %q", path, value))
	}
	if s.Default != nil {
		lines = append(lines, fmt.Sprintf("%s: default %s", path, s.Default))
	}
	if s.Items != nil {
		lines = append(lines, s.Items.fields(path+"[]", definitions)...)
	}
	for name, property := range s.Properties {
		if !slices.Contains(s.Required, name) {
			lines = append(lines, path+"."+name+": optional")
		}
		lines = append(lines, property.fields(path+"."+name, definitions)...)
	}
	return lines
}

func TestCRDsAreKept(t *testing.T) {
	t.Parallel()
	files, err := filepath.Glob(filepath.Join(productUnderTest(t).root, "manifests", "base", "crds", "*.yaml"))
	must(t, err)
	var names []string
	for _, file := range files {
		var crd apiextensionsv1.CustomResourceDefinition
		must(t, yaml.Unmarshal([]byte(readFile(t, file)), &crd))
		kind := crd.Spec.Names.Kind
		names = append(names, fmt.Sprintf("%s: %s, %s", kind, crd.Name, crd.Spec.Scope))
		for _, short := range crd.Spec.Names.ShortNames {
			names = append(names, kind+": short name "+short)
		}
		for _, version := range crd.Spec.Versions {
			if !version.Served {
				continue
			}
			for _, column := range version.AdditionalPrinterColumns {
				names = append(names, fmt.Sprintf("%s/%s column %s: %s", kind, version.Name, column.Name, column.JSONPath))
			}
			var root schema
			convert(t, version.Schema.OpenAPIV3Schema, &root)
			names = append(names, root.fields(kind+"/"+version.Name, nil)...)
		}
	}
	expectKept(t, "crds.txt", names)
}

func TestChartValuesAreKept(t *testing.T) {
	t.Parallel()
	chart := filepath.Join(productUnderTest(t).root, "charts", "rollcall")
	var root schema
	must(t, json.Unmarshal([]byte(readFile(t, chart, "values.schema.json")), &root))
	expectKept(t, "chart.txt", root.fields("values", root.Definitions))

	// Many users' files started as a copy of the release's.
	recorded(t, "values.yaml", func() string { return readFile(t, chart, "values.yaml") })
	helm, err := tools.Helm.Path()
	must(t, err)
	render := exec.Command(helm, "template", chart, "--values="+recordPath("values.yaml"),
		"--set=image=rollcall:next,monitoring.enabled=true,agent.enabled=true")
	render.Env = process.Environ(t.TempDir())
	outputOf(t, render)
}

func convert[From, To any](t *testing.T, from From, to *To) {
	t.Helper()
	encoded, err := json.Marshal(from)
	must(t, err)
	must(t, json.Unmarshal(encoded, to))
}
