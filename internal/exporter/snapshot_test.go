package exporter

import (
	"fmt"
	"maps"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	"github.com/prometheus/client_golang/prometheus"
	dto "github.com/prometheus/client_model/go"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/types"

	"rollcall.dev/rollcall/internal/metrics"
	kptv1alpha1 "rollcall.dev/rollcall/pkg/apis/kpt/v1alpha1"
)

func groupKey(prefix string, i int) types.NamespacedName {
	return types.NamespacedName{Namespace: "shop", Name: fmt.Sprint(prefix, i)}
}

// fullStore has a series of every metric.
func fullStore(groups int, namePrefix string) *metrics.Store {
	store := metrics.NewStore()
	store.SetLeader(true)
	store.ExportLabels([]string{"app.kubernetes.io/team", "tier"})
	for i := range groups {
		key := groupKey(namePrefix, i)
		store.TrackGroup(key)
		store.SetGroup(key, metrics.Group{
			Members: i + 1, Current: i + 1, Namespaces: 1, Ready: true,
			ByStatus:   map[kptv1alpha1.Status]int{kptv1alpha1.Current: i + 1},
			Info:       metrics.Info{Status: "Ready", Reason: "AllCurrent", Revision: "v1", Labels: map[string]string{"app.kubernetes.io/team": "payments"}},
			ReadySince: time.Unix(1e9, 0), StalledSince: time.Unix(2e9, 0),
		})
	}
	for _, d := range []time.Duration{time.Millisecond, time.Second, 2 * time.Hour} {
		store.ObserveReconcile("FinishReconciling", d)
		store.ObserveStatusLag(d)
	}
	store.SetKindFailing(schema.GroupKind{Kind: "Secret"}, "Forbidden")
	store.CountPanic("judge")
	return store
}

func reportOf(store *metrics.Store) report {
	want, snapshot := report{}, store.Snapshot()
	for _, metric := range snapshot.Catalog() {
		for series := range snapshot.Series(metric) {
			labels := map[string]string{}
			for i, name := range metric.Labels {
				labels[name] = series.Labels[i]
			}
			if metric.Kind == metrics.Histogram {
				want.addHistogram(metric.Name, labels, *series.Distribution)
			} else {
				want.addNumber(metric.Kind, metric.Name, labels, series.Value)
			}
		}
	}
	return want
}

func wantReport(t *testing.T, store *metrics.Store, got report) {
	t.Helper()
	if want := reportOf(store); !maps.Equal(want, got) {
		t.Errorf("got %d series, want %d (-want +got):\n%.3000s", len(got), len(want), cmp.Diff(want, got))
	}
}

func scrape(t *testing.T, registry prometheus.Gatherer) report {
	t.Helper()
	families, err := registry.Gather()
	if err != nil {
		t.Fatal(err)
	}
	got := report{}
	for _, f := range families {
		for _, series := range f.GetMetric() {
			labels := map[string]string{}
			for _, pair := range series.GetLabel() {
				labels[pair.GetName()] = pair.GetValue()
			}
			if series.GetHistogram() != nil {
				got.addHistogram(f.GetName(), labels, distributionOf(series.GetHistogram()))
				continue
			}
			kind := metrics.Kind(strings.ToLower(f.GetType().String()))
			got.addNumber(kind, f.GetName(), labels, int64(series.GetGauge().GetValue()+series.GetCounter().GetValue()))
		}
	}
	return got
}

func distributionOf(h *dto.Histogram) metrics.Distribution {
	d := metrics.Distribution{Count: h.GetSampleCount(), Sum: h.GetSampleSum()}
	var below uint64
	for _, bucket := range h.GetBucket() {
		d.Bounds = append(d.Bounds, bucket.GetUpperBound())
		d.Buckets = append(d.Buckets, bucket.GetCumulativeCount()-below)
		below = bucket.GetCumulativeCount()
	}
	d.Buckets = append(d.Buckets, d.Count-below)
	return d
}

// export starts the back end, and returns a function that reads what it reports next.
func export(t *testing.T, name string, store *metrics.Store) func() report {
	t.Helper()
	if backEnds[name].pushes {
		receiver := startAgent(t, "")
		p, _ := newPusher(t, name, receiver.addr, store)
		run(t, p)
		return func() report { return receiver.nextPush(t) }
	}
	registry := prometheus.NewPedanticRegistry()
	if _, err := New([]string{name}, store, Options{Registry: registry}); err != nil {
		t.Fatal(err)
	}
	return func() report { return scrape(t, registry) }
}

func TestEveryBackEndFollowsTheStore(t *testing.T) {
	for name := range backEnds {
		t.Run(name, func(t *testing.T) {
			store := fullStore(2, "café \"quoted\"\n")
			next := export(t, name, store)
			wantReport(t, store, next())

			store.DeleteGroup(groupKey("café \"quoted\"\n", 0))
			wantReport(t, store, next())

			store.SetLeader(false)
			wantReport(t, store, next())
		})
	}
}

// With names this long, one snapshot is several times what an agent accepts in a request.
func TestEveryBackEndCarriesFiveThousandGroups(t *testing.T) {
	store := fullStore(5000, strings.Repeat("a", 249))
	want := reportOf(store)
	for name := range backEnds {
		t.Run(name, func(t *testing.T) {
			if got := exportOnce(t, name, store); !maps.Equal(got, want) {
				t.Errorf("the %d series differ from the store's %d", len(got), len(want))
			}
		})
	}
}

func exportOnce(t *testing.T, name string, store *metrics.Store) report {
	t.Helper()
	if !backEnds[name].pushes {
		return export(t, name, store)()
	}
	receiver := startAgent(t, "")
	p, _ := newPusher(t, name, receiver.addr, store)
	connection, err := p.open(t.Context())
	if err != nil {
		t.Fatal(err)
	}
	defer connection.close()
	if err := p.push(t.Context(), connection); err != nil {
		t.Fatal(err)
	}
	return receiver.pushSince(t, 0)
}
