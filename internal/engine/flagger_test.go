package engine_test

import (
	"strings"
	"testing"
	"time"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"rollcall.dev/rollcall/internal/engine/enginetest"
	"rollcall.dev/rollcall/internal/groupstatus"
	kpt "rollcall.dev/rollcall/pkg/apis/kpt/v1alpha1"
)

const (
	ofDeployment = `apiVersion: apps/v1, kind: Deployment`
	notPromoted  = `InProgress NotPromoted: \w+ web has changed, and Flagger has not promoted that yet`
	plainCurrent = `Current ?:? ?`

	// In a template, @ is where Flagger adds its suffix to the primary's copy.
	webTemplate = `selector: {matchLabels: {app: web@}}, template: {metadata: {labels: {app: web@, tier: front}, annotations: {NOTES}}, spec: {
		volumes: [{name: tls, secret: {secretName: tls@}}, {name: all, projected: {sources: [{configMap: {name: more@}}]}}],
		topologySpreadConstraints: [{labelSelector: {matchExpressions: [{key: app, values: [web@]}]}}],
		containers: [{name: web, image: "web:1", envFrom: [{configMapRef: {name: settings@}}],
			env: [{name: DB, value: db}, {name: KEY, valueFrom: {secretKeyRef: {name: db-primary@, key: url}}}]}]}}`
)

// canaryOf tracks the ConfigMap settings, with the checksum that Flagger gives {"mode":"a"}.
func canaryOf(t *testing.T, target, phase string) *unstructured.Unstructured {
	promoted := map[string]string{"Succeeded": "True", "Failed": "False", "Progressing": "Unknown"}[phase]
	return parse(t, `apiVersion: flagger.app/v1beta1, kind: Canary, metadata: {namespace: shop, name: web}, spec: {targetRef: {%s, name: web}},
		status: {phase: %s, trackedConfigs: {configmap/settings: "77665b3ffc0e7da8", secret/tls: "00"},
		conditions: [{type: Promoted, status: %q, reason: %[2]s, message: analysis}]}`, target, phase, promoted)
}

// canaryTarget is the workload web at zero replicas, with some texts replaced.
func canaryTarget(t *testing.T, kind string, replace ...string) *unstructured.Unstructured {
	return parse(t, `%s, metadata: {namespace: shop, name: web}, spec: {replicas: 0, %s}, status: {conditions: [{type: Available, status: "True"}]}`,
		kind, strings.NewReplacer(append(replace, "@", "", "NOTES", "")...).Replace(webTemplate))
}

func canaryPrimary(t *testing.T, kind string, replace ...string) *unstructured.Unstructured {
	primary := canaryTarget(t, kind, append(replace, "@", "-primary", "NOTES", "flagger-id: 4f2a")...)
	primary.SetName("web-primary")
	return primary
}

func settings(t *testing.T, mode string) *unstructured.Unstructured {
	return parse(t, `apiVersion: v1, kind: ConfigMap, metadata: {namespace: shop, name: settings}, data: {mode: %s}`, mode)
}

func startCanary(h *enginetest.Harness, canary *unstructured.Unstructured, others ...*unstructured.Unstructured) {
	h.Cluster.Serve(canary.GroupVersionKind(), true)
	h.Put(append(others, canary)...)
	h.List(shop, canary)
	h.Start()
}

func TestACanaryHoldsTheRevisionUntilItIsPromoted(t *testing.T) {
	enginetest.Run(t, noon, func(t *testing.T, h *enginetest.Harness) {
		canary, target := canaryOf(t, ofDeployment, "Succeeded"), canaryTarget(t, ofDeployment)
		startCanary(h, canary, target, canaryPrimary(t, ofDeployment), settings(t, "a"))
		h.List(shop, canary, target)
		h.Advance(time.Minute)
		expectState(t, h, shop, groupstatus.Ready, "")
		before := len(h.Writes(shop))

		h.Cluster.Put(canaryTarget(t, ofDeployment, "web:1", "web:2"))
		h.Edit(shop, revision("2"))
		expectEntry(t, h, notPromoted)
		h.Advance(time.Hour)
		h.Start()
		expectEntry(t, h, notPromoted)
		h.Put(canaryOf(t, ofDeployment, "Progressing"))
		h.Advance(time.Minute)
		h.Put(canaryPrimary(t, ofDeployment, "web:1", "web:2"))
		expectEntry(t, h, "InProgress Progressing.*")
		for _, write := range h.Writes(shop)[before:] {
			if status, _ := entryOf(write); status != kpt.InProgress {
				t.Errorf("before its promotion, the Canary was %s", status)
			}
		}

		h.Put(canary)
		h.Advance(2 * time.Second)
		expectState(t, h, shop, groupstatus.Ready, "")
	})
}

