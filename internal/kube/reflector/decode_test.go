package reflector

import (
	"bytes"
	"encoding/json"
	"io"
	"slices"
	"strings"
	"testing"
	"testing/iotest"
	"time"

	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/watch"

	kpt "rollcall.dev/rollcall/pkg/apis/kpt/v1alpha1"
)

func nested(depth int) string {
	return `{"metadata":{"name":"odd","managedFields":[{"fieldsV1":` + strings.Repeat(`{"a":`, depth) + `1` + strings.Repeat("}", depth) + `}]}}`
}

const fractional = `{"metadata":{"name":"odd"},"status":{"observedGeneration":1.0000000001}}`

// groupFeed gives each group's name, and the fields that it lacks.
var groupFeed = NewLenientFeed(nil, Target{}, func(group *kpt.ResourceGroup, lacks *DecodeError) string {
	if lacks == nil {
		return group.Name
	}
	return group.Name + " lacks " + strings.Join(lacks.Fields, ",")
})

func readList(body io.Reader) (items []string, err error) {
	_, err = groupFeed.readPage(body, func(_ types.NamespacedName, item string) { items = append(items, item) })
	return items, err
}

func readEvents(t *testing.T, body io.Reader) (items []string) {
	events := &stream[string]{feed: groupFeed, ctx: t.Context(), frames: scanner{from: body}}
	for {
		next, err := events.next()
		if err != nil {
			return items
		}
		items = append(items, next.value)
	}
}

func TestOneUndecodableObjectHidesNoOther(t *testing.T) {
	for odd, want := range map[string]string{
		fractional:    "odd lacks status.observedGeneration",
		nested(9996):  "odd",
		nested(20000): "odd lacks metadata.managedFields",
		`{"metadata":{"name":"odd","deletionTimestamp":"10000-01-01T00:00:00Z"},"spec":7}`: "odd lacks metadata.deletionTimestamp,spec",
		`{"metadata":{"name":"odd","labels":{"a\\":"}]\"\\\\"}}}`:                          "odd",
	} {
		all := []string{"a", want, "z"}
		listed, err := readList(strings.NewReader(`{"items":[` + object("a", "1") + "," + odd + "," + object("z", "3") + `]}`))
		if err != nil || !slices.Equal(listed, all) {
			t.Errorf("the list gave %q and %v, want %q", listed, err, all)
		}
		if groups, err := DecodeList[kpt.ResourceGroup]([]byte(`{"items":[` + odd + `]}`)); err != nil || groups[0].Name != "odd" {
			t.Errorf("DecodeList gave %v for %q", err, want)
		}
		watched := readEvents(t, strings.NewReader(frame("ADDED", object("a", "1"))+frame("MODIFIED", odd)+"\n"+frame("DELETED", object("z", "3"))))
		if !slices.Equal(watched, all) {
			t.Errorf("the watch gave %q, want %q", watched, all)
		}
	}
}

func TestAStrictFeedOverlooksOnlyManagedFields(t *testing.T) {
	feed := NewFeed(nil, Target{}, (*kpt.ResourceGroup).GetName)
	for raw, wantError := range map[string]bool{nested(20000): false, fractional: true, `{"metadata":7}`: true} {
		if _, err := feed.decode([]byte(raw)); (err != nil) != wantError {
			t.Errorf("%.80s: got %v", raw, err)
		}
	}
}

// expectSameValues holds the scanner against encoding/json, for as long as that accepts the input.
func expectSameValues(t *testing.T, input []byte) {
	ours, theirs := scanner{from: iotest.HalfReader(bytes.NewReader(input))}, json.NewDecoder(bytes.NewReader(input))
	for {
		var want json.RawMessage
		if theirs.Decode(&want) != nil || want[0] != '{' {
			return
		}
		if got, err := ours.value(); err != nil || !bytes.Equal(got, want) {
			t.Fatalf("got %q and %v, want %q", got, err, want)
		}
		if err := fieldsOf(want, func(string, []byte) {}); err != nil {
			t.Fatalf("the fields of %q: %v", want, err)
		}
	}
}

func FuzzWatchFrames(f *testing.F) {
	f.Add([]byte(frame("ADDED", object("a", "1")) + listEnd("5") + "\n" + frame("MODIFIED", fractional)))
	f.Add([]byte(frame("DELETED", nested(3)) + frame("ERROR", status(410, `too "old" \`))))
	f.Add([]byte(`{ "object" : {"metadata":{"name":"a\\"},"spec":{"resources":[1]}} , "type" : "ADDED" }{"type":`))
	f.Fuzz(func(t *testing.T, input []byte) {
		expectSameValues(t, input)
		whole, piecemeal := readEvents(t, bytes.NewReader(input)), readEvents(t, iotest.OneByteReader(bytes.NewReader(input)))
		if !slices.Equal(whole, piecemeal) {
			t.Fatalf("read at once: %q, byte by byte: %q", whole, piecemeal)
		}
		_ = fieldsOf(input, func(_ string, object []byte) { ageOf(watch.Modified, object, jsonDates, time.Time{}) })
	})
}

func FuzzListStream(f *testing.F) {
	f.Add([]byte(`{"kind":"List","metadata":{"continue":"x"},"items":[` + object("a", "1") + "," + fractional + `]}`))
	f.Add([]byte(`{ "items" : null , "metadata" : { } }`))
	f.Add([]byte(`{"items":[` + nested(3) + `]}`))
	f.Fuzz(func(t *testing.T, input []byte) {
		expectSameValues(t, input)
		items, err := readList(iotest.OneByteReader(bytes.NewReader(input)))
		if err != nil || !json.Valid(input) {
			return
		}
		if _, err := readList(bytes.NewReader(input[:bytes.LastIndexByte(input, '}')])); err == nil {
			t.Fatal("a list that was cut short passed")
		}
		var fields map[string]json.RawMessage
		var want []json.RawMessage
		onlyItems := bytes.Count(input, []byte(`"items"`)) == 1 && !bytes.Contains(input, []byte(`\u`))
		if onlyItems && json.Unmarshal(input, &fields) == nil && json.Unmarshal(fields["items"], &want) == nil && len(want) != len(items) {
			t.Fatalf("got %d items, want %d", len(items), len(want))
		}
	})
}
