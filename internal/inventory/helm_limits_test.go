package inventory

import (
	"fmt"
	"math/rand/v2"
	"runtime"
	"slices"
	"strings"
	"testing"

	"sigs.k8s.io/yaml"

	kpt "rollcall.dev/rollcall/pkg/apis/kpt/v1alpha1"
)

// allocatedBy counts garbage too, so it bounds both the memory and the work.
func allocatedBy(do func()) (mebibytes uint64) {
	var before, after runtime.MemStats
	runtime.ReadMemStats(&before)
	do()
	runtime.ReadMemStats(&after)
	return (after.TotalAlloc - before.TotalAlloc) >> 20
}

func TestBombsCostLittle(t *testing.T) {
	const named, large = "kind: ConfigMap\nmetadata:\n  name: a\n", maxReleaseBytes / 2
	fields := func(text string) []byte { return []byte(`{"name": "shop", ` + text + `}`) }
	manifest := func(text string) []byte { return releaseJSON(t, text) }
	merges := "kind: List\na0: &a0 {a: b}\n"
	for i := range 14 {
		merges += fmt.Sprintf("a%d: &a%[1]d {<<: [%s]}\n", i+1, strings.Repeat(fmt.Sprintf("*a%d, ", i), 9))
	}
	for name, c := range map[string]struct {
		payload []byte
		want    string
	}{
		"empty documents":  {manifest(strings.Repeat("\n---", large/5)), "Unknown TooLarge"},
		"one long value":   {manifest("a: " + strings.Repeat("b", large)), "Unknown TooLarge"},
		"one long name":    {manifest("kind: A\nmetadata:\n  name: " + strings.Repeat("b", large)), "Unknown TooLarge"},
		"deep YAML":        {manifest(strings.Repeat("[", large)), "Unknown TooLarge"},
		"deep JSON":        {fields(`"config": ` + strings.Repeat("[", large)), "Unknown Malformed"},
		"swelling merges":  {manifest(merges + "<<: *a14"), "Unknown TooLarge"},
		"endless merge":    {manifest("&a {<<: *a}"), "Unknown Malformed"},
		"swelling key":     {fields(`"` + strings.Repeat("\xff", large) + `": 1`), "Unknown Malformed"},
		"a large body":     {manifest(named + "data:\n" + strings.Repeat("  a: [b]\n", large/10)), "Current"},
		"hooks":            {fields(`"hooks": [` + strings.Repeat("{},", large/3) + `{}]`), "Current"},
		"lists of hooks":   {fields(strings.Repeat(`"hooks":[],`, large/11) + `"hooks":[]`), "Unknown Malformed"},
		"events of a hook": {fields(`"hooks": [{"events": [` + strings.Repeat(`"",`, large/3) + `""]}]`), "Current"},
		"a description":    {fields(`"info": {"description": "` + strings.Repeat(`\n`, large/2) + `"}`), "Current"},
	} {
		var got Inventory
		packed := gzipped(t, c.payload)
		if spent := allocatedBy(func() { got = readRelease("1", "deployed", packed) }); outcome(got) != c.want || spent > 2*large>>20 {
			t.Errorf("%s: want %s, got %+v for %d MiB", name, c.want, got.SourceStatus, spent)
		}
	}
}

func TestDocumentsShareOneBudget(t *testing.T) {
	document := "\n---\n{kind: A, metadata: {name: a}, b: '" + strings.Repeat(",", maxDocumentValues/2) + "'}"
	for count, want := range map[int]string{10: "Current", 40: "Unknown TooLarge"} {
		if got := outcome(readRelease("1", "deployed", releaseJSON(t, strings.Repeat(document, count)))); got != want {
			t.Errorf("%d documents: want %s, got %s", count, want, got)
		}
	}
}

func TestLargeChartsAreRead(t *testing.T) {
	const head = "---\n# Source: shop/templates/all.yaml\napiVersion: v1\nkind: %s\nmetadata:\n  name: object-%d\n" +
		"  labels:\n    app.kubernetes.io/name: shop\n    app.kubernetes.io/instance: shop\n    app.kubernetes.io/managed-by: Helm\n    helm.sh/chart: shop-1.0.0\n"
	schema := "spec:\n" + strings.Repeat("  field:\n    description: 'One of: a, b or c. It''s optional.'\n    type: string\n", 25_000)
	dashboard := "  data:\n    board.json: |\n" + strings.Repeat(`      {"panel": [1, 2], "title": "a"},`+"\n", 2000)
	for name, c := range map[string]struct {
		count  int
		prefix string
		object func(i int) string
	}{
		"CRDs of 2 MB":  {8, "", func(i int) string { return fmt.Sprintf(head, "CustomResourceDefinition", i) + schema }},
		"small objects": {10_000, "", func(i int) string { return fmt.Sprintf(head, "ConfigMap", i) + "data:\n  a: b\n" }},
		"a list of dashboards": {40, "apiVersion: v1\nkind: ConfigMapList\nitems:\n", func(i int) string {
			return fmt.Sprintf("- metadata:\n    name: board-%d\n%s", i, dashboard)
		}},
	} {
		parts := []string{c.prefix}
		for i := range c.count {
			parts = append(parts, c.object(i))
		}
		if got := readRelease("1", "deployed", gzipped(t, releaseJSON(t, strings.Join(parts, "")))); len(got.Members) != c.count {
			t.Errorf("%s: got %d members, and %+v", name, len(got.Members), got.SourceStatus)
		}
	}
}

// The reader leaves most of a document out, and must still name the object that Helm's parser does.
func TestOutlinesNameWhatHelmApplies(t *testing.T) {
	extras := []string{
		"# kind: Comment\n", "\n", "spec:\n  kind: Inner\n  metadata: {name: inner}\n", "rules:\n- kind: Entry\n  items: [a]\n",
		"script: |\n  kind: Text\n\n  - a\n", "quoted: \"one\nkind: Quoted\nend: two\"\n", "flow: {a: b,\nkind: Flow\n}\n",
		"'kind': Again\n", "kind: Repeated\n", "<<: {kind: Merged}\n", "metadata:\n  name: !!binary YmluYXJ5\n",
		"anchor: &n aliased\nmetadata: {name: *n}\n", "metadata:\n  annotations:\n    a: \"one\nb: two\"\n  name: continued\n",
	}
	for seed := range uint64(1000) {
		random := rand.New(rand.NewPCG(seed, 0))
		parts := []string{"apiVersion: apps/v1\n", "kind: Deployment\n", "metadata:\n  name: web\n"}
		for range random.IntN(4) {
			parts = append(parts, extras[random.IntN(len(extras))])
		}
		random.Shuffle(len(parts), func(i, j int) { parts[i], parts[j] = parts[j], parts[i] })
		document := strings.Join(parts, "")
		var applied struct {
			Kind     string
			Metadata struct{ Name string }
		}
		if err := yaml.Unmarshal([]byte(document), &applied); err != nil {
			t.Fatalf("%v in:\n%s", err, document)
		}
		if random.IntN(2) == 0 {
			document = "kind: List\nitems:\n- " + strings.ReplaceAll(document, "\n", "\n  ")
		}
		got := readRelease("1", "deployed", releaseJSON(t, document))
		if want := (kpt.ObjectRef{Group: "apps", Kind: applied.Kind, Namespace: "web", Name: applied.Metadata.Name}); !slices.Equal(got.Members, []kpt.ObjectRef{want}) {
			t.Fatalf("want %v, got %v and %+v from:\n%s", want, got.Members, got.SourceStatus, document)
		}
	}
}
