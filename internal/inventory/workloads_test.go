package inventory

import (
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"sigs.k8s.io/yaml"
)

// gatherFrom reads objects given as "KIND: YAML", and returns each app's members. Those named "listed…" are taken.
func gatherFrom(t *testing.T, objects ...string) map[string]string {
	t.Helper()
	readers := append([]Reader{Workloads.Records}, Workloads.Inputs...)
	var parts []*Part
	for _, text := range objects {
		kind, body, _ := strings.Cut(text, ": ")
		encoded, err := yaml.YAMLToJSON([]byte(body))
		if err != nil {
			t.Fatal(err)
		}
		object := &Object{}
		object.Namespace = "shop"
		if err := json.Unmarshal(encoded, object); err != nil {
			t.Fatal(err)
		}
		reader := readers[slices.IndexFunc(readers, func(r Reader) bool { return r.Kind.Kind == kind })]
		if record := reader.Read(object); !record.Ignored() {
			parts = append(parts, record.Part)
		}
	}
	apps := map[string]string{}
	for _, app := range Workloads.Gather(parts, func(part *Part) bool { return strings.HasPrefix(part.Name, "listed") }) {
		var names []string
		for _, member := range app.Members {
			names = append(names, member.Kind+"/"+member.Name)
		}
		slices.Sort(names)
		apps[Workloads.GroupKey(app.Key).String()] = strings.Join(names, " ")
	}
	return apps
}

func TestAppsThatNoToolLists(t *testing.T) {
	deployment := func(name, labels, podLabels string) string {
		return fmt.Sprintf("Deployment: {metadata: {name: %s, labels: {%s}}, spec: {template: {metadata: {labels: {%s}}}}}", name, labels, podLabels)
	}
	service := func(name, labels, selector string) string {
		return fmt.Sprintf("Service: {metadata: {name: %s, labels: {%s}}, spec: {selector: {%s}}}", name, labels, selector)
	}
	ingress := func(name, backend string) string {
		return fmt.Sprintf("Ingress: {metadata: {name: %s}, spec: {rules: [{http: {paths: [{backend: {service: {name: %s}}}]}}]}}", name, backend)
	}
	const cart = labelInstance + ": cart"
	for name, c := range map[string]struct {
		objects []string
		want    map[string]string
	}{
		"by the label of the workload or its pods, and else by namespace": {
			[]string{
				deployment("api", cart, "app: api"), deployment("worker", "", cart), deployment("web", "", "app: web"), "Pod: {metadata: {name: debug}}",
				"CronJob: {metadata: {name: report, namespace: other, labels: {" + cart + "}}}",
			},
			map[string]string{
				"shop/workloads-cart": "Deployment/api Deployment/worker", "shop/workloads-in-shop": "Deployment/web Pod/debug", "other/workloads-cart": "CronJob/report",
			},
		},
		"an instance with its namespace's name stays apart": {
			[]string{deployment("api", labelInstance+": shop", ""), deployment("web", "", "")},
			map[string]string{"shop/workloads-shop": "Deployment/api", "shop/workloads-in-shop": "Deployment/web"},
		},
		"not what is owned, listed, a hook or being deleted": {
			[]string{
				"Pod: {metadata: {name: owned, ownerReferences: [{name: web}]}}", deployment("listed", cart, "app: listed"),
				"Job: {metadata: {name: migrate, annotations: {helm.sh/hook: pre-upgrade}}}", "Job: {metadata: {name: seed, annotations: {argocd.argoproj.io/hook: Sync}}}",
				"Pod: {metadata: {name: going, deletionTimestamp: '2026-01-01T00:00:00Z'}}", service("alone", cart, "app: none"),
			},
			map[string]string{},
		},
		"Services and Ingresses follow the pods, whatever their labels": {
			[]string{
				deployment("api", cart, "app: api, tier: back"), deployment("web", "", "app: web, tier: back"), deployment("listed", "", "app: listed"),
				service("api", "", "app: api, tier: back"), service("both", "", "tier: back"), service("listed-web", "", "app: web"), service("theirs", "", "app: listed"),
				service("kubernetes", "", ""), ingress("api", "api"), ingress("web", "listed-web"), ingress("theirs", "theirs"),
			},
			map[string]string{
				"shop/workloads-cart": "Deployment/api Ingress/api Service/api Service/both", "shop/workloads-in-shop": "Deployment/web Ingress/web Service/both",
			},
		},
		"what leads nowhere goes by its own label or namespace": {
			[]string{
				deployment("api", cart, "app: api"), deployment("web", "", "app: web"),
				service("api", cart, "app: apo"), service("web", "", "app: web, tier: none"), service("database", cart, ""), ingress("web", "missing"),
			},
			map[string]string{"shop/workloads-cart": "Deployment/api Service/api Service/database", "shop/workloads-in-shop": "Deployment/web Ingress/web Service/web"},
		},
	} {
		if diff := cmp.Diff(c.want, gatherFrom(t, c.objects...)); diff != "" {
			t.Errorf("%s (-want +got):\n%s", name, diff)
		}
	}
}
