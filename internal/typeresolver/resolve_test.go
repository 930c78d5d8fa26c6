package typeresolver

import (
	"fmt"
	"strings"
	"testing"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"
	kjson "sigs.k8s.io/json"
)

// serving takes lines of "group/version Kind plural [short names]", preferred versions first.
func serving(lines ...string) discovered {
	var groups []*metav1.APIGroup
	resources := map[string][]metav1.APIResource{}
	var lists []*metav1.APIResourceList
	for _, line := range lines {
		words := strings.Fields(line)
		version, _ := schema.ParseGroupVersion(words[0])
		groups = append(groups, &metav1.APIGroup{Name: version.Group, Versions: []metav1.GroupVersionForDiscovery{{GroupVersion: words[0], Version: version.Version}}})
		resource := metav1.APIResource{Kind: words[1], Name: words[2], ShortNames: words[3:], Verbs: []string{"list", "watch"}}
		if words[1] == "Binding" {
			resource.Verbs = []string{"create"}
		}
		resources[words[0]] = append(resources[words[0]], resource)
		lists = append(lists, &metav1.APIResourceList{GroupVersion: words[0], APIResources: resources[words[0]]})
	}
	return fromDiscovery(groups, lists)
}

func answer(r Resolution) string {
	if r.Status == "" {
		return fmt.Sprint(r.GroupKind, " ", r.Version)
	}
	return fmt.Sprint(r.Status, " ", r.Reason, ": ", r.Message)
}

func TestKindsAsPeopleTypeThem(t *testing.T) {
	snapshot := newSnapshot(serving(
		"v1 Service services svc", "v1 Event events", "v1 Binding bindings", "events.k8s.io/v1 Event events",
		"apps/v1 Deployment deployments deploy", "apps/v1 Scale deployments/scale", "apps/v1beta1 Deployment deployments",
		"a.io/v1 Cluster clusters", "b.io/v1 Cluster clusters", "a.io/v1 Route routes", "b.io/v1 ROUTE routes",
	).types, nil)
	const deployment = "Deployment.apps v1"
	for typed, want := range map[[2]string]string{
		{"apps", "Deployment"}: deployment, {"apps", "deployment"}: deployment, {"apps", "deployments"}: deployment,
		{"apps", "deploy"}: deployment, {" apps ", " Deployment\t"}: deployment, {"apps/v1", "Deployment"}: deployment,
		{"", "Deployment"}: deployment, {"Apps", "DEPLOY"}: deployment,
		{"core", "Service"}: "Service v1", {"v1", "svc"}: "Service v1", {"core/v1", "Service"}: "Service v1",
		{"", "Event"}: "Event v1", {"", "events"}: "Event v1", {"", "Route"}: "Route.a.io v1",
		{"", "Cluster"}:        `Unknown AmbiguousKind: "Cluster" can mean Cluster.a.io or Cluster.b.io; give the group and the exact kind`,
		{"", "Binding"}:        "Unknown NotWatchable: the API server cannot list and watch bindings",
		{"apps", "Deploymnet"}: "NotFound KindNotServed: no such kind is served: Deploymnet.apps; did you mean Deployment?",
		{"core", "Deployment"}: `NotFound KindNotServed: no such kind is served: Deployment; did you mean Deployment in group "apps"?`,
		{"apps", "Scale"}:      "NotFound KindNotServed: no such kind is served: Scale.apps",
		{"", ""}:               "NotFound KindNotServed: no such kind is served: ",
	} {
		if got := answer(snapshot.Resolve(typed[0], typed[1])); got != want {
			t.Errorf("%q: got %q, want %q", typed, got, want)
		}
	}
}

func expect(t *testing.T, k *knowledge, group, kind, want string) {
	t.Helper()
	if got := answer(k.snapshot().Resolve(group, kind)); !strings.HasPrefix(got, want) {
		t.Errorf("%s.%s: got %q, want %q", kind, group, got, want)
	}
}

