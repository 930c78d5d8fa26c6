package manifest

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/encoding/unicode/utf32"
	"sigs.k8s.io/yaml"
)

const (
	first     = "apiVersion: v1\nkind: Pod\nmetadata:\n  name: a\nstatus:\n  message: café\n  count: 2\n"
	second    = "apiVersion: v1\nkind: Pod\nmetadata:\n  name: b\n"
	clean     = first + "---\n" + second
	firstJSON = `{"apiVersion":"v1","kind":"Pod","metadata":{"name":"a"},"status":{"message":"café","count":2}}`
	otherJSON = `{"apiVersion":"v1","kind":"Pod","metadata":{"name":"b"}}`
)

// What Helm 4.2 prints for a chart from a registry, and then if its version has a plus sign.
const (
	pulled     = "Pulled: registry.example/c/shop:1.0.0_b1\nDigest: sha256:77a8b5bd3c43c7596e9ef7edc86e095035229023324aa14e03bbe7bda2408f10\n"
	underscore = `registry.example/c/shop:1.0.0_b1 contains an underscore.

OCI artifact references (e.g. tags) do not support the plus sign (+). To support
storing semantic versions, Helm adopts the convention of changing plus (+) to
an underscore (_) in chart version tags when pushing to a registry and back to
a plus (+) when pulling from a registry.
`
)

func piped(text string) Input {
	return Input{Paths: []string{"-"}, Stdin: strings.NewReader(text), Note: func(string) {}}
}

func contents(t *testing.T, in Input) []map[string]any {
	t.Helper()
	all, err := objectsOf(in)
	if err != nil {
		t.Fatal(err)
	}
	return all
}

func objectsOf(in Input) ([]map[string]any, error) {
	var all []map[string]any
	err := in.Each(func(object Object) error {
		all = append(all, object.Object)
		return nil
	})
	return all, err
}

// noting makes an input keep its notes, a line each.
func noting(in Input) (Input, *strings.Builder) {
	notes := &strings.Builder{}
	in.Note = func(text string) { notes.WriteString(text + "\n") }
	return in, notes
}

func wantError(t *testing.T, err error, want string) {
	t.Helper()
	if err == nil || !strings.Contains(err.Error(), want) {
		t.Errorf("got error %v, want one with %q", err, want)
	}
}

func TestFormsOfTheSameManifestsReadAlike(t *testing.T) {
	encoded := func(e encoding.Encoding) string {
		text, err := e.NewEncoder().String(strings.ReplaceAll(clean, "\n", "\r\n"))
		if err != nil {
			t.Fatal(err)
		}
		return text
	}
	want := []map[string]any{
		{"apiVersion": "v1", "kind": "Pod", "metadata": map[string]any{"name": "a"}, "status": map[string]any{"message": "café", "count": int64(2)}},
		{"apiVersion": "v1", "kind": "Pod", "metadata": map[string]any{"name": "b"}},
	}
	for name, text := range map[string]string{
		"clean":           clean,
		"empty documents": "---\n# Source: x\n---\n" + first + "--- # next\n\n---\n{}\n---\n" + second + "...\n---\n",
		"directive":       "%YAML 1.2\n---\n" + clean,
		"CR":              strings.ReplaceAll(clean, "\n", "\r"),
		"BOM":             byteOrderMark + clean,
		"joined with cat": byteOrderMark + first + byteOrderMark + "---\n" + second,
		"PowerShell":      encoded(unicode.UTF16(unicode.LittleEndian, unicode.UseBOM)),
		"UTF-16BE":        encoded(unicode.UTF16(unicode.BigEndian, unicode.UseBOM)),
		"UTF-16, no BOM":  encoded(unicode.UTF16(unicode.LittleEndian, unicode.IgnoreBOM)),
		"UTF-32":          encoded(utf32.UTF32(utf32.LittleEndian, utf32.UseBOM)),
		"spaces":          strings.ReplaceAll(clean, "kind: Pod", `kind: " Pod "`),
		"whole float":     strings.ReplaceAll(clean, "2", "2.0"),
		"JSON stream":     firstJSON + "\n" + otherJSON,
		"JSON float":      strings.ReplaceAll(firstJSON, "2", "2.0") + otherJSON,
		"JSON array":      "[" + firstJSON + ",\n\t" + otherJSON + "]",
		"JSON and ---":    firstJSON + "\n---\n" + otherJSON,
		"trailing comma":  "[" + firstJSON + "," + otherJSON + ",]",
		"List":            `{"apiVersion":"v1","kind":"List","items":[` + firstJSON + `,{"kind":" list ","items":[` + otherJSON + `]}]}`,
		"typed list":      `{"apiVersion":"v1","kind":"PodList","items":[` + firstJSON + `,{"metadata":{"name":"b"}}]}`,
		"text after ---":  first + "--- " + otherJSON,
		"tags":            "%TAG !k! tag:example.com,2000:\n--- !k!pod\n" + first + "...\n%YAML 1.2\n---\n" + second,
		"shared anchor":   strings.Replace(first, "Pod", "&kind Pod", 1) + "---\n" + strings.Replace(second, "Pod", "*kind", 1),
		"JSON, then YAML": firstJSON + "\n" + second,
		"Helm's notice":   pulled + "---\n" + first + "---\n# Source: x\n" + pulled + underscore + "---\n" + second,
		"repeated key":    "metadata: {name: c}\n" + clean,
		"merge":           "- {<<: &pod {apiVersion: v1, kind: Pod, metadata: {name: b}}, metadata: {name: a}, status: {message: café, count: 2}}\n- *pod\n",
	} {
		t.Run(name, func(t *testing.T) {
			if diff := cmp.Diff(want, contents(t, piped(text))); diff != "" {
				t.Error(diff)
			}
		})
	}
}

