package wire_test

import (
	"encoding/json"
	"math/rand"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"google.golang.org/protobuf/encoding/protowire"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"
	kjson "sigs.k8s.io/json"

	"rollcall.dev/rollcall/internal/field"
	"rollcall.dev/rollcall/internal/kube/kubetest"
	"rollcall.dev/rollcall/internal/kube/wire"
)

var podKind = corev1.SchemeGroupVersion.WithKind("Pod")

func marshal(t testing.TB, object any) []byte {
	t.Helper()
	raw, err := object.(interface{ Marshal() ([]byte, error) }).Marshal()
	if err != nil {
		t.Fatal(err)
	}
	return raw
}

// byName decodes all that a reader of named fields can reach, which leaves out the marks of gaps.
func byName(value any) any {
	switch value := value.(type) {
	case field.Deferred:
		return byName(value.Decode())
	case map[string]any:
		for key, inner := range value {
			if _, deferred := inner.(field.Deferred); key == "" && deferred && reflect.TypeOf(inner).Kind() == reflect.Struct {
				delete(value, key)
			} else {
				value[key] = byName(inner)
			}
		}
	case []any:
		for i, inner := range value {
			value[i] = byName(inner)
		}
	}
	return value
}

// expectItsJSON returns the decoder's doubt, or else holds its result against the object's JSON.
func expectItsJSON(t *testing.T, kind schema.GroupVersionKind, object runtime.Object) error {
	t.Helper()
	object.GetObjectKind().SetGroupVersionKind(schema.GroupVersionKind{})
	var want map[string]any
	encoded, err := json.Marshal(object)
	if err == nil {
		err = kjson.UnmarshalCaseSensitivePreserveInts(encoded, &want)
	}
	if err != nil {
		return err
	}
	decoder := wire.NewDecoder()
	defer decoder.Release()
	if got := byName(decoder.Protobuf(marshal(t, object), wire.SchemaFor(kind))); decoder.Err() == nil && !reflect.DeepEqual(got, any(want)) {
		t.Fatalf("%s, from JSON and from protobuf:\n%s", kind, cmp.Diff(any(want), got))
	}
	return decoder.Err()
}

func TestProtobufGivesTheJSONOfEveryBuiltInKind(t *testing.T) {
	// These hold raw JSON, or a list in a map.
	mayNeedJSON := []string{"CertificateSigningRequest", "ControllerRevision", "DeviceClass", "ResourceClaim", "ResourceClaimTemplate"}
	random := rand.New(rand.NewSource(1))
	for _, kind := range kubetest.BuiltInKinds() {
		for range 20 {
			if err := expectItsJSON(t, kind, kubetest.Random(t, random, kind)); err != nil && !slices.Contains(mayNeedJSON, kind.Kind) {
				t.Fatalf("%s: %v", kind, err)
			}
		}
	}
}

func TestOnlyStableBuiltInKindsHaveASchema(t *testing.T) {
	for _, kind := range []schema.GroupVersionKind{
		{Group: "example.com", Version: "v1", Kind: "Pod"}, {Group: "apps", Version: "v1beta2", Kind: "Deployment"}, {Version: "v1", Kind: "PodList"},
	} {
		if wire.SchemaFor(kind) != nil {
			t.Errorf("%s has a schema", kind)
		}
	}
}

func TestANewerFieldMattersOnlyToThoseWhoReadAll(t *testing.T) {
	spec := protowire.AppendVarint(protowire.AppendTag(marshal(t, &corev1.PodSpec{Hostname: "a", Containers: []corev1.Container{{}}}), 999, protowire.VarintType), 1)
	pod := protowire.AppendBytes(protowire.AppendTag(nil, 2, protowire.BytesType), spec)
	for name, readAll := range map[string]func(any){
		"Whole":      func(value any) { field.Whole(value) },
		"AppendJSON": func(value any) { field.AppendJSON(nil, value) },
		"Marshal":    func(value any) { _, _ = json.Marshal(value) },
	} {
		decoder := wire.NewDecoder()
		spec := field.Map(decoder.Protobuf(pod, wire.SchemaFor(podKind))).Map("spec")
		if spec.String("hostname") != "a" || decoder.Err() != nil {
			t.Errorf("by name: got %v and %v", spec, decoder.Err())
		}
		if readAll(map[string]any(spec)); decoder.Err() == nil {
			t.Errorf("%s overlooked the field", name)
		}
		decoder.Release()
	}
}

func FuzzProtobuf(f *testing.F) {
	random := rand.New(rand.NewSource(1))
	for range 8 {
		f.Add(marshal(f, kubetest.Random(f, random, podKind)))
	}
	f.Fuzz(func(t *testing.T, input []byte) {
		decoder := wire.NewDecoder()
		field.Whole(decoder.Protobuf(input, wire.SchemaFor(podKind)))
		decoder.Release()
		// An API server sends what it has read back from etcd.
		if sent, stored := (&corev1.Pod{}), (&corev1.Pod{}); sent.Unmarshal(input) == nil && stored.Unmarshal(marshal(t, sent)) == nil {
			_ = expectItsJSON(t, podKind, stored)
		}
	})
}

func FuzzJSON(f *testing.F) {
	for _, seed := range []string{
		`{"metadata":{"name":"a","managedFields":[{"time":null,"fieldsV1":{"f:a":{}}}]},"spec":{"a":[1,{"b":[]}],"c":{}},"status":{"ok":true}}`,
		`{ "numbers" : [0, -0, 1.0, 1e3, -7, 9223372036854775807, 9223372036854775808, 1.0000000001] , "no" : false }`,
		`{"texts":["a\"\\\/\b\f\n\r\t","\u00e9\ud83d\ude00\ud83d","a text of over eight bytes <&>","` + "\xff\u2028" + `"],"a":1,"a":2}`,
		`{"spec":{"a":[1e999]}}`, `{"spec":{"a":[01]}}`, `{"spec":{"a":["\x"]}}`, "{\"a\":\"\n\"}", `{"a":1,}`, `{"a":tru}`, `{}{}`, `null`, `[]`, `{"a":"\`,
		strings.Repeat(`{"a":`, 10_001) + "1" + strings.Repeat("}", 10_001),
	} {
		f.Add([]byte(seed))
	}
	f.Fuzz(func(t *testing.T, input []byte) {
		var want map[string]any
		invalid := kjson.UnmarshalCaseSensitivePreserveInts(input, &want) != nil || want == nil
		decoder := wire.NewDecoder()
		defer decoder.Release()
		got := decoder.JSON(input)
		// It must know at once, and may refuse nothing else but great depth.
		if refused := decoder.Err() != nil; invalid && !refused || !invalid && refused && len(input) < 18_000 {
			t.Fatalf("invalid is %t, but the decoder says %v", invalid, decoder.Err())
		} else if refused {
			return
		}
		if wanted, _ := json.Marshal(want); string(field.AppendJSON(nil, got)) != string(wanted) {
			t.Fatalf("it encodes as %s, want %s", field.AppendJSON(nil, got), wanted)
		}
		if field.Whole(got); decoder.Err() != nil || !reflect.DeepEqual(got, want) {
			t.Fatalf("%v\n%s", decoder.Err(), cmp.Diff(want, got))
		}
	})
}