func TestAFailedGroupIsNotAbsent(t *testing.T) {
	metrics := schema.GroupVersion{Group: "metrics.io", Version: "v1"}
	var known knowledge
	known.setDiscovered(serving("apps/v1 Deployment deployments", "metrics.io/v1 Usage usages"), time.Now())
	partial := serving("apps/v1 Deployment deployments")
	partial.failed = []schema.GroupVersion{metrics}
	known.setDiscovered(partial, time.Now())
	expect(t, &known, "metrics.io", "Usage", "Usage.metrics.io v1")
	expect(t, &known, "metrics.io", "Other", "Unknown DiscoveryFailed: cannot tell whether Other.metrics.io is served: the API metrics.io/v1 is unavailable")
	expect(t, &known, "", "Other", "Unknown DiscoveryFailed")
	expect(t, &known, "apps", "Other", "NotFound")

	// A starting API server leaves out an aggregated API without a word.
	known.aggregated = []schema.GroupVersion{metrics}
	known.setDiscovered(serving("apps/v1 Deployment deployments"), time.Now())
	expect(t, &known, "metrics.io", "Usage", "Usage.metrics.io v1")

	known.aggregated = nil
	known.setDiscovered(serving("apps/v1 Deployment deployments"), time.Now())
	expect(t, &known, "metrics.io", "Usage", "NotFound")
}

func TestAWatchedCRDOutranksDiscovery(t *testing.T) {
	var crd crdObject
	if err := kjson.UnmarshalCaseSensitivePreserveInts([]byte(`{
		"spec": {"group": "a.io", "scope": "Namespaced", "versions": [
			{"name": "v1", "served": true}, {"name": "v3", "served": false},
			{"name": "v2", "served": true, "additionalPrinterColumns": [{"jsonPath": ".status.conditions[?(@.type==\"Ready\")].status"}],
				"schema": {"openAPIV3Schema": {"properties": {"status": {"properties": {"conditions": {"type": "array"}}}}}}}]},
		"status": {"acceptedNames": {"kind": "Widget", "plural": "widgets"}, "conditions": [{"type": "Established", "status": "True"}]}
	}`), &crd); err != nil {
		t.Fatal(err)
	}
	widget := servedTypeOf(&crd)
	if !widget.PromisesConditions || !widget.PrintsHealth || !widget.Namespaced {
		t.Errorf("type = %+v", widget)
	}

	var known knowledge
	known.setDiscovered(serving("a.io/v1 Widget widgets"), time.Now())
	known.setCRDs(map[schema.GroupKind]servedType{widget.GroupKind: *widget}, time.Now())
	expect(t, &known, "", "widgets", "Widget.a.io v2")

	known.crdsLive = false
	expect(t, &known, "a.io", "Widget", "Widget.a.io v1")
	known.setDiscovered(serving(), time.Now())
	expect(t, &known, "a.io", "Widget", "Widget.a.io v2")

	known.setDiscovered(serving("a.io/v1 Widget widgets"), time.Now())
	known.setCRDs(nil, time.Now())
	expect(t, &known, "a.io", "Widget", "NotFound")
}

func TestWhichColumnsShowHealth(t *testing.T) {
	for path, want := range map[string]bool{
		`.status.phase`: true, `.status.conditions[?(@.type == 'Available')].reason`: true,
		`.status.phaseCount`: false, `.spec.phase`: false, `.status.conditions[?(@.type=="Programmed")].status`: false,
		`.status.conditions[?(@.type=="SecretReady")].status`: false,
	} {
		if got := (printerColumn{path}).showsHealth(); got != want {
			t.Errorf("%s: got %t", path, got)
		}
	}
}

func TestFailingDiscoveryCannotSayNotFound(t *testing.T) {
	snapshot := newSnapshot(serving("apps/v1 Deployment deployments").types, nil)
	snapshot.discoveryDown = true
	if got := snapshot.Resolve("a.io", "Widget"); got.Reason != ReasonDiscoveryFailed || !snapshot.AnswersFor(time.Now()) {
		t.Errorf("got %+v", got)
	}
}
