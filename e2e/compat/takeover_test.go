package compat

import (
	"fmt"
	"net/http"
	"slices"
	"strings"
	"testing"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"rollcall.dev/rollcall/e2e/framework"
	"rollcall.dev/rollcall/e2e/framework/controlplane"
	"rollcall.dev/rollcall/e2e/framework/objects"
	"rollcall.dev/rollcall/e2e/framework/proxy"
	kpt "rollcall.dev/rollcall/pkg/apis/kpt/v1alpha1"
	rollcall "rollcall.dev/rollcall/pkg/apis/rollcall/v1alpha1"
)

// The checks share a control plane, which is their own because rules are
// cluster-wide. Whatever they add to it is in the fixture's namespace.
func TestReleasedClusterIsTakenOver(t *testing.T) {
	f := framework.NewWithCluster(t, controlplane.Options{})
	p := productUnderTest(t)
	record := recorded(t, "stored.yaml", func() string { return recordCluster(t, p) })
	stored := parseObjects(f, record)
	load(f, stored)
	expectStored(f, "once loaded", stored)
	expectPluginOutputKept(f, p, stored)
	expectExitCodesKept(f, p, stored)

	running := start(f, p)
	running.awaitRest()
	expectEventsKept(f)
	expectMetricsKept(f, running)
	if writes := running.stop().Where(func(write proxy.Request) bool {
		return write.Name != correctedGroup && !write.IsHistory()
	}); len(writes) > 0 {
		t.Errorf("want no write to what the release stored, got:\n%s", writes)
	}
	expectStored(f, "after the takeover", parseObjects(f, corrected(correctedStatus, record)))
}

// recordCluster runs a release over testdata/cluster.yaml until a restart
// changes nothing. It returns the members as given, and the groups and rules as stored.
func recordCluster(t *testing.T, release product) string {
	cluster, err := controlplane.Start(t.Context(), controlplane.Options{})
	must(t, err)
	defer func() { must(t, cluster.Stop()) }()
	f := framework.On(t, cluster)
	given := parseObjects(f, readFile(t, "testdata", "cluster.yaml"))
	load(f, given)
	f.Eventually("the release to rest", func() error {
		running := start(f, release)
		running.awaitRest()
		if writes := running.stop(); len(writes) > 0 {
			return fmt.Errorf("it wrote:\n%s", writes)
		}
		return nil
	})

	var stored []*unstructured.Unstructured
	for _, object := range given {
		_, expires, _ := unstructured.NestedInt64(object.Object, "spec", "ttlSecondsAfterFinished")
		switch {
		case expires, object.GetKind() == kpt.Kind:
		case isOurs(object):
			stored = append(stored, fetch(f, object))
		default:
			stored = append(stored, object)
		}
	}
	for _, group := range listGroups(f) {
		stored = append(stored, fetch(f, &group))
	}
	return formatObjects(f, stored)
}

// listGroups leaves out those of the fixture's namespace.
func listGroups(f *framework.Fixture) []unstructured.Unstructured {
	f.T.Helper()
	groups := &unstructured.UnstructuredList{}
	groups.SetGroupVersionKind(kpt.GroupVersion.WithKind(kpt.Kind))
	f.Must(f.Client.List(f.Ctx, groups))
	return slices.DeleteFunc(groups.Items, func(group unstructured.Unstructured) bool { return group.GetNamespace() == f.Namespace })
}

// run is a controller that serves the whole cluster, and may not read Secrets.
type run struct {
	framework.Replica
	f          *framework.Fixture
	metricsURL string
}

func start(f *framework.Fixture, p product) run {
	f.T.Helper()
	address := f.Address()
	replica := f.StartControllerWith(framework.ControllerSetup{
		Binary: p.controller, Unfiltered: true, Flags: []string{"--mirror=flux", "--metrics-addr=" + address},
		Prepare: func(between *proxy.Proxy) {
			between.Fail(proxy.For("secrets"), proxy.Answer{Code: http.StatusForbidden})
		},
	})
	return run{Replica: replica, f: f, metricsURL: "http://" + address + "/metrics"}
}

// awaitRest returns once the controller has been through every group, rule and source.
func (r run) awaitRest() {
	f := r.f
	f.T.Helper()
	// A group has metrics once the cluster holds the status that was computed for it.
	f.Eventually("every group to be computed", func() error {
		metrics := f.AwaitHTTP(r.metricsURL, http.StatusOK)
		for _, group := range listGroups(f) {
			series := fmt.Sprintf(`{resourcegroup="%s"}`, client.ObjectKeyFromObject(&group))
			if group.GetAnnotations()[kpt.AnnotationStatus] != kpt.StatusDisabled && !strings.Contains(metrics, series) {
				return fmt.Errorf("no metric has %s", series)
			}
		}
		return nil
	})

	// Rules and sources have no metric, so a new one of each follows those that were there.
	name := framework.SentinelPrefix + fmt.Sprint(len(f.Replicas))
	rule := &rollcall.HealthRule{
		ObjectMeta: metav1.ObjectMeta{Name: name},
		Spec:       rollcall.HealthRuleSpec{APIVersion: name + ".example.com/v1", Current: "true"},
	}
	f.Create(rule, kustomization(f, name))
	f.AwaitGroup("kustomization-" + name)
	f.Eventually("the status of a new rule", func() error {
		if f.Refresh(rule); len(rule.Status.Conditions) == 0 {
			return fmt.Errorf("%s has none", name)
		}
		return nil
	})
}

// stop returns all that the controller wrote, but for sentinels and the fixture's namespace.
func (r run) stop() proxy.Requests {
	r.f.T.Helper()
	r.f.Must(r.Controller.Stop())
	return r.Proxy.Requests().Where(func(request proxy.Request) bool {
		return request.IsWrite() && !request.IsHeartbeat() && request.Namespace != r.f.Namespace && !strings.HasPrefix(request.Name, framework.SentinelPrefix)
	})
}

func kustomization(f *framework.Fixture, name string) *unstructured.Unstructured {
	return f.Custom(objects.CRD("kustomize.toolkit.fluxcd.io", "Kustomization"), name)
}
