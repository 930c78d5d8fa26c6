package enginetest

import (
	"compress/gzip"
	"encoding/json"
	"os"
	"testing"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/watch"
)

// Trace is what watches of a real cluster delivered, in order of arrival.
type Trace []TraceEvent

// TraceEvent is one line of a trace file.
type TraceEvent struct {
	At     time.Time                  `json:"at"`
	Type   watch.EventType            `json:"type"`
	Object *unstructured.Unstructured `json:"object"`
}

// ReadTrace reads a file of TraceEvents.
func ReadTrace(t testing.TB, path string) Trace {
	t.Helper()
	return ReadLines[TraceEvent](t, path)
}

// ReadLines reads a file of gzipped JSON Lines.
func ReadLines[T any](t testing.TB, path string) (values []T) {
	t.Helper()
	file, err := os.Open(path)
	if err != nil {
		t.Fatal(err)
	}
	defer file.Close()
	lines, err := gzip.NewReader(file)
	if err != nil {
		t.Fatalf("%s: %v", path, err)
	}
	for decoder := json.NewDecoder(lines); decoder.More(); {
		var value T
		if err := decoder.Decode(&value); err != nil {
			t.Fatalf("%s: %v", path, err)
		}
		values = append(values, value)
	}
	return values
}

// Replay makes each change of a trace in the cluster when its time comes.
func (h *Harness) Replay(trace Trace) {
	for _, event := range trace {
		h.Advance(event.At.Sub(h.Now()))
		// A trace has no managedFields. The API server dates each write of a status there.
		event.Object = event.Object.DeepCopy()
		event.Object.SetManagedFields([]metav1.ManagedFieldsEntry{{Subresource: "status", Time: new(metav1.NewTime(event.At))}})
		if event.Type == watch.Deleted {
			h.Cluster.Delete(event.Object)
		} else {
			h.Cluster.Put(event.Object)
		}
	}
	h.Advance(0)
}
