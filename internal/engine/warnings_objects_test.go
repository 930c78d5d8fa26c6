package engine_test

import (
	"regexp"
	"testing"
	"time"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/types"

	"rollcall.dev/rollcall/internal/engine/enginetest"
	"rollcall.dev/rollcall/internal/groupstatus"
	kpt "rollcall.dev/rollcall/pkg/apis/kpt/v1alpha1"
)

// runWithNetworking is enginetest.Run with the kinds that warnings need.
func runWithNetworking(t *testing.T, test func(*testing.T, *enginetest.Harness)) {
	t.Helper()
	enginetest.Run(t, noon, func(t *testing.T, h *enginetest.Harness) {
		h.Cluster.Serve(schema.FromAPIVersionAndKind("networking.k8s.io/v1", "Ingress"), true)
		h.Cluster.Serve(schema.FromAPIVersionAndKind("networking.k8s.io/v1", "IngressClass"), false)
		h.Cluster.Serve(schema.FromAPIVersionAndKind("discovery.k8s.io/v1", "EndpointSlice"), true)
		h.Cluster.Serve(schema.FromAPIVersionAndKind("gateway.networking.k8s.io/v1", "HTTPRoute"), true)
		h.Cluster.Serve(schema.FromAPIVersionAndKind("admissionregistration.k8s.io/v1", "ValidatingWebhookConfiguration"), false)
		h.Cluster.Serve(schema.FromAPIVersionAndKind("admissionregistration.k8s.io/v1", "MutatingWebhookConfiguration"), false)
		test(t, h)
	})
}

func minutesPastNoon(minutes int) string {
	return noon.Add(time.Duration(minutes) * time.Minute).Format(time.RFC3339)
}

// inShop makes an object that was created an hour before noon.
func inShop(t *testing.T, apiVersion, kind, name, rest string) *unstructured.Unstructured {
	t.Helper()
	return parse(t, `apiVersion: %s, kind: %s, metadata: {namespace: shop, name: %s, creationTimestamp: %q}, %s`, apiVersion, kind, name, minutesPastNoon(-60), rest)
}

func webService(t *testing.T, spec string) *unstructured.Unstructured {
	return inShop(t, "v1", "Service", "web", "spec: {"+spec+"}")
}

func webPod(t *testing.T, rest string) *unstructured.Unstructured {
	pod := inShop(t, "v1", "Pod", "web-0", rest)
	pod.SetLabels(map[string]string{"app": "web", "tier": "front"})
	return pod
}

// webWorkload makes pods with the label app=web and the port http.
func webWorkload(t *testing.T, kind, spec, status string) *unstructured.Unstructured {
	return inShop(t, "apps/v1", kind, "web", `spec: {template: {metadata: {labels: {app: web}}, spec: {containers: [{ports: [{name: http}]}]}}, `+spec+`}, status: {`+status+`}`)
}

func webIngress(t *testing.T, spec string) *unstructured.Unstructured {
	return inShop(t, "networking.k8s.io/v1", "Ingress", "web", "spec: {"+spec+"}")
}

func acceptedRoute(t *testing.T, rule string) *unstructured.Unstructured {
	return inShop(t, "gateway.networking.k8s.io/v1", "HTTPRoute", "web", `spec: {parentRefs: [{name: edge}], rules: [{`+rule+`}]},
		status: {parents: [{parentRef: {name: edge}, conditions: [{type: Accepted, status: "True"}]}]}`)
}

func webhookOnWeb(t *testing.T, kind, policy string) *unstructured.Unstructured {
	return parse(t, `apiVersion: admissionregistration.k8s.io/v1, kind: %sWebhookConfiguration, metadata: {name: policy},
		webhooks: [{failurePolicy: %s, clientConfig: {service: {namespace: shop, name: web}}}, {clientConfig: {url: "https://example.com"}}]`, kind, policy)
}

func webEndpoints(t *testing.T, endpoints string) *unstructured.Unstructured {
	slice := inShop(t, "discovery.k8s.io/v1", "EndpointSlice", "web-abc", "endpoints: ["+endpoints+"]")
	slice.SetLabels(map[string]string{"kubernetes.io/service-name": "web"})
	return slice
}

func warningsIn(group *kpt.ResourceGroup) string {
	if c := kpt.FindCondition(group.Status.Conditions, kpt.ConditionWarnings); c != nil {
		return c.Reason + ": " + c.Message
	}
	return ""
}

// expectWarnings wants the whole of "Reason: message" to match, and a Ready group.
func expectWarnings(t *testing.T, h *enginetest.Harness, key types.NamespacedName, want string) {
	t.Helper()
	h.Advance(2 * time.Second)
	expectState(t, h, key, groupstatus.Ready, "")
	if got := warningsIn(h.Group(key)); !regexp.MustCompile("^" + want + "$").MatchString(got) {
		t.Errorf("the warnings of %s are %q, want %q", key, got, want)
	}
}

// expectWarningWithEachReady looks at the writes from the group's present generation.
func expectWarningWithEachReady(t *testing.T, h *enginetest.Harness, key types.NamespacedName) {
	t.Helper()
	for _, write := range h.Writes(key) {
		if group := write.Group; group.Generation == h.Group(key).Generation && groupstatus.Read(group).State == groupstatus.Ready && warningsIn(group) == "" {
			t.Errorf("%s was Ready without its warning at %s", key, write.At)
		}
	}
}

func expectNeverWarned(t *testing.T, h *enginetest.Harness, key types.NamespacedName) {
	t.Helper()
	expectWarnings(t, h, key, "")
	for _, write := range h.Writes(key) {
		if got := warningsIn(write.Group); got != "" {
			t.Errorf("a warning at %s: %s", write.At, got)
		}
	}
}