func TestScalarsAreWhatKubectlWouldSend(t *testing.T) {
	const text = second + "spec: {a: yes, b: 'yes', c: True, d: 2024-01-02T03:04:05Z, e: 010, f: 1.5, g: ~, h: 1e3, 7: x, i: !!str 5, j: 1, j: 2}\n"
	want, err := yaml.YAMLToJSON([]byte(text))
	if err != nil {
		t.Fatal(err)
	}
	if diff := cmp.Diff(contents(t, piped(string(want))), contents(t, piped(text))); diff != "" {
		t.Error(diff)
	}
}

func TestANamedKindEndingInListIsAnObject(t *testing.T) {
	got := contents(t, piped("apiVersion: x.io/v1\nkind: AllowList\nmetadata: {name: a}\nitems:\n- 10.0.0.0/8\n- {host: b}\n"))
	if len(got) != 1 || got[0]["kind"] != "AllowList" || !cmp.Equal(got[0]["items"], []any{"10.0.0.0/8", map[string]any{"host": "b"}}) {
		t.Errorf("got %v", got)
	}
}

func TestBadInputNamesThePlaceAndTheCause(t *testing.T) {
	for text, want := range map[string]string{
		"":                                  "no objects in standard input",
		"---\n# Source: x\n---\n":           "no objects",
		"kind: List\nitems: []":             "no objects",
		second + "---\nkind: Pod":           "standard input: document 2 (line 6): apiVersion is missing",
		"apiVersion: v1\nKind: Pod":         `kind is missing: it is misspelled as "Kind"`,
		"apiVersion: a/b/c\nkind: Pod":      "not of the form GROUP/VERSION",
		pulled:                              "no objects",
		pulled + "Error: x\n---\n" + second: "document 1 (line 1): apiVersion is missing",
		"kind: List\nitems:\n- a: 1\n- b: 2\n- c: 3\n\td: 4\n- e: 5": "document 1: invalid YAML: line 5: found a tab",
		"kind: List\nitems:\n- a: 1\n- b: {{ x }}\n- c: 3":           "document 1: line 4: a key is not text",
		"kind: List\nitems:\n- a: 1\n- b: *c\n- c: 3":                "unknown anchor 'c'",
		second + "---\na:\n\tb: 1":                                   "document 2: invalid YAML: line 7: found character that cannot start any token (indent with plain spaces",
		second + "spec:\n\u00a0\u00a0a: 1":                           "line 6 is indented with no-break spaces",
		second + "spec: {{ .Values.spec }}":                          "a template that has not been rendered",
		"{apiVersion: apps/v1, kind: DEPLOYMENT}":                    `kind "DEPLOYMENT" is spelled Deployment`,
		"{apiVersion: v1, kind: Pod.}":                               "may hold only ASCII letters",
		"{apiVersion: v1, kind: List, item: []}":                     "this List has no items",
		"```yaml\n" + second + "```":                                 "remove the ``` lines",
		"apiVersion:\u00a0v1\nkind: Pod":                             "replace the no-break space",
		"// web\n{\n\"kind\": \"Pod\"}":                              "has // comments",
		"Error from server":                                          `expected an object, found plain text`,
		"kind: List\nitems: [{kind: Pod}]":                           "document 1 (line 1), item 1: apiVersion is missing",
		strings.Replace(second, "b", "12", 1):                        "name must be text, not the number 12: put it in quotes",
		"{apiVersion: v1, kind: A, metadata: 1}":                     "metadata must be a mapping",
		otherJSON + "\n{\n\"a\": 1\n\"b\": 2}":                       "document 2 (line 4): invalid JSON",
		firstJSON[:30]:                                               "invalid JSON: unexpected end",
		"\x1f\x8b\x08\x00\x00":                                       "binary data",
		"a: &a [*a]":                                                 "contains itself",
	} {
		_, err := objectsOf(piped(text))
		wantError(t, err, want)
	}
}

