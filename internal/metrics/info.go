package metrics

import (
	"maps"
	"slices"

	"rollcall.dev/rollcall/internal/ownerlabels"
)

const infoName = "rollcall_group_info"

// Info is what the info metric says of a group.
type Info struct {
	Status, Reason, Revision string
	// Labels are all of the group's. The store keeps only those that it exports.
	Labels map[string]string
}

// infoMetric has a label for each of the keys, beside its own.
func infoMetric(keys ownerlabels.Keys) Metric {
	values := map[string]func(*groupRow) string{
		"resourcegroup":      func(g *groupRow) string { return g.label },
		"exported_namespace": func(g *groupRow) string { return g.namespace },
		"status":             func(g *groupRow) string { return g.Info.Status },
		"reason":             func(g *groupRow) string { return g.Info.Reason },
		"revision":           func(g *groupRow) string { return g.Info.Revision },
	}
	for _, key := range keys {
		values[ownerlabels.MetricLabel(key)] = func(g *groupRow) string { return labelValue(g.Info.Labels[key]) }
	}
	names := slices.Sorted(maps.Keys(values))
	return Metric{
		Name: infoName, Kind: Gauge, Labels: names,
		Help: "Always 1. It also has a label for each key of --propagate-labels.",
		read: func(s *Snapshot, yield func(Series) bool) {
			for _, g := range s.groups {
				series := Series{Labels: make([]string, len(names)), Value: 1}
				for i, name := range names {
					series.Labels[i] = values[name](g)
				}
				if !yield(series) {
					return
				}
			}
		},
	}
}

// ExportLabels puts these labels of each group on the info metric. Call it before any back end is made.
func (s *Store) ExportLabels(keys ownerlabels.Keys) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.exported = keys
}

// Catalog is the package's, with the labels of ExportLabels.
func (s *Snapshot) Catalog() []Metric {
	catalog := Catalog()
	catalog[slices.IndexFunc(catalog, func(m Metric) bool { return m.Name == infoName })] = infoMetric(s.exported)
	return catalog
}
