package peers

import (
	"errors"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"rollcall.dev/rollcall/e2e/framework"
	"rollcall.dev/rollcall/e2e/framework/objects"
	"rollcall.dev/rollcall/e2e/framework/proxy"
	"rollcall.dev/rollcall/pkg/apis/kpt/v1alpha1"
)

const (
	fleet        = "kustomization-fleet"
	ready, fails = 0, 1
)

var scenarios = map[string]func(site){
	"commits":     playCommits,
	"routine":     playRoutine,
	"tree":        playTree,
	"helmrelease": playHelmRelease,
	"source-bump": playSourceBump,
	"values-from": playValuesFrom,
}

func playCommits(s site) {
	s.bootstrap()
	s.gate(fleet, s.push(files{"fleet/web.yaml": deployment("web", "shop:1")}), ready)
	s.expectRunning("web", "shop:1")

	s.gate(fleet, s.push(files{"fleet/web.yaml": deployment("web", "shop:2"), "fleet/map.yaml": rejected}), fails, "Not_A_Name")
	s.gate(fleet, s.push(files{"fleet/web.yaml": deployment("web", "shop:2")}), ready)
	s.expectRunning("web", "shop:2")

	// Flux checks no health here, so to Flux this commit is fine.
	s.gate(fleet, s.push(files{"fleet/web.yaml": deployment("web", "shop:broken")}), fails, "ImagePullBackOff")
	s.gate(fleet, s.push(files{"fleet/web.yaml": deployment("web", "shop:3")}), ready)
	s.expectRunning("web", "shop:3")
}

func playRoutine(s site) {
	s.bootstrap()
	commit := s.push(helmRelease("1.0.0", "", ""))
	s.pullChart("1.0.0", shopChart("1.0.0", "shop:1"))
	s.gate(fleet, commit, ready)
	s.AwaitGroup(fleet, framework.IsReady, framework.SubgroupIs("release-shop", v1alpha1.Current))
	s.Settle()

	mark := s.Proxy.Mark()
	for _, request := range []string{"first", "second"} {
		s.reconcile("kustomize.toolkit.fluxcd.io/v1", "Kustomization", "fleet", request)
		s.reconcile("helm.toolkit.fluxcd.io/v2", "HelmRelease", "shop", request)
	}
	s.Settle()
	writes := s.Proxy.Since(mark).Where(func(r proxy.Request) bool {
		return r.IsWrite() && !r.IsHistory() && r.Namespace == s.Namespace && (r.Name == fleet || r.Name == "release-shop")
	})
	if len(writes) > 0 {
		s.T.Errorf("want no writes, got:\n%s", writes)
	}
}

// reconcile asks Flux for a pass, as its own command does, and waits for the pass to end.
func (s site) reconcile(apiVersion, kind, name, request string) {
	s.T.Helper()
	object := objects.Custom(sourceCRD(kind), s.Namespace, name)
	object.SetAPIVersion(apiVersion)
	s.Update(object, func() { framework.Annotated(object, "reconcile.fluxcd.io/requestedAt", request) })
	s.Eventually("Flux to reconcile "+name, func() error {
		s.Refresh(object)
		if handled, _, _ := unstructured.NestedString(object.Object, "status", "lastHandledReconcileAt"); handled != request {
			return errors.New("it has not")
		}
		return nil
	})
}

// playTree gates on the parent alone, while the commits change only what its child applies.
func playTree(s site) {
	s.bootstrap()
	commit := func(apps string) string {
		return s.push(files{"fleet/apps.yaml": s.kustomization("apps"), "apps/web.yaml": apps})
	}
	s.gate(fleet, commit(deployment("web", "shop:1")), ready)
	s.expectRunning("web", "shop:1")
	s.AwaitGroup(fleet, framework.SubgroupIs("kustomization-apps", v1alpha1.Current))

	s.gate(fleet, commit(deployment("web", "shop:2")), ready)
	s.expectRunning("web", "shop:2")
	s.gate(fleet, commit(deployment("web", "shop:3")+"---"+rejected), fails, "kustomization-apps", "Not_A_Name")
	s.gate(fleet, commit(deployment("web", "shop:3")), ready)
	s.expectRunning("web", "shop:3")
}

func playHelmRelease(s site) {
	s.bootstrap()
	first := s.push(helmRelease("1.0.0", "", ""))
	s.pullChart("1.0.0", shopChart("1.0.0", "shop:1"))
	s.gate(fleet, first, ready)
	s.expectRunning("web", "shop:1")

	s.gate(fleet, s.push(helmRelease("1.0.0", `image: ""`, "")), fails, "the chart needs an image")
	s.gate(fleet, s.push(helmRelease("1.0.0", `image: "shop:broken"`, "")), fails, "ImagePullBackOff")
	s.gate(fleet, s.push(helmRelease("1.0.0", `image: "shop:2"`, "")), ready)
	s.expectRunning("web", "shop:2")
}

// playSourceBump changes the HelmRelease's source, and never the HelmRelease.
func playSourceBump(s site) {
	s.bootstrap()
	bump := func(version, image string) (commit string) {
		commit = s.push(helmRelease(version, "", ""))
		s.pullChart(version, shopChart(version, image))
		return commit
	}
	s.gate(fleet, bump("1.0.0", "shop:1"), ready)
	s.gate(fleet, bump("1.1.0", "shop:broken"), fails, "ImagePullBackOff")
	s.gate(fleet, bump("1.2.0", "shop:2"), ready)
	s.expectRunning("web", "shop:2")
}

func playValuesFrom(s site) {
	s.bootstrap()
	first := s.push(helmRelease("1.0.0", "", ""))
	s.pullChart("1.0.0", shopChart("1.0.0", "shop:1"))
	s.gate(fleet, first, ready)

	s.gate(fleet, s.push(helmRelease("1.0.0", "", `image: "shop:broken"`)), fails, "ImagePullBackOff")
	s.gate(fleet, s.push(helmRelease("1.0.0", "", `image: "shop:2"`)), ready)
	s.expectRunning("web", "shop:2")
}
