package exporter

import (
	ocpb "github.com/census-instrumentation/opencensus-proto/gen-go/metrics/v1"
	"google.golang.org/protobuf/types/known/timestamppb"

	"rollcall.dev/rollcall/internal/metrics"
)

var ocTypes = map[metrics.Kind]ocpb.MetricDescriptor_Type{
	metrics.Gauge:     ocpb.MetricDescriptor_GAUGE_INT64,
	metrics.Counter:   ocpb.MetricDescriptor_CUMULATIVE_INT64,
	metrics.Histogram: ocpb.MetricDescriptor_CUMULATIVE_DISTRIBUTION,
}

func ocMetrics(snapshot *metrics.Snapshot, b batch) []*ocpb.Metric {
	start, now := timestamppb.New(snapshot.Start), timestamppb.New(snapshot.Time)
	out := make([]*ocpb.Metric, len(b))
	for i, f := range b {
		out[i] = &ocpb.Metric{MetricDescriptor: ocDescriptor(f.Metric), Timeseries: make([]*ocpb.TimeSeries, len(f.series))}
		for j, series := range f.series {
			out[i].Timeseries[j] = &ocpb.TimeSeries{
				StartTimestamp: start,
				LabelValues:    ocLabelValues(series.Labels),
				Points:         []*ocpb.Point{ocPoint(series, now)},
			}
		}
	}
	return out
}

// ocDescriptor sets no unit: collectors would append it to the metric's name.
func ocDescriptor(metric metrics.Metric) *ocpb.MetricDescriptor {
	descriptor := &ocpb.MetricDescriptor{Name: metric.Name, Description: metric.Help, Type: ocTypes[metric.Kind]}
	for _, label := range metric.Labels {
		descriptor.LabelKeys = append(descriptor.LabelKeys, &ocpb.LabelKey{Key: label})
	}
	return descriptor
}

func ocLabelValues(labels []string) []*ocpb.LabelValue {
	values := make([]*ocpb.LabelValue, len(labels))
	for i, label := range labels {
		values[i] = &ocpb.LabelValue{Value: label, HasValue: true}
	}
	return values
}

func ocPoint(series metrics.Series, now *timestamppb.Timestamp) *ocpb.Point {
	if series.Distribution == nil {
		return &ocpb.Point{Timestamp: now, Value: &ocpb.Point_Int64Value{Int64Value: series.Value}}
	}
	return &ocpb.Point{Timestamp: now, Value: &ocpb.Point_DistributionValue{DistributionValue: ocDistribution(series.Distribution)}}
}

func ocDistribution(d *metrics.Distribution) *ocpb.DistributionValue {
	value := &ocpb.DistributionValue{
		Count:                 int64(d.Count),
		Sum:                   d.Sum,
		SumOfSquaredDeviation: d.SquaredDeviation,
		BucketOptions: &ocpb.DistributionValue_BucketOptions{
			Type: &ocpb.DistributionValue_BucketOptions_Explicit_{
				Explicit: &ocpb.DistributionValue_BucketOptions_Explicit{Bounds: d.Bounds},
			},
		},
	}
	for _, count := range d.Buckets {
		value.Buckets = append(value.Buckets, &ocpb.DistributionValue_Bucket{Count: int64(count)})
	}
	return value
}
