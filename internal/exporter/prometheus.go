package exporter

import (
	"github.com/prometheus/client_golang/prometheus"
	dto "github.com/prometheus/client_model/go"
	"sigs.k8s.io/controller-runtime/pkg/manager"

	"rollcall.dev/rollcall/internal/metrics"
)

// collector takes a snapshot at each scrape and keeps nothing between them.
type collector struct{ store *metrics.Store }

func newPrometheus(store *metrics.Store, opts Options) (manager.Runnable, error) {
	return nil, opts.Registry.Register(collector{store})
}

// Describe implements prometheus.Collector.
func (c collector) Describe(out chan<- *prometheus.Desc) {
	for _, metric := range c.store.Snapshot().Catalog() {
		out <- prometheusDesc(metric)
	}
}

// Collect implements prometheus.Collector.
func (c collector) Collect(out chan<- prometheus.Metric) {
	snapshot := c.store.Snapshot()
	parts := gaugeParts{labels: map[label]*dto.LabelPair{}, values: map[int64]*dto.Gauge{}}
	for _, metric := range snapshot.Catalog() {
		desc := prometheusDesc(metric)
		for series := range snapshot.Series(metric) {
			switch d := series.Distribution; metric.Kind {
			case metrics.Histogram:
				out <- prometheus.MustNewConstHistogram(desc, d.Count, d.Sum, cumulativeBuckets(d), series.Labels...)
			case metrics.Counter:
				out <- prometheus.MustNewConstMetric(desc, prometheus.CounterValue, float64(series.Value), series.Labels...)
			case metrics.Gauge:
				out <- &gauge{desc, parts.labelPairs(metric.Labels, series.Labels), parts.value(series.Value)}
			}
		}
	}
}

func prometheusDesc(metric metrics.Metric) *prometheus.Desc {
	return prometheus.NewDesc(metric.Name, metric.Help, metric.Labels, nil)
}

func cumulativeBuckets(d *metrics.Distribution) map[float64]uint64 {
	buckets := make(map[float64]uint64, len(d.Bounds))
	var total uint64
	for i, bound := range d.Bounds {
		total += d.Buckets[i]
		buckets[bound] = total
	}
	return buckets
}

// gauge replaces the library's constant metric, which cannot share labels or values.
type gauge struct {
	desc   *prometheus.Desc
	labels []*dto.LabelPair
	value  *dto.Gauge
}

// Desc implements prometheus.Metric.
func (g *gauge) Desc() *prometheus.Desc { return g.desc }

// Write implements prometheus.Metric.
func (g *gauge) Write(out *dto.Metric) error {
	out.Label, out.Gauge = g.labels, g.value
	return nil
}

// gaugeParts lets one scrape's gauges share equal labels and values. A registry
// holds every series until the scrape ends, and each group has a dozen.
type gaugeParts struct {
	labels map[label]*dto.LabelPair
	values map[int64]*dto.Gauge
}

type label struct{ name, value string }

func (p gaugeParts) labelPairs(names, values []string) []*dto.LabelPair {
	pairs := make([]*dto.LabelPair, len(names))
	for i, name := range names {
		key := label{name, values[i]}
		if p.labels[key] == nil {
			p.labels[key] = &dto.LabelPair{Name: &names[i], Value: &values[i]}
		}
		pairs[i] = p.labels[key]
	}
	return pairs
}

func (p gaugeParts) value(value int64) *dto.Gauge {
	if p.values[value] == nil {
		p.values[value] = &dto.Gauge{Value: new(float64(value))}
	}
	return p.values[value]
}
