package watch

import (
	"bytes"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"reflect"
	"slices"
	"strings"
	"testing"
	"time"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/types"
	clocktesting "k8s.io/utils/clock/testing"

	"rollcall.dev/rollcall/internal/aggregate"
	"rollcall.dev/rollcall/internal/kube/kubetest"
	"rollcall.dev/rollcall/internal/kube/reflector"
	"rollcall.dev/rollcall/internal/metrics"
	"rollcall.dev/rollcall/internal/related"
	"rollcall.dev/rollcall/internal/resourcemap"
	"rollcall.dev/rollcall/internal/typeresolver"
	rollcall "rollcall.dev/rollcall/pkg/apis/rollcall/v1alpha1"
	"rollcall.dev/rollcall/pkg/health"
)

func managerOf(t testing.TB, server kubetest.Server, now time.Time, rules ...*health.Rule) *Manager {
	return &Manager{
		Config: Config{Client: server.Client(t), Metrics: metrics.NewStore(), Clock: clocktesting.NewFakeClock(now)},
		judge:  health.NewJudge(rules...),
	}
}

func typeOf(object runtime.Object) typeresolver.Type {
	kind := object.GetObjectKind().GroupVersionKind()
	return typeresolver.Type{GroupKind: kind.GroupKind(), Version: kind.Version, Resource: "samples"}
}

func listOne(t testing.TB, feed reflector.Feed[resourcemap.Observation]) (one resourcemap.Observation, err error) {
	_, err = feed.List(t.Context(), func(_ types.NamespacedName, listed resourcemap.Observation) { one = listed })
	return one, err
}

// plainFeed decodes all of an object's JSON.
func plainFeed(m *Manager, served typeresolver.Type) reflector.Feed[resourcemap.Observation] {
	if related.MetadataOnly(served.GroupKind) {
		return reflector.NewLenientFeed(m.Client, reflector.Target{}, observeMetadata)
	}
	return reflector.NewLenientFeed(m.Client, reflector.Target{}, m.observerOf(served).observe)
}

// An observation holds the verdict with its future changes, the refinement, and the digests of a pod template.
func TestTheFastPathObservesWhatThePlainOneDoes(t *testing.T) {
	var builtIn, refused int
	for i, object := range kubetest.Samples(t, "../..") {
		served, server := typeOf(object), kubetest.ListOf(t, object)
		served.PromisesConditions, served.PrintsHealth = i%3 > 0, i%3 > 1
		m := managerOf(t, server, kubetest.SampleTime.Add(time.Duration(i%30-20)*time.Minute))
		want, err := listOne(t, plainFeed(m, served))
		if err != nil {
			t.Fatal(err)
		}
		expectSame := func(path string, feed reflector.Feed[resourcemap.Observation]) {
			got, err := listOne(t, feed)
			if err != nil {
				refused++
				got, err = listOne(t, feed) // It asks for JSON now.
			}
			if err != nil || !reflect.DeepEqual(got, want) {
				encoded, _ := json.Marshal(object)
				t.Fatalf("sample %d is observed otherwise %s (%v): %s", i, path, err, encoded)
			}
		}
		expectSame("as the server prefers", m.feedFor(served, ""))
		if _, custom := object.(runtime.Unstructured); !custom {
			builtIn++
			m.Client = kubetest.Server(func(request *http.Request) (*http.Response, error) {
				request.Header.Del("Accept")
				return server(request)
			}).Client(t)
			expectSame("from JSON", m.feedFor(served, ""))
		}
	}
	if refused*20 > builtIn {
		t.Errorf("protobuf would not do for %d of %d objects, so it was hardly tested", refused, builtIn)
	}
}

func deploymentWith(variables int) *appsv1.Deployment {
	container := corev1.Container{Name: "app", Image: "app:1"}
	for i := range variables {
		container.Env = append(container.Env, corev1.EnvVar{Name: fmt.Sprint("SETTING_", i), Value: fmt.Sprint("value ", i)})
	}
	return &appsv1.Deployment{
		TypeMeta: metav1.TypeMeta{APIVersion: "apps/v1", Kind: "Deployment"}, ObjectMeta: metav1.ObjectMeta{Name: "app"},
		Spec: appsv1.DeploymentSpec{Template: corev1.PodTemplateSpec{Spec: corev1.PodSpec{Containers: []corev1.Container{container}}}},
	}
}

func TestARuleSeesAFieldThatIsNewerThanOurTypes(t *testing.T) {
	known := deploymentWith(0)
	server := func(request *http.Request) (*http.Response, error) {
		if kubetest.AcceptsProtobuf(request) {
			return kubetest.ListOf(t, known)(request)
		}
		return kubetest.OK(json.RawMessage(`{"items":[{"metadata":{"name":"app","managedFields":[{"manager":"m"}]},"spec":{"future":{"depth":3}}}]}`))
	}
	rule := health.CompileRule("future", rollcall.HealthRuleSpec{
		APIVersion: "apps/v1", Kind: "Deployment", Current: "spec.future.depth == 3 && metadata.managedFields[0].manager == 'm'",
	})
	got, err := listOne(t, managerOf(t, server, kubetest.SampleTime, rule).feedFor(typeOf(known), ""))
	want := resourcemap.Observe(0, aggregate.Marks{}, resourcemap.Finding{Verdict: health.Verdict{Status: health.Current, DecidedBy: health.DecidedByRulePrefix + "future"}})
	if err != nil || !reflect.DeepEqual(got, want) {
		t.Errorf("the rule does not hold: %v", err)
	}
}

func TestAWorkloadCostsFewAllocations(t *testing.T) {
	const count = 100
	one := deploymentWith(40)
	list := &appsv1.DeploymentList{TypeMeta: metav1.TypeMeta{APIVersion: "apps/v1", Kind: "DeploymentList"}, Items: slices.Repeat([]appsv1.Deployment{*one}, count)}
	asProtobuf := kubetest.Protobuf(t, list)
	asJSON, _ := json.Marshal(list)
	m := managerOf(t, func(request *http.Request) (*http.Response, error) {
		if kubetest.AcceptsProtobuf(request) {
			return kubetest.Stream(io.NopCloser(strings.NewReader(asProtobuf)))
		}
		return kubetest.Stream(io.NopCloser(bytes.NewReader(asJSON)))
	}, kubetest.SampleTime)
	allocations := func(feed reflector.Feed[resourcemap.Observation]) float64 {
		return testing.AllocsPerRun(3, func() {
			if _, err := listOne(t, feed); err != nil {
				t.Fatal(err)
			}
		}) / count
	}
	// The margin is for the race detector, under which a sync.Pool drops a part of what it is given.
	fast, plain := allocations(m.feedFor(typeOf(one), "")), allocations(plainFeed(m, typeOf(one)))
	if t.Logf("%.0f allocations, against %.0f for whole JSON", fast, plain); fast > plain/2 {
		t.Error("want at most half")
	}
}
