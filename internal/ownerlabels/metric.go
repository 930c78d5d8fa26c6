package ownerlabels

import (
	"regexp"
	"slices"
)

// takenNames are the info metric's own labels, those that a scrape sets and the
// alerts drop, and those that mean something to Prometheus or Alertmanager.
var takenNames = []string{
	"exported_namespace", "reason", "resourcegroup", "revision", "status",
	"container", "endpoint", "instance", "job", "namespace", "node", "pod", "pod_template_hash", "service",
	"alertname", "alertstate", "cluster", "le", "prometheus", "prometheus_replica", "quantile", "severity",
}

var notInName = regexp.MustCompile(`[^a-zA-Z0-9_]`)

// MetricLabel returns the name under which a valid key is a label in every back end.
func MetricLabel(key string) string {
	name := notInName.ReplaceAllString(key, "_")
	if slices.Contains(takenNames, name) || name[0] >= '0' && name[0] <= '9' {
		return "label_" + name
	}
	return name
}