func TestWhatFlaggerHasYetToPromote(t *testing.T) {
	const (
		ofDaemonSet = `apiVersion: apps/v1, kind: DaemonSet`
		ofService   = `apiVersion: v1, kind: Service`
		ofKnative   = `apiVersion: serving.knative.dev/v1, kind: Service`
		restarted   = `kubectl.kubernetes.io/restartedAt: "2030-01-01T11:00:00Z"`
	)
	type objects = []*unstructured.Unstructured
	changed := func(replace ...string) objects {
		return objects{canaryTarget(t, ofDeployment, replace...), canaryPrimary(t, ofDeployment)}
	}
	service := func(name, ip, version string) *unstructured.Unstructured {
		return parse(t, `%s, metadata: {namespace: shop, name: %s}, spec: {clusterIP: %s, selector: {version: %s}, ports: [{port: 80}]}`, ofService, name, ip, version)
	}
	knative := func(observed int, latest string) objects {
		return objects{parse(t, `%s, metadata: {namespace: shop, name: web, generation: 2, annotations: {flagger.app/primary-revision: web-1}},
			status: {observedGeneration: %d, latestCreatedRevisionName: %s}`, ofKnative, observed, latest)}
	}
	for name, tc := range map[string]struct {
		target  string
		objects objects
		want    string
	}{
		"nothing":                    {ofDeployment, append(changed(), settings(t, "a")), plainCurrent},
		"a value that ends likewise": {ofDeployment, changed("value: db", "value: db-primary"), notPromoted},
		"a key that ends likewise":   {ofDeployment, changed("key: url", "key: url-primary"), notPromoted},
		"another Secret":             {ofDeployment, changed("tls@", "tls2"), notPromoted},
		"a label":                    {ofDeployment, changed("front", "back"), notPromoted},
		"an annotation":              {ofDeployment, changed("NOTES", "checksum/config: ab"), notPromoted},
		"not Flux's annotation":      {ofDeployment, changed("NOTES", "kustomize.toolkit.fluxcd.io/checksum: ab"), plainCurrent},
		"a restart":                  {ofDeployment, changed("NOTES", restarted), notPromoted},
		"not the primary's restart":  {ofDeployment, objects{canaryTarget(t, ofDeployment), canaryPrimary(t, ofDeployment, "NOTES", restarted)}, plainCurrent},
		"a ConfigMap":                {ofDeployment, append(changed(), settings(t, "b")), "InProgress NotPromoted: ConfigMap settings has changed.*"},
		"no primary":                 {ofDeployment, changed()[:1], "InProgress NotPromoted: Deployment web-primary does not exist"},
		"no target":                  {ofDeployment, changed()[1:], "InProgress NotPromoted: Deployment web does not exist"},
		"not a DaemonSet at zero": {ofDaemonSet, objects{
			canaryTarget(t, ofDaemonSet, "volumes:", `nodeSelector: {flagger.app/scale-to-zero: "true"}, volumes:`), canaryPrimary(t, ofDaemonSet),
		}, plainCurrent},
		"a DaemonSet's image":        {ofDaemonSet, objects{canaryTarget(t, ofDaemonSet, "web:1", "web:2"), canaryPrimary(t, ofDaemonSet)}, notPromoted},
		"not a Service's address":    {ofService, objects{service("web", "10.0.0.1", "v1"), service("web-primary", "10.0.0.2", "v1")}, plainCurrent},
		"a Service's selector":       {ofService, objects{service("web", "10.0.0.1", "v2"), service("web-primary", "10.0.0.2", "v1")}, notPromoted},
		"not Knative's old revision": {ofKnative, knative(2, "web-1"), plainCurrent},
		"Knative's new revision":     {ofKnative, knative(2, "web-2"), notPromoted},
		"Knative's new spec":         {ofKnative, knative(1, "web-1"), notPromoted},
	} {
		t.Run(name, func(t *testing.T) {
			enginetest.Run(t, noon, func(t *testing.T, h *enginetest.Harness) {
				if tc.target == ofKnative {
					h.Cluster.Serve(schema.FromAPIVersionAndKind("serving.knative.dev/v1", "Service"), true)
				}
				startCanary(h, canaryOf(t, tc.target, "Succeeded"), tc.objects...)
				expectEntry(t, h, tc.want)
			})
		})
	}
}

func TestACanarysFailureIsOfTheSpecThatFailed(t *testing.T) {
	enginetest.Run(t, noon, func(t *testing.T, h *enginetest.Harness) {
		startCanary(h, canaryOf(t, ofDeployment, "Failed"), canaryTarget(t, ofDeployment, "web:1", "web:bad"), canaryPrimary(t, ofDeployment))
		expectEntry(t, h, "Failed .*analysis")

		h.Cluster.Put(canaryTarget(t, ofDeployment, "web:1", "web:worse"))
		h.Edit(shop, revision("2"))
		expectEntry(t, h, notPromoted)
		h.Put(canaryOf(t, ofDeployment, "Progressing"))
		h.Advance(time.Minute)
		h.Put(canaryOf(t, ofDeployment, "Failed"))
		expectEntry(t, h, "Failed .*analysis")

		// Flagger starts no analysis for a return to what is promoted.
		h.Put(canaryTarget(t, ofDeployment))
		expectEntry(t, h, "Failed .*analysis")
	})
}

func TestACanaryIsNotTrustedWhileItsTargetsWatchLags(t *testing.T) {
	enginetest.Run(t, noon, func(t *testing.T, h *enginetest.Harness) {
		startCanary(h, canaryOf(t, ofDeployment, "Succeeded"), canaryTarget(t, ofDeployment), canaryPrimary(t, ofDeployment))
		expectEntry(t, h, plainCurrent)
		before := len(h.Writes(shop))

		h.Cluster.Hold("deployments")
		h.Cluster.Put(canaryTarget(t, ofDeployment, "web:1", "web:2"))
		h.Edit(shop, revision("2"))
		h.Advance(time.Minute)
		if got := lettersOf(h.Writes(shop)[before:]); got != "I" {
			t.Errorf("the Canary went through %q, want only InProgress", got)
		}
	})
}

func TestAConfigMapAloneCanMendAFailedCanary(t *testing.T) {
	enginetest.Run(t, noon, func(t *testing.T, h *enginetest.Harness) {
		startCanary(h, canaryOf(t, ofDeployment, "Failed"), canaryTarget(t, ofDeployment), canaryPrimary(t, ofDeployment), settings(t, "a"))
		expectEntry(t, h, "Failed .*analysis")

		h.Cluster.Put(settings(t, "b"))
		h.Edit(shop, revision("2"))
		expectEntry(t, h, "InProgress NotPromoted: ConfigMap settings has changed.*")
	})
}
