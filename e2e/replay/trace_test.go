package replay

import (
	"path/filepath"
	"regexp"
	"strings"
	"sync"
	"testing"
	"time"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/watch"

	"rollcall.dev/rollcall/internal/engine/enginetest"
	kpt "rollcall.dev/rollcall/pkg/apis/kpt/v1alpha1"
)

// step is the least time between two changes.
const step = 10 * time.Millisecond

// trace is a recording, in order.
type trace []change

// change is one line of a recording.
type change struct {
	// At is the time since the push, or else since the recording began.
	At      time.Duration
	Object  *unstructured.Unstructured
	Deleted bool
	// Initial marks what was there before the recording began.
	Initial bool
	// BySyncer marks a write of Config Sync's.
	BySyncer bool
}

type line struct {
	Seconds *float64                   `json:"t"`
	Type    watch.EventType            `json:"type"`
	Deleted bool                       `json:"deleted"`
	Writer  string                     `json:"writer"`
	Object  *unstructured.Unstructured `json:"object"`
}

// recordings has each one that was read, as decoding is slow.
var recordings sync.Map

type recording struct {
	changes trace
	zero    time.Time
}

// read returns a copy of the recording testdata/NAME.jsonl.gz, and the date of its time 0.
func read(t *testing.T, name string) (recorded trace, zero time.Time) {
	t.Helper()
	kept, ok := recordings.Load(name)
	if !ok {
		kept = decode(t, name)
		recordings.Store(name, kept)
	}
	for _, c := range kept.(recording).changes {
		c.Object = c.Object.DeepCopy()
		recorded = append(recorded, c)
	}
	return recorded, kept.(recording).zero
}

// decode takes a line without a time to have happened at the latest moment that any object so far names.
func decode(t *testing.T, name string) (r recording) {
	t.Helper()
	for _, l := range enginetest.ReadLines[line](t, filepath.Join("testdata", name+".jsonl.gz")) {
		c := change{Object: l.Object, Deleted: l.Deleted || l.Type == watch.Deleted, BySyncer: l.Writer == "reconciler"}
		switch latest := latestTimeIn(t, l.Object); {
		case l.Seconds != nil:
			c.At, c.Initial = max(0, time.Duration(*l.Seconds*float64(time.Second))), *l.Seconds < 0 || l.Writer == "before"
			if earliest := latest.Add(-c.At); earliest.After(r.zero) {
				r.zero = earliest
			}
		case len(r.changes) == 0:
			r.zero = latest
		default:
			c.At = max(latest.Sub(r.zero), r.changes[len(r.changes)-1].At+step)
		}
		r.changes = append(r.changes, c)
	}
	return r
}

var timestamp = regexp.MustCompile(`\d{4}-\d\d-\d\dT\d\d:\d\d:\d\dZ`)

func latestTimeIn(t *testing.T, object *unstructured.Unstructured) time.Time {
	t.Helper()
	stamp := latestStampIn(object.Object)
	if stamp == "" {
		return time.Time{}
	}
	latest, err := time.Parse(time.RFC3339, stamp)
	if err != nil {
		t.Fatal(err)
	}
	return latest
}

func latestStampIn(value any) (latest string) {
	switch value := value.(type) {
	case map[string]any:
		for _, inner := range value {
			latest = max(latest, latestStampIn(inner))
		}
	case []any:
		for _, item := range value {
			latest = max(latest, latestStampIn(item))
		}
	case string:
		// The expression is slow, and few texts have a time.
		if strings.Contains(value, "Z") {
			for _, stamp := range timestamp.FindAllString(value, -1) {
				latest = max(latest, stamp)
			}
		}
	}
	return latest
}

func (c change) isGroup() bool { return c.Object.GetKind() == kpt.Kind }

func (c change) group(t *testing.T) *kpt.ResourceGroup {
	t.Helper()
	group := &kpt.ResourceGroup{}
	if err := runtime.DefaultUnstructuredConverter.FromUnstructured(c.Object.Object, group); err != nil {
		t.Fatal(err)
	}
	return group
}

func idOf(object *unstructured.Unstructured) kpt.ObjectRef {
	return kpt.ObjectRef{Group: object.GroupVersionKind().Group, Kind: object.GetKind(), Namespace: object.GetNamespace(), Name: object.GetName()}
}