func TestAliasBombsAreRefused(t *testing.T) {
	nested := "a0: &a0 [x, x, x, x, x, x, x, x, x]\n"
	for i := 1; i < 40; i++ {
		nested += fmt.Sprintf("a%d: &a%d [%s]\n", i, i, strings.Repeat(fmt.Sprintf("*a%d,", i-1), 9))
	}
	wide := "a: &a " + strings.Repeat("x", 1<<20) + "\nb: [" + strings.Repeat("*a,", 100) + "]\n"
	spread := strings.Repeat("---\n"+second+"a: &a "+strings.Repeat("x", 1<<10)+"\nb: ["+strings.Repeat("*a,", 1<<10)+"]\n", 70)
	items := "- &a " + strings.Repeat("x", 1<<20) + "\n- &b [*a, *a, *a]\n- [" + strings.Repeat("*b,", 30) + "]\n- x\n"
	for _, text := range []string{nested, wide, spread, items} {
		_, err := objectsOf(piped(text))
		wantError(t, err, "aliases expand to more than the limit of 64 MiB")
	}
}

func TestYAMLTooLargeForOnePiece(t *testing.T) {
	dense := "[" + strings.Repeat("1,", maxValues) + "]"
	for text, want := range map[string]string{
		second + "a: " + dense: "from line 1 on has more than the limit of 3 million values in one piece",
		// What kept a list from being read item by item says more.
		"items:\n- a: 'b\n- c: " + dense:                         "invalid YAML: line 2",
		"{\nitems: [{\n}, {\na: b: c\n}, {\nc: " + dense + "}]}": "invalid YAML: line 3",
	} {
		_, err := objectsOf(piped(text))
		wantError(t, err, want)
	}
}

func TestListsAreConvertedAnItemAtATime(t *testing.T) {
	// Each item has half of what may be converted at once.
	text := strings.Repeat(",", maxValues/2)
	block := "- " + strings.TrimSuffix(otherJSON, "}") + ",\n  a: '\u2028  " + text + "'}\n"
	flow := "{\n" + strings.Trim(otherJSON, "{}") + "}, a: '" + text + "'\n  }, "
	for _, list := range []string{"kind: List\nitems:\n" + block + block, "{\n  kind: List,\n  items: [" + flow + flow + "],\n}"} {
		if got := names(t, piped(list)); got != "b b" {
			t.Errorf("got %q", got)
		}
	}
}

type endless struct{}

func (endless) Read(p []byte) (int, error) { return len(p), nil }

func TestOversizedInputIsRefused(t *testing.T) {
	dir := t.TempDir()
	write(t, dir, map[string]string{"a.yaml": second, "b.yaml": ""})
	if err := os.Truncate(filepath.Join(dir, "b.yaml"), MaxBytes); err != nil {
		t.Fatal(err)
	}
	_, err := objectsOf(Input{Paths: []string{dir}})
	wantError(t, err, "b.yaml: the input is larger than the limit of 256 MiB")

	_, err = Input{Stdin: endless{}}.read("-", 1<<10)
	wantError(t, err, "larger than the limit")
}

func write(t *testing.T, dir string, files map[string]string) {
	t.Helper()
	for name, text := range files {
		path := filepath.Join(dir, name)
		if err := errors.Join(os.MkdirAll(filepath.Dir(path), 0o700), os.WriteFile(path, []byte(text), 0o600)); err != nil {
			t.Fatal(err)
		}
	}
}

func TestWhatKubectlDropsIsPointedOut(t *testing.T) {
	for text, want := range map[string]string{
		second + first:                         `line 6: the key "kind" appears twice, and as in kubectl the last one counts: is a --- missing`,
		first + "...\n" + second:               "left out what follows the end of this document",
		"# x\n" + firstJSON + otherJSON:        "left out what follows the end of this document",
		second + "items:\n---\n" + first:       "left out Pod b: it has the field items",
		strings.Replace(first, "é", "\xe9", 1): "some bytes are not UTF-8",
	} {
		in, notes := noting(piped(text))
		if got := names(t, in); got != "a" || !strings.Contains(notes.String(), want) {
			t.Errorf("%q gave %q with the notes %q", text, got, notes)
		}
	}
}

func TestWhatOnlyKubectlRefuses(t *testing.T) {
	got := contents(t, piped("{apiVersion: v1, kind: Pod, metadata: {name: y, namespace: n}, spec: {~: .inf, a: !!binary '?', b: y, c: , <<: &m [{d: 1}], e: {<<: *m}}}"))
	want := []map[string]any{{
		"apiVersion": "v1", "kind": "Pod", "metadata": map[string]any{"name": "y", "namespace": "n"},
		"spec": map[string]any{"null": ".inf", "a": "?", "b": true, "c": nil, "d": int64(1), "e": map[string]any{"d": int64(1)}},
	}}
	if diff := cmp.Diff(want, got); diff != "" {
		t.Error(diff)
	}
}
