package exporter

import (
	"go.opentelemetry.io/otel/attribute"
	"go.opentelemetry.io/otel/sdk/metric/metricdata"

	"rollcall.dev/rollcall/internal/metrics"
)

// otlpMetrics sets no unit: collectors would append it to the metric's name.
func otlpMetrics(snapshot *metrics.Snapshot, b batch) []metricdata.Metrics {
	out := make([]metricdata.Metrics, len(b))
	for i, f := range b {
		out[i] = metricdata.Metrics{Name: f.Name, Description: f.Help, Data: otlpData(snapshot, f)}
	}
	return out
}

func otlpData(snapshot *metrics.Snapshot, f family) metricdata.Aggregation {
	const cumulative = metricdata.CumulativeTemporality
	switch f.Kind {
	case metrics.Histogram:
		return metricdata.Histogram[float64]{Temporality: cumulative, DataPoints: otlpHistogramPoints(snapshot, f)}
	case metrics.Counter:
		return metricdata.Sum[int64]{Temporality: cumulative, IsMonotonic: true, DataPoints: otlpPoints(snapshot, f)}
	default:
		return metricdata.Gauge[int64]{DataPoints: otlpPoints(snapshot, f)}
	}
}

func otlpPoints(snapshot *metrics.Snapshot, f family) []metricdata.DataPoint[int64] {
	points := make([]metricdata.DataPoint[int64], len(f.series))
	for i, series := range f.series {
		points[i] = metricdata.DataPoint[int64]{
			Attributes: otlpAttributes(f.Labels, series.Labels),
			StartTime:  snapshot.Start,
			Time:       snapshot.Time,
			Value:      series.Value,
		}
	}
	return points
}

func otlpHistogramPoints(snapshot *metrics.Snapshot, f family) []metricdata.HistogramDataPoint[float64] {
	points := make([]metricdata.HistogramDataPoint[float64], len(f.series))
	for i, series := range f.series {
		d := series.Distribution
		points[i] = metricdata.HistogramDataPoint[float64]{
			Attributes:   otlpAttributes(f.Labels, series.Labels),
			StartTime:    snapshot.Start,
			Time:         snapshot.Time,
			Count:        d.Count,
			Sum:          d.Sum,
			Bounds:       d.Bounds,
			BucketCounts: d.Buckets,
		}
	}
	return points
}

func otlpAttributes(names, values []string) attribute.Set {
	pairs := make([]attribute.KeyValue, len(names))
	for i, name := range names {
		pairs[i] = attribute.String(name, values[i])
	}
	return attribute.NewSet(pairs...)
}
