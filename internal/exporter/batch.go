package exporter

import (
	"iter"

	"rollcall.dev/rollcall/internal/metrics"
)

// maxBatchSeries keeps a request far below the 4 MiB that agents accept, as a
// series takes under 1 KiB. It also bounds the memory of a push.
const maxBatchSeries = 1000

// A batch is the part of a snapshot that goes into one request.
type batch []family

type family struct {
	metrics.Metric
	series []metrics.Series
}

// batches yields every series of the snapshot once.
func batches(snapshot *metrics.Snapshot) iter.Seq[batch] {
	return func(yield func(batch) bool) {
		var current batch
		size := 0
		for _, metric := range snapshot.Catalog() {
			for series := range snapshot.Series(metric) {
				current = current.with(metric, series)
				if size++; size < maxBatchSeries {
					continue
				}
				if !yield(current) {
					return
				}
				current, size = nil, 0
			}
		}
		if size > 0 {
			yield(current)
		}
	}
}

func (b batch) with(metric metrics.Metric, series metrics.Series) batch {
	if len(b) == 0 || b[len(b)-1].Name != metric.Name {
		b = append(b, family{Metric: metric})
	}
	last := &b[len(b)-1]
	last.series = append(last.series, series)
	return b
}
