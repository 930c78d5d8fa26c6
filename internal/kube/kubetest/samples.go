package kubetest

import (
	"bufio"
	"compress/gzip"
	"encoding/json"
	"io"
	"maps"
	"math/rand"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"testing"
	"time"

	apiresource "k8s.io/apimachinery/pkg/api/resource"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/client-go/kubernetes/scheme"
	"sigs.k8s.io/randfill"
)

// SampleTime is within a day of the times in random objects.
var SampleTime = time.Date(2026, 12, 25, 9, 0, 0, 0, time.UTC)

// BuiltInKinds are those that client-go has a type and a list for, in a stable version.
func BuiltInKinds() (kinds []schema.GroupVersionKind) {
	for kind, t := range scheme.Scheme.AllKnownTypes() {
		_, hasMetadata := t.FieldByName("ObjectMeta")
		if hasMetadata && strings.Trim(kind.Version, "v12") == "" && scheme.Scheme.Recognizes(kind.GroupVersion().WithKind(kind.Kind+"List")) {
			kinds = append(kinds, kind)
		}
	}
	slices.SortFunc(kinds, func(a, b schema.GroupVersionKind) int { return strings.Compare(a.String(), b.String()) })
	return kinds
}

// Random texts would hardly ever reach the code that reads a field.
var texts = append(strings.Fields(`app True False Ready Available Progressing Failed Complete Pending Running Bound Always OnDelete
	LoadBalancer ClusterIP Deployment ReplicaSet CronJob status Unhealthy CrashLoopBackOff é<&>"\`), "", "", "\xff\x00\n\u2028")

// Random returns an object of a built-in kind, any of whose fields may be set.
func Random(t testing.TB, random *rand.Rand, kind schema.GroupVersionKind) runtime.Object {
	t.Helper()
	object, err := scheme.Scheme.New(kind)
	if err != nil {
		t.Fatal(err)
	}
	randfill.New().RandSource(random).NilChance(0.3+0.5*random.Float64()).NumElements(0, 2).Funcs(
		func(text *string, c randfill.Continue) { *text = texts[c.Intn(len(texts))] },
		func(number *int32, c randfill.Continue) { *number = c.Int31n(4) - 1 },
		func(number *int64, c randfill.Continue) { *number = c.Int63n(3) << (40 * c.Intn(2)) },
		func(at *metav1.Time, c randfill.Continue) {
			at.Time = SampleTime.Add(-time.Duration(c.Intn(900)) * time.Second)
		},
		func(amount *apiresource.Quantity, c randfill.Continue) { amount.SetMilli(c.Int63n(3000)) },
		func(fields *metav1.FieldsV1, _ randfill.Continue) {
			*fields = *metav1.NewFieldsV1(`{"f:spec":{"f:selector":{},"f:rules":{}}}`)
		},
		func(raw *runtime.RawExtension, _ randfill.Continue) { raw.Raw = []byte(`{"a":1}`) },
	).Fill(object)
	named := object.(metav1.Object)
	if named.SetName("sample"); random.Intn(10) > 0 {
		named.SetDeletionTimestamp(nil)
	}
	return stored(t, kind, object)
}

// stored returns a built-in object as it comes back from etcd, where an empty list is none.
func stored(t testing.TB, kind schema.GroupVersionKind, object runtime.Object) runtime.Object {
	t.Helper()
	object.GetObjectKind().SetGroupVersionKind(kind)
	object, err := runtime.Decode(scheme.Codecs.UniversalDeserializer(), []byte(Protobuf(t, object)))
	if err != nil {
		t.Fatal(err)
	}
	return object
}

// Samples returns objects for a property test, the same in every run. They are those that real
// clusters sent, in the recordings below the repository's root; crosses of these; and random ones.
func Samples(t testing.TB, root string) (samples []runtime.Object) {
	t.Helper()
	const perRecordedKind, perBuiltInKind = 60, 8
	random, recorded := rand.New(rand.NewSource(1)), readRecordings(t, root) //nolint:gosec // It is seeded on purpose.
	for _, name := range slices.Sorted(maps.Keys(recorded)) {
		draw := func() *unstructured.Unstructured {
			var line struct{ Object *unstructured.Unstructured }
			if err := json.Unmarshal(recorded[name][random.Intn(len(recorded[name]))], &line); err != nil {
				t.Fatal(err)
			}
			return line.Object
		}
		for i := range min(perRecordedKind, 2*len(recorded[name])) {
			object := draw()
			if i%2 == 1 {
				other := draw()
				for _, part := range []string{"spec", "status"} {
					object.Object[part] = cross(random, object.Object[part], other.Object[part])
				}
			}
			samples = append(samples, typed(t, object))
		}
	}
	for _, kind := range BuiltInKinds() {
		for range perBuiltInKind {
			samples = append(samples, Random(t, random, kind))
		}
	}
	return samples
}

// cross takes each field from one value or the other, or drops it.
func cross(random *rand.Rand, a, b any) any {
	fields, isMap := a.(map[string]any)
	others, _ := b.(map[string]any)
	if !isMap {
		return []any{a, b}[random.Intn(2)]
	}
	for _, key := range slices.Sorted(maps.Keys(fields)) {
		if fields[key] = cross(random, fields[key], others[key]); random.Intn(8) == 0 {
			delete(fields, key)
		}
	}
	return fields
}

func typed(t testing.TB, object *unstructured.Unstructured) runtime.Object {
	t.Helper()
	goType, builtIn := scheme.Scheme.AllKnownTypes()[object.GroupVersionKind()]
	if object.SetName("sample"); !builtIn {
		return object
	}
	converted := reflect.New(goType).Interface().(runtime.Object)
	if err := runtime.DefaultUnstructuredConverter.FromUnstructured(object.Object, converted); err != nil {
		t.Fatal(err)
	}
	return stored(t, object.GroupVersionKind(), converted)
}

// readRecordings returns their lines, by the kind of the object in each.
func readRecordings(t testing.TB, root string) map[string][][]byte {
	t.Helper()
	byKind := map[string][][]byte{}
	for _, pattern := range []string{"internal/engine/testdata/*/*.gz", "e2e/replay/testdata/flux/*.gz", "e2e/replay/testdata/config-sync/*.gz", "pkg/health/testdata/*.jsonl"} {
		paths, _ := filepath.Glob(filepath.Join(root, pattern))
		if len(paths) == 0 {
			t.Fatalf("there is no %s below %s", pattern, root)
		}
		for _, path := range paths {
			if err := readRecording(path, byKind); err != nil {
				t.Fatalf("%s: %v", path, err)
			}
		}
	}
	return byKind
}

func readRecording(path string, byKind map[string][][]byte) error {
	file, err := os.Open(path)
	if err != nil {
		return err
	}
	defer file.Close()
	var text io.Reader = file
	if strings.HasSuffix(path, ".gz") {
		if text, err = gzip.NewReader(file); err != nil {
			return err
		}
	}
	lines := bufio.NewScanner(text)
	for lines.Buffer(nil, 1<<20); lines.Scan(); {
		var line struct{ Object metav1.TypeMeta }
		if err := json.Unmarshal(lines.Bytes(), &line); err != nil {
			return err
		}
		kind := line.Object.APIVersion + " " + line.Object.Kind
		byKind[kind] = append(byKind[kind], slices.Clone(lines.Bytes()))
	}
	return lines.Err()
}
