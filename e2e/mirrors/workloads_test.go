package mirrors

import (
	"net/http"
	"strings"
	"testing"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"rollcall.dev/rollcall/e2e/framework"
	"rollcall.dev/rollcall/e2e/framework/proxy"
	"rollcall.dev/rollcall/internal/groupstatus"
	"rollcall.dev/rollcall/pkg/apis/kpt/v1alpha1"
)

func TestAppsDeployedWithPlainKubectlGetGroups(t *testing.T) {
	f := framework.New(t)
	f.Simulate()
	api, web := f.Deployment("api", "api:crash"), f.Deployment("web", "web:1")
	api.Labels = map[string]string{"app.kubernetes.io/instance": "cart"}
	f.Create(api, web, &corev1.Service{
		ObjectMeta: metav1.ObjectMeta{Namespace: f.Namespace, Name: "api-service"},
		Spec:       corev1.ServiceSpec{ClusterIP: corev1.ClusterIPNone, Selector: api.Spec.Selector.MatchLabels},
	})
	startMirror(f, "workloads,flux")

	rest := "workloads-in-" + f.Namespace
	f.AwaitGroup("workloads-cart", mirrorsMembers("api", "api-service"), framework.ConditionSays(v1alpha1.ConditionReady, "CrashLoopBackOff"))
	f.AwaitGroup(rest, mirrorsMembers("web"), framework.IsReady)

	// However another group spells a workload, it takes it over, and gives it back.
	own := f.Group("own")
	own.Spec.Resources = []v1alpha1.ObjectRef{{Kind: "deploy", Name: "web"}}
	f.Create(own)
	awaitNoGroup(f, rest)
	f.Delete(own)
	f.AwaitGroup(rest, mirrorsMembers("web"), framework.IsReady)

	f.Delete(api)
	awaitNoGroup(f, "workloads-cart")
}

func TestAToolsWorkloadIsUnlistedOnlyOnceTheToolHasLeftItOut(t *testing.T) {
	f := framework.New(t)
	startMirror(f, "workloads,flux")
	rest := "workloads-in-" + f.Namespace
	shop := createKustomization(f, "shop", fluxAttempts(revisionOne))
	f.AwaitGroup("kustomization-shop", mirrorsRevision(revisionOne))

	web := f.Deployment("web", "web:1")
	web.Labels = map[string]string{"kustomize.toolkit.fluxcd.io/name": "shop", "kustomize.toolkit.fluxcd.io/namespace": f.Namespace}
	f.Create(web, f.Deployment("plain", "plain:1"))
	f.AwaitGroup(rest, mirrorsMembers("plain"))

	playFlux(f, shop, fluxApplied(revisionOne, web))
	f.AwaitGroup("kustomization-shop", mirrorsMembers("web"))
	f.AwaitGroup(rest, mirrorsMembers("plain"))

	// Without pruning, the Deployment stays behind with Flux's labels.
	playFlux(f, shop, fluxApplied(revisionTwo))
	f.AwaitGroup(rest, mirrorsMembers("plain", "web"))
}

func TestAnAppIsNotReadyWhileAKindOfWorkloadCannotBeRead(t *testing.T) {
	f := framework.New(t)
	f.Simulate()
	f.Create(f.Deployment("web", "web:1"))
	var heal func()
	f.StartControllerWith(framework.ControllerSetup{
		Unfiltered: true, Flags: []string{"--namespace=" + f.Namespace, "--mirror=workloads"},
		Prepare: func(p *proxy.Proxy) {
			heal = p.Fail(proxy.For("statefulsets"), proxy.Answer{Code: http.StatusForbidden})
		},
	})
	rest := "workloads-in-" + f.Namespace
	group := f.AwaitGroup(rest, framework.MemberIs("web", v1alpha1.Current), sourceIs(v1alpha1.Unknown, "Forbidden"), framework.IsNotReady(v1alpha1.Unknown))
	if message := groupstatus.SourceOf(group).Message; !strings.Contains(message, "statefulsets") {
		t.Errorf("want the missing permission, got %q", message)
	}
	heal()
	f.AwaitGroup(rest, framework.IsReady)
}

func tenantCannotHideAWorkload(f *framework.Fixture) {
	web := f.Deployment("web", "web:1")
	tenants := f.Group("tenants", web)
	tenants.Namespace = f.NewNamespace()
	f.Create(web, tenants)
	f.StartControllerWith(framework.ControllerSetup{Unfiltered: true, Flags: []string{"--mirror=workloads", "--trusted-namespaces=flux-system"}})
	f.AwaitGroup("workloads-in-"+f.Namespace, mirrorsMembers("web"))
}
