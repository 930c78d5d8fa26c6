package engine_test

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/yaml"

	"rollcall.dev/rollcall/internal/engine/enginetest"
	"rollcall.dev/rollcall/internal/groupstatus"
	kpt "rollcall.dev/rollcall/pkg/apis/kpt/v1alpha1"
)

var (
	noon = time.Date(2030, 1, 1, 12, 0, 0, 0, time.UTC)
	shop = keyOf("shop")
)

func keyOf(name string) types.NamespacedName {
	return types.NamespacedName{Namespace: "shop", Name: name}
}

func parse(t *testing.T, format string, args ...any) *unstructured.Unstructured {
	t.Helper()
	object := &unstructured.Unstructured{}
	if err := yaml.Unmarshal([]byte("{"+strings.ReplaceAll(fmt.Sprintf(format, args...), "\t", " ")+"}"), &object.Object); err != nil {
		t.Fatalf("fixture: %v", err)
	}
	return object
}

// The insides of a Deployment's status.
const (
	available = `replicas: 1, updatedReplicas: 1, readyReplicas: 1, availableReplicas: 1, conditions: [{type: Available, status: "True"}]`
	rolling   = `replicas: 1`
	timedOut  = `conditions: [{type: Progressing, status: "False", reason: ProgressDeadlineExceeded}]`
)

func deployment(t *testing.T, generation int, status string) *unstructured.Unstructured {
	t.Helper()
	return parse(t, `apiVersion: apps/v1, kind: Deployment, metadata: {namespace: shop, name: web, generation: %d},
		status: {observedGeneration: %[1]d, %s}`, generation, status)
}

func revision(name string) func(*kpt.ResourceGroup) {
	return func(group *kpt.ResourceGroup) { group.Spec.Descriptor = &kpt.Descriptor{Revision: name} }
}

func subgroups(names ...string) func(*kpt.ResourceGroup) {
	return func(group *kpt.ResourceGroup) {
		group.Spec.Subgroups = nil
		for _, name := range names {
			group.Spec.Subgroups = append(group.Spec.Subgroups, kpt.GroupRef{Namespace: "shop", Name: name})
		}
	}
}

func expectState(t *testing.T, h *enginetest.Harness, key types.NamespacedName, want groupstatus.State, says string) {
	t.Helper()
	if got := groupstatus.Read(h.Group(key)); got.State != want || !strings.Contains(got.Message, says) {
		t.Errorf("%s is %s (%s), want %s (%s)", key, got.State, got.Message, want, says)
	}
}

func expectMetric(t *testing.T, h *enginetest.Harness, name, want string) {
	t.Helper()
	if got := h.Metric(name); got != want {
		t.Errorf("%s is %q, want %q", name, got, want)
	}
}
