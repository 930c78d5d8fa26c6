package metrics_test

import (
	"regexp"
	"slices"
	"strings"
	"testing"

	"k8s.io/apimachinery/pkg/types"

	"rollcall.dev/rollcall/internal/metrics"
)

func TestPipelineIsNamedForItsReconciler(t *testing.T) {
	t.Parallel()
	for key, labels := range map[types.NamespacedName]string{
		{Namespace: "config-management-system", Name: "root-sync"}: "root-reconciler,root-sync",
		{Namespace: "config-management-system", Name: "repo-sync"}: "root-reconciler-repo-sync,root-sync",
		{Namespace: "shop", Name: "repo-sync"}:                     "ns-reconciler-shop,repo-sync",
		{Namespace: "shop", Name: "root-sync"}:                     "ns-reconciler-shop-root-sync-9,repo-sync",
	} {
		store := leaderStore()
		put(store, key, metrics.Group{})
		wantValues(t, store.Snapshot(), "pipeline", map[string]int64{"pipeline_error_observed{readiness," + labels + "}": 0})
	}
}

func TestGroupsWithOnePipelineReportTheWorse(t *testing.T) {
	t.Parallel()
	const series = "pipeline_error_observed{readiness,ns-reconciler-a-b-1,repo-sync}"
	twins := []types.NamespacedName{{Namespace: "a", Name: "b"}, {Namespace: "a-b-1", Name: "repo-sync"}}
	for _, failed := range twins {
		store := leaderStore()
		for _, key := range twins {
			put(store, key, metrics.Group{PipelineError: key == failed})
		}
		wantValues(t, store.Snapshot(), "pipeline", map[string]int64{series: 1})
		store.DeleteGroup(failed)
		wantValues(t, store.Snapshot(), "pipeline", map[string]int64{series: 0})
	}
}

func groupLabel(t *testing.T, name string) string {
	t.Helper()
	store := leaderStore()
	put(store, types.NamespacedName{Namespace: "shop", Name: name}, metrics.Group{Info: metrics.Info{Status: "Failed", Reason: name, Revision: name}})
	valid := regexp.MustCompile(`^[ -~]{1,255}$`)
	var label string
	for key, series := range read(t, store.Snapshot(), "") {
		if slices.ContainsFunc(series.Labels, func(value string) bool { return !valid.MatchString(value) }) {
			t.Errorf("%q has a label that OpenCensus refuses", key)
		}
		if strings.HasPrefix(key, "resource_count") {
			label = series.Labels[0]
		}
	}
	return label
}

func TestAwkwardNamesStayValidAndDistinct(t *testing.T) {
	t.Parallel()
	fits := strings.Repeat("a", 250)
	if got := groupLabel(t, fits); got != "shop/"+fits {
		t.Errorf("a label of 255 bytes became %q", got)
	}
	posing := strings.TrimPrefix(groupLabel(t, "café"), "shop/")
	names := map[string]string{}
	for _, name := range []string{fits, fits + "a", fits + "b", "café", "cafè", "caf_", "caf\n", "caf\xff", "caf\xfe", posing} {
		label := groupLabel(t, name)
		if other, taken := names[label]; taken {
			t.Errorf("%q and %q both became %q", name, other, label)
		}
		names[label] = name
	}
}

func TestLabelNamesSurviveAScrapeInACluster(t *testing.T) {
	t.Parallel()
	setByScrape := []string{"cluster", "container", "endpoint", "instance", "job", "namespace", "node", "pod", "service"}
	for _, metric := range metrics.Catalog() {
		if !slices.IsSorted(metric.Labels) {
			t.Errorf("the labels of %s are not sorted", metric.Name)
		}
		for _, label := range metric.Labels {
			if slices.Contains(setByScrape, label) {
				t.Errorf("a scrape would rename the label %s of %s", label, metric.Name)
			}
		}
	}
}
