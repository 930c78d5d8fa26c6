// Package docs checks the manual against the code.
package docs

import (
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	"sigs.k8s.io/yaml"
)

func read(t *testing.T, path string) string {
	t.Helper()
	content, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	return string(content)
}

func mentions(page, word string) bool {
	return strings.Contains(page, "`"+word+"`") || strings.Contains(page, "."+word+"`")
}

func fieldsOf(schema apiextensionsv1.JSONSchemaProps) (names []string) {
	if schema.Items != nil {
		return fieldsOf(*schema.Items.Schema)
	}
	for name, property := range schema.Properties {
		names = append(append(names, name), fieldsOf(property)...)
	}
	return names
}

func TestEveryFieldIsDescribed(t *testing.T) {
	for _, c := range []struct{ crd, part, page string }{
		{"kpt.dev_resourcegroups", "spec", "api.md"}, {"kpt.dev_resourcegroups", "status", "api.md"}, {"rollcall.dev_healthrules", "spec", "health.md"},
		{"rollcall.dev_notifiers", "spec", "notifications.md"},
	} {
		var crd apiextensionsv1.CustomResourceDefinition
		if err := yaml.Unmarshal([]byte(read(t, "../manifests/base/crds/"+c.crd+".yaml")), &crd); err != nil {
			t.Fatal(err)
		}
		for _, field := range fieldsOf(crd.Spec.Versions[0].Schema.OpenAPIV3Schema.Properties[c.part]) {
			if !mentions(read(t, c.page), field) {
				t.Errorf("%s does not describe %s of %s", c.page, field, c.crd)
			}
		}
	}
}

func TestEveryReasonIsDescribed(t *testing.T) {
	manual := read(t, "api.md") + read(t, "syncers.md") + read(t, "health.md") + read(t, "plugin.md")
	reason := regexp.MustCompile(`\b[Rr]eason\w*\s*[=:] "(\w+)"`)
	found := 0
	for _, dir := range []string{"internal/aggregate", "internal/groupstatus", "internal/kube/reflector", "internal/scope", "internal/typeresolver", "internal/watch", "pkg/apis"} {
		err := filepath.WalkDir(filepath.Join("..", dir), func(path string, entry fs.DirEntry, err error) error {
			if err != nil || entry.IsDir() || strings.HasSuffix(path, "_test.go") {
				return err
			}
			for _, match := range reason.FindAllStringSubmatch(read(t, path), -1) {
				if found++; !mentions(manual, match[1]) {
					t.Errorf("the manual does not describe the reason %s of %s", match[1], path)
				}
			}
			return nil
		})
		if err != nil {
			t.Fatal(err)
		}
	}
	if found == 0 {
		t.Error("found no reason in the code")
	}
}

func TestEveryReasonOfANotifierIsDescribed(t *testing.T) {
	code := read(t, "../internal/notify/errors.go") + read(t, "../internal/controllers/notifier/status.go")
	for _, match := range regexp.MustCompile(`[Rr]eason\w+ += "(\w+)"`).FindAllStringSubmatch(code, -1) {
		if !mentions(read(t, "notifications.md"), match[1]) {
			t.Errorf("notifications.md does not describe the reason %s", match[1])
		}
	}
}

func TestEveryLinkLeadsSomewhere(t *testing.T) {
	link := regexp.MustCompile(`\]\(([^):#]*)(?:#([^)]+))?\)`)
	heading, notInAnchor := regexp.MustCompile(`(?m)^#+ (.*)$`), regexp.MustCompile(`[^a-z0-9 _-]`)
	pages, _ := filepath.Glob("*.md")
	for _, page := range append(pages, "../README.md", "../CONTRIBUTING.md") {
		for _, match := range link.FindAllStringSubmatch(read(t, page), -1) {
			target := page
			if match[1] != "" {
				target = filepath.Join(filepath.Dir(page), match[1])
			}
			_, err := os.Stat(target)
			exists := err == nil
			if exists && match[2] != "" {
				exists = false
				for _, title := range heading.FindAllStringSubmatch(read(t, target), -1) {
					exists = exists || strings.ReplaceAll(notInAnchor.ReplaceAllString(strings.ToLower(title[1]), ""), " ", "-") == match[2]
				}
			}
			if !exists {
				t.Errorf("%s: the link %s leads nowhere", page, match[0])
			}
		}
	}
}
