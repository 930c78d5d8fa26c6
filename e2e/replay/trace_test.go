package replay

import (
	"path/filepath"
	"regexp"
	"strings"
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

// read returns the recording testdata/NAME.jsonl.gz and the date of its time 0. A
// line without a time happened at the latest moment that any object so far names.
func read(t *testing.T, name string) (recorded trace, zero time.Time) {
	t.Helper()
	for _, l := range enginetest.ReadLines[line](t, filepath.Join("testdata", name+".jsonl.gz")) {
		c := change{Object: l.Object, Deleted: l.Deleted || l.Type == watch.Deleted, BySyncer: l.Writer == "reconciler"}
		latest := latestTimeIn(t, l.Object)
		if l.Seconds != nil {
			c.At, c.Initial = max(0, time.Duration(*l.Seconds*float64(time.Second))), *l.Seconds < 0 || l.Writer == "before"
			if earliest := latest.Add(-c.At); earliest.After(zero) {
				zero = earliest
			}
		} else if len(recorded) == 0 {
			zero = latest
		} else {
			c.At = max(latest.Sub(zero), recorded[len(recorded)-1].At+step)
		}
		recorded = append(recorded, c)
	}
	return recorded, zero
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
