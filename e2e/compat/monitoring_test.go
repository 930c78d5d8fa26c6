package compat

import (
	"fmt"
	"net/http"
	"slices"
	"strings"

	dto "github.com/prometheus/client_model/go"
	"github.com/prometheus/common/expfmt"
	"github.com/prometheus/common/model"
	corev1 "k8s.io/api/core/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"rollcall.dev/rollcall/e2e/framework"
	"rollcall.dev/rollcall/e2e/framework/objects"
	kpt "rollcall.dev/rollcall/pkg/apis/kpt/v1alpha1"
)

// expectEventsKept takes a group through every change that is announced, and
// gives another the name that a mirror needs.
func expectEventsKept(f *framework.Fixture) {
	f.T.Helper()
	var seen []string
	awaitEvent := func(occasion string, cause func()) {
		f.T.Helper()
		cause()
		f.Eventually("an Event when "+occasion, func() error {
			events := &corev1.EventList{}
			f.Must(f.Client.List(f.Ctx, events, client.InNamespace(f.Namespace)))
			for _, event := range events.Items {
				seen = append(seen, fmt.Sprintf("%s: %s %s from %s", occasion, event.Type, event.Reason, event.Source.Component))
				f.Delete(&event)
			}
			if len(events.Items) == 0 {
				return fmt.Errorf("only these came: %q", seen)
			}
			return nil
		})
	}

	queue := f.Custom(objects.CRD("example.com", "Queue"), "orders")
	settings := f.ConfigMap("settings")
	f.Create(queue, settings, f.Group("eventful", queue, settings), f.Group("kustomization-taken"))
	f.AwaitGroup("eventful", framework.IsReady)
	// A member that is only in progress would get its Event two minutes later.
	awaitEvent("a group stops being Ready", func() { f.Delete(settings) })
	awaitEvent("a member fails", func() { f.SetVerdict(queue, kpt.Failed) })
	awaitEvent("the failure ends", func() { f.SetVerdict(queue, kpt.InProgress) })
	awaitEvent("a group becomes Ready", func() {
		f.Create(f.ConfigMap("settings"))
		f.SetVerdict(queue, kpt.Current)
	})
	awaitEvent("a mirror's name is taken", func() { f.Create(kustomization(f, "taken")) })
	expectKept(f.T, "events.txt", seen)
}

// expectMetricsKept needs the writes of expectEventsKept, which start the histograms.
func expectMetricsKept(f *framework.Fixture, r run) {
	f.T.Helper()
	parser := expfmt.NewTextParser(model.UTF8Validation)
	families, err := parser.TextToMetricFamilies(strings.NewReader(f.AwaitHTTP(r.metricsURL, http.StatusOK)))
	f.Must(err)
	var names []string
	for name, family := range families {
		// These come and go with the versions of Go and of the Kubernetes libraries.
		if hasPrefix(name, "go_", "process_", "rest_client_", "certwatcher_", "controller_runtime_webhook_", "controller_runtime_conversion_") {
			continue
		}
		for _, series := range family.Metric {
			names = append(names, describeSeries(family, series))
		}
	}
	expectKept(f.T, "metrics.txt", names)
}

func describeSeries(family *dto.MetricFamily, series *dto.Metric) string {
	ours := !hasPrefix(family.GetName(), "controller_runtime_", "workqueue_")
	var labels, bounds []string
	for _, label := range series.Label {
		// The other labels have values from a fixed set, which queries name.
		if ours && slices.Contains([]string{"resourcegroup", "name", "kind"}, label.GetName()) {
			labels = append(labels, label.GetName())
		} else {
			labels = append(labels, label.GetName()+"="+label.GetValue())
		}
	}
	for _, bucket := range series.GetHistogram().GetBucket() {
		if ours {
			bounds = append(bounds, fmt.Sprint(" ", bucket.GetUpperBound()))
		}
	}
	return fmt.Sprintf("%s: %s {%s}%s", family.GetName(), strings.ToLower(family.GetType().String()), strings.Join(labels, ","), strings.Join(bounds, ""))
}

func hasPrefix(text string, prefixes ...string) bool {
	return slices.ContainsFunc(prefixes, func(prefix string) bool { return strings.HasPrefix(text, prefix) })
}
