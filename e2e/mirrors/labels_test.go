package mirrors

import (
	"fmt"
	"maps"
	"net/http"
	"os"
	"testing"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"rollcall.dev/rollcall/e2e/framework"
	"rollcall.dev/rollcall/e2e/framework/proxy"
	"rollcall.dev/rollcall/pkg/apis/kpt/v1alpha1"
)

// labelled wants exactly these labels, beside the one that marks a mirrored group.
func labelled(pairs ...string) framework.GroupCheck {
	want := map[string]string{v1alpha1.LabelManagedBy: v1alpha1.ManagedByRollcall}
	for i := 0; i < len(pairs); i += 2 {
		want[pairs[i]] = pairs[i+1]
	}
	return func(group *v1alpha1.ResourceGroup) error {
		if !maps.Equal(group.Labels, want) {
			return fmt.Errorf("the labels are %v, want %v", group.Labels, want)
		}
		return nil
	}
}

func propagating(f *framework.Fixture, sources string) framework.ControllerSetup {
	serveSources(f)
	return framework.ControllerSetup{
		Unfiltered: true, Flags: []string{"--namespace=" + f.Namespace, "--mirror=" + sources, "--propagate-labels=team,owner"},
	}
}

func TestLabelsFollowTheSourceAndElseItsNamespace(t *testing.T) {
	f := framework.New(t)
	const group = "kustomization-shop"
	f.Kubectl("label", "namespace", f.Namespace, "team=platform", "private=yes")
	source, history := createKustomization(f, "shop", fluxApplied(revisionOne)), f.Record(group)
	setup := propagating(f, "flux")
	f.StartControllerWith(setup)
	first := f.AwaitGroup(group, framework.IsReady)
	history.Always(labelled("team", "platform"))

	f.Update(source, func() { source.SetLabels(map[string]string{"team": "payments", "shard": "b"}) })
	if now := f.AwaitGroup(group, labelled("team", "payments")); now.Generation != first.Generation {
		t.Errorf("a label took the group from generation %d to %d", first.Generation, now.Generation)
	}
	f.Kubectl("label", "-n", f.Namespace, "resourcegroup", group, "--overwrite", "team=other", "owner=me", "shard=a")
	f.AwaitGroup(group, labelled("team", "payments", "owner", "me", "shard", "a"))
	expectMirrorAtRest(f, func() { f.Update(source, func() { source.SetLabels(map[string]string{"team": "payments"}) }) })

	// A namespace that cannot be read is not one without labels.
	f.Update(source, func() { source.SetLabels(nil) })
	f.AwaitGroup(group, labelled("team", "platform", "owner", "me", "shard", "a"))
	f.Must(f.Controller.Stop())
	var allow func()
	setup.Prepare = func(p *proxy.Proxy) {
		allow = p.Fail(proxy.For("namespaces"), proxy.Answer{Code: http.StatusForbidden})
	}
	f.StartControllerWith(setup)
	playFlux(f, source, fluxApplied(revisionTwo))
	if err := labelled("team", "platform", "owner", "me", "shard", "a")(f.AwaitGroup(group, mirrorsRevision(revisionTwo))); err != nil {
		t.Error(err)
	}
	f.Kubectl("label", "namespace", f.Namespace, "team-")
	allow()
	f.AwaitGroup(group, labelled("owner", "me", "shard", "a"))
}

func TestLabelsOfAReleaseAreNotHelmsOwn(t *testing.T) {
	f := framework.New(t)
	f.Kubectl("label", "namespace", f.Namespace, "owner=ada")
	f.StartControllerWith(propagating(f, "helm"))
	chart := t.TempDir()
	f.Must(os.CopyFS(chart, shopChart))
	f.Must(helm(f, "install", "shop", chart, "--labels=team=payments"))
	f.AwaitGroup("release-shop", labelled("team", "payments", "owner", "ada"))

	byFlux := f.Custom(helmReleaseCRD(), "cart")
	byFlux.SetLabels(map[string]string{"team": "checkout"})
	f.Create(releaseSecret(f, "cart", 1, "deployed", settingsManifest), byFlux)
	f.UpdateStatus(byFlux, func() { setHistory(f, byFlux) })
	f.AwaitGroup("release-cart", labelled("team", "checkout", "owner", "ada"))
}

func setHistory(f *framework.Fixture, release *unstructured.Unstructured) {
	setFields(f, release, fmt.Sprintf("status: {storageNamespace: %[1]s, history: [{name: %s, namespace: %[1]s, version: 1}]}", f.Namespace, release.GetName()))
}

func TestLabelsOfWorkloadsCountWhereTheyAgree(t *testing.T) {
	f := framework.New(t)
	web, api := f.Deployment("web", "shop/web:1"), f.Deployment("api", "shop/api:1")
	web.Labels, api.Labels = map[string]string{"team": "payments", "owner": "ada"}, map[string]string{"team": "payments", "owner": "bo"}
	f.Create(web, api, &corev1.Service{
		ObjectMeta: metav1.ObjectMeta{Namespace: f.Namespace, Name: "edge", Labels: map[string]string{"team": "network"}},
		Spec:       corev1.ServiceSpec{ClusterIP: corev1.ClusterIPNone, Selector: web.Spec.Selector.MatchLabels},
	})
	f.Kubectl("label", "namespace", f.Namespace, "team=platform", "owner=cy")
	f.StartControllerWith(propagating(f, "workloads"))
	group := "workloads-in-" + f.Namespace
	f.AwaitGroup(group, mirrorsMembers("web", "api", "edge"), labelled("team", "payments", "owner", "cy"))

	f.Update(api, func() { api.Labels = map[string]string{"team": "checkout"} })
	f.AwaitGroup(group, labelled("team", "platform", "owner", "ada"))
}

func TestDescriptionOfAMirroredGroupOutlastsARevision(t *testing.T) {
	f := framework.New(t)
	startMirror(f, "flux")
	source := createKustomization(f, "shop", fluxApplied(revisionOne))
	group := f.AwaitGroup("kustomization-shop", framework.IsReady)
	f.Update(group, func() {
		group.Spec.Descriptor.Description, group.Spec.Descriptor.Links = "The shop", []v1alpha1.Link{{URL: "https://example.com/runbook"}}
	})
	playFlux(f, source, fluxApplied(revisionTwo))
	if now := f.AwaitGroup(group.Name, mirrorsRevision(revisionTwo)).Spec.Descriptor; now.Description != "The shop" || len(now.Links) != 1 {
		t.Errorf("the descriptor is %+v", now)
	}
}
