package inventory

import (
	"encoding/json"
	"slices"
	"strings"
	"testing"

	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/validation"
	"sigs.k8s.io/yaml"
)

func read(t *testing.T, reader Reader, text string) Inventory {
	t.Helper()
	encoded, err := yaml.YAMLToJSON([]byte(text))
	if err != nil {
		t.Fatalf("%v in %s", err, text)
	}
	object := &Object{}
	if err := json.Unmarshal(encoded, object); err != nil {
		t.Fatal(err)
	}
	return reader.Read(object)
}

// outcome is the status and the reason, or Absent.
func outcome(i Inventory) string {
	if i.Absent {
		return "Absent"
	}
	return strings.TrimSpace(string(i.SourceStatus.Status) + " " + i.SourceStatus.Reason)
}

func expectMembers(t *testing.T, i Inventory, want ...string) {
	t.Helper()
	var got []string
	for _, ref := range i.Members {
		got = append(got, strings.Join([]string{ref.Group, ref.Kind, ref.Namespace, ref.Name}, "/"))
	}
	if !i.Listed || !slices.Equal(got, want) {
		t.Errorf("want the members %q, got %q with %+v", want, got, i.SourceStatus)
	}
}

func TestSelectTakesEachSourceOnce(t *testing.T) {
	got, err := Select([]string{"Helm", "flux", "helm"})
	if err != nil || !slices.Equal(got, []*Source{Helm, Flux}) {
		t.Errorf("got %v, %v", got, err)
	}
}

func TestGroupNamesAreValidDistinctAndStable(t *testing.T) {
	long := strings.Repeat("a", 245)
	nameOf := func(name string) string { return Helm.GroupKey(types.NamespacedName{Name: name}).Name }
	seen := map[string]bool{}
	for _, name := range []string{"shop", "shop.v2", "Shop", "sh_op", "sh-op", "", long, long + "b", long + "c", long[:227] + "." + long} {
		group := nameOf(name)
		if problems := validation.IsDNS1123Subdomain(group); len(problems) > 0 || seen[group] {
			t.Errorf("%q gives %q, which is taken or invalid: %v", name, group, problems)
		}
		seen[group] = true
	}
	for name, want := range map[string]string{long: "release-" + long, "Shop": "release-shop-d00aae6b7fbf77a4"} {
		if got := nameOf(name); got != want {
			t.Errorf("want %s, got %s", want, got)
		}
	}
}
