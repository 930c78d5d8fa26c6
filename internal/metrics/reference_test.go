package metrics_test

import (
	"fmt"
	"os"
	"regexp"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"k8s.io/apimachinery/pkg/types"

	"rollcall.dev/rollcall/internal/metrics"
)

func TestManualListsEveryMetric(t *testing.T) {
	t.Parallel()
	manual, err := os.ReadFile("../../docs/monitoring.md")
	if err != nil {
		t.Fatal(err)
	}
	store := leaderStore()
	store.ObserveReconcile("FinishReconciling", 0)
	store.TrackGroup(types.NamespacedName{})
	store.TrackRollouts(types.NamespacedName{})
	var want []string
	for _, metric := range metrics.Catalog() {
		want = append(want, referenceRow(metric, store.Snapshot()))
	}
	got := regexp.MustCompile(`(?m)^\|[^|]+\| (gauge|counter|histogram) \|.*\|`).FindAllString(string(manual), -1)
	if diff := cmp.Diff(want, got); diff != "" {
		t.Errorf("docs/monitoring.md (-want +got):\n%s\nThe rows should be:\n%s", diff, strings.Join(want, "\n"))
	}
}

func referenceRow(metric metrics.Metric, snapshot *metrics.Snapshot) string {
	labels := "none"
	if len(metric.Labels) > 0 {
		labels = "`" + strings.Join(metric.Labels, "`, `") + "`"
	}
	meaning := metric.Help
	for series := range snapshot.Series(metric) {
		if series.Distribution != nil {
			meaning += " Bounds: " + strings.Trim(fmt.Sprint(series.Distribution.Bounds), "[]") + "."
		}
	}
	return fmt.Sprintf("| `%s` | %s | %s | %s |", metric.Name, metric.Kind, labels, meaning)
}
