package health_test

import (
	"bytes"
	"os"
	"regexp"
	"slices"
	"testing"
	"time"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/util/json"

	"rollcall.dev/rollcall/pkg/health"
)

// hardCase is a status that aims at a weak spot. The cases are model-written and model-labelled from
// each project's source or from a public report, which each names. None was captured from a cluster.
type hardCase struct {
	ID string `json:"id"`
	// Want lists the right verdicts once the object has been in that state for Age seconds.
	Want   []health.Status `json:"want"`
	Age    int             `json:"age"`
	Why    string          `json:"why"`
	Object map[string]any  `json:"object"`
}

var changeTime = regexp.MustCompile(`"(?:lastTransitionTime|creationTimestamp)":"([^"]+)"`)

func TestHardCases(t *testing.T) {
	t.Parallel()
	data, err := os.ReadFile("testdata/operator-cases.jsonl")
	if err != nil {
		t.Fatal(err)
	}
	for line := range bytes.Lines(data) {
		var c hardCase
		if err := json.Unmarshal(line, &c); err != nil {
			t.Fatal(err)
		}
		at := lastChange(t, line).Add(time.Duration(c.Age) * time.Second)
		if v := health.NewJudge().Judge(&unstructured.Unstructured{Object: c.Object}, health.Facts{Now: at}); !slices.Contains(c.Want, v.Status) {
			t.Errorf("%s: got %s %s (by %s), want %v. %s", c.ID, v.Status, v.Reason, v.DecidedBy, c.Want, c.Why)
		}
	}
}

func lastChange(t *testing.T, line []byte) (last time.Time) {
	t.Helper()
	for _, match := range changeTime.FindAllSubmatch(line, -1) {
		at, err := time.Parse(time.RFC3339, string(match[1]))
		if err != nil {
			t.Fatal(err)
		}
		if at.After(last) {
			last = at
		}
	}
	return last
}
