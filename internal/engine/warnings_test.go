package engine_test

import (
	"errors"
	"fmt"
	"net/http"
	"slices"
	"strings"
	"testing"
	"time"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"rollcall.dev/rollcall/internal/engine/enginetest"
	"rollcall.dev/rollcall/internal/groupstatus"
	"rollcall.dev/rollcall/internal/kube/kubetest"
	"rollcall.dev/rollcall/internal/metrics"
	kpt "rollcall.dev/rollcall/pkg/apis/kpt/v1alpha1"
)

const misspelt = "NoMatchingPods: Service shop/web: selector app=wbe matches no pod"

func expectConditionTypes(t *testing.T, h *enginetest.Harness, want ...string) {
	t.Helper()
	var got []string
	for _, c := range h.Group(shop).Status.Conditions {
		got = append(got, c.Type)
	}
	if !slices.Equal(got, want) {
		t.Errorf("the conditions are %v, want %v", got, want)
	}
}

func TestWarningsFollowsReadyOnlyWhileThereAreAny(t *testing.T) {
	runWithNetworking(t, func(t *testing.T, h *enginetest.Harness) {
		broken := webService(t, `selector: {app: wbe}`)
		h.Put(broken, webPod(t, ""))
		h.Edit(shop, func(g *kpt.ResourceGroup) {
			g.Status.Conditions = []kpt.Condition{{Type: "Audited", Status: kpt.ConditionTrue}}
		})
		h.List(shop, broken, broken)
		h.Start()
		expectWarnings(t, h, shop, misspelt)
		expectConditionTypes(t, h, "Reconciling", "Stalled", "Ready", "Warnings", "Audited")
		expectMetric(t, h, "rollcall_group_warnings", "shop/shop=1")

		h.Put(webService(t, `selector: {app: web}`))
		expectWarnings(t, h, shop, "")
		expectConditionTypes(t, h, "Reconciling", "Stalled", "Ready", "Audited")
		expectMetric(t, h, "rollcall_group_warnings", "shop/shop=0")

		h.Cluster.Delete(webPod(t, ""))
		expectWarnings(t, h, shop, "NoMatchingPods: .*app=web matches no pod")
	})
}

func TestWarningsPassThroughSubgroupsButNotRoundACycle(t *testing.T) {
	runWithNetworking(t, func(t *testing.T, h *enginetest.Harness) {
		top, middle, broken := keyOf("top"), keyOf("middle"), webService(t, `selector: {app: wbe}`)
		h.Put(broken)
		h.Start()
		h.Edit(top, subgroups("middle"))
		h.Edit(middle, subgroups("shop"))
		h.List(shop, broken)
		expectWarnings(t, h, top, "SubgroupHasWarnings: ResourceGroup shop/middle: the subgroup has warnings; its own status says which")
		expectWarningWithEachReady(t, h, top)
		expectMetric(t, h, "rollcall_group_warnings", "shop/middle=1 shop/shop=1 shop/top=1")

		h.Edit(shop, subgroups("top"))
		h.Put(webService(t, ""))
		h.Advance(5 * time.Second)
		expectMetric(t, h, "rollcall_group_warnings", "shop/middle=0 shop/shop=0 shop/top=0")
	})
}

func TestAParentWaitsForAWarningThatItsSubgroupHasYetToStore(t *testing.T) {
	runWithNetworking(t, func(t *testing.T, h *enginetest.Harness) {
		top := keyOf("top")
		h.Put(webService(t, ""))
		h.Start()
		h.List(shop, webService(t, ""))
		h.RefuseWrites(shop, errors.New("not now"))
		h.Put(webService(t, `selector: {app: wbe}`))
		h.Edit(top, subgroups("shop"))
		h.Advance(10 * time.Second)
		h.RefuseWrites(shop, nil)
		h.Advance(time.Minute)
		expectWarnings(t, h, top, "SubgroupHasWarnings: .*")
		expectWarningWithEachReady(t, h, top)
	})
}

func TestWarningsAreCountedWhereEntriesAreOmitted(t *testing.T) {
	runWithNetworking(t, func(t *testing.T, h *enginetest.Harness) {
		members := make([]*unstructured.Unstructured, 1800)
		for i := range members {
			members[i] = webIngress(t, `ingressClassName: none`)
			members[i].SetName(fmt.Sprint(strings.Repeat("x", 200), i))
			h.Cluster.Put(members[i])
		}
		h.Start()
		h.List(shop, members...)
		expectWarnings(t, h, shop, `IngressClassNotFound: (Ingress shop/x+\d: IngressClass none does not exist(; )?){3} \(\+1797 more\)`)
		expectState(t, h, shop, groupstatus.Ready, "entries omitted")
		expectMetric(t, h, "rollcall_group_warnings", "shop/shop=1800")
	})
}

func TestReadyWaitsForTheWatchOfWhatAMemberNames(t *testing.T) {
	for name, lag := range map[string]time.Duration{"it catches up": 2 * time.Second, "it is listed again": time.Minute} {
		t.Run(name, func(t *testing.T) {
			runWithNetworking(t, func(t *testing.T, h *enginetest.Harness) {
				ingress, secret := webIngress(t, `tls: [{secretName: cert}]`), inShop(t, "v1", "Secret", "cert", "")
				h.Put(ingress, secret)
				h.Start()
				h.List(shop, ingress)
				expectWarnings(t, h, shop, "")

				release := h.Cluster.Hold("secrets")
				h.Cluster.Delete(secret)
				h.Edit(shop, revision("r2"))
				h.Advance(lag)
				release()
				expectWarnings(t, h, shop, "TLSSecretNotFound: .*")
				expectWarningWithEachReady(t, h, shop)
			})
		})
	}
}

func TestAHealthyRolloutRaisesNoWarningInAnyOrder(t *testing.T) {
	webhook, ingress := webhookOnWeb(t, "Validating", "Fail"), webIngress(t, `tls: [{secretName: cert}], defaultBackend: {service: {name: web, port: {number: 80}}}`)
	service, secret := webService(t, `selector: {app: web}, ports: [{port: 80, targetPort: http}]`), inShop(t, "v1", "Secret", "cert", "")
	workload := webWorkload(t, "Deployment", "replicas: 1", "")
	members := just(webhook, ingress, service, secret, workload)
	for first := range 2 * len(members) {
		order := slices.Concat(members[first/2:], members[:first/2])
		if first%2 == 1 {
			slices.Reverse(order)
		}
		runWithNetworking(t, func(t *testing.T, h *enginetest.Harness) {
			h.Start()
			h.List(shop, members...)
			for _, object := range append(order, webPod(t, `spec: {containers: [{ports: [{name: http}]}]}`), webEndpoints(t, `{conditions: {ready: false}}`),
				webEndpoints(t, `{conditions: {ready: true}}`), webWorkload(t, "Deployment", "replicas: 1", available)) {
				h.Put(object)
				h.Advance(20 * time.Second)
			}
			expectNeverWarned(t, h, shop)
		})
	}
}

func TestARolloutHoldsBackOnlyWhatItMayMendAndNotForEver(t *testing.T) {
	runWithNetworking(t, func(t *testing.T, h *enginetest.Harness) {
		members := just(webService(t, `selector: {app: wbe}`), webhookOnWeb(t, "Validating", "Fail"), webWorkload(t, "Deployment", "replicas: 1", rolling))
		h.Put(members...)
		h.Start()
		h.List(shop, members...)
		h.Advance(9 * time.Minute)
		if got := warningsIn(h.Group(shop)); got != misspelt {
			t.Errorf("got %q, want %q", got, misspelt)
		}
		h.Advance(2 * time.Minute)
		expectMetric(t, h, "rollcall_group_warnings", "shop/shop=2")

		h.Edit(shop, revision("r2"))
		h.Advance(2 * time.Second)
		expectMetric(t, h, "rollcall_group_warnings", "shop/shop=2")
	})
}

func TestAWebhookThatLosesItsPodsWarnsAtOnce(t *testing.T) {
	runWithNetworking(t, func(t *testing.T, h *enginetest.Harness) {
		members := just(webhookOnWeb(t, "Validating", "Fail"), webWorkload(t, "Deployment", "replicas: 1", available))
		h.Put(append(members, webService(t, ""), webEndpoints(t, `{}`))...)
		h.Start()
		h.List(shop, members...)
		expectWarnings(t, h, shop, "")
		h.Put(webWorkload(t, "Deployment", "replicas: 1", rolling), webEndpoints(t, ""))
		h.Advance(2 * time.Second)
		expectMetric(t, h, "rollcall_group_warnings", "shop/shop=1")
	})
}

func TestHealthyTracesRaiseNoWarningOnTheirService(t *testing.T) {
	forEachTrace(t, []string{"healthy-rollout", "healthy-sts", "healthy-ds"}, func(t *testing.T, trace enginetest.Trace, _ outcome) {
		enginetest.Run(t, trace[0].At, func(t *testing.T, h *enginetest.Harness) {
			first := slices.IndexFunc(trace, func(e enginetest.TraceEvent) bool {
				return e.Object.GetKind() != "Event" && e.Object.GetKind() != "Node"
			})
			workload, service := trace[first].Object, webService(t, "")
			selector, _, _ := unstructured.NestedMap(workload.Object, "spec", "selector", "matchLabels")
			if service.Object["spec"] = map[string]any{"selector": selector}; len(selector) == 0 {
				t.Fatalf("the trace starts with a %s without a selector", workload.GetKind())
			}
			service.SetNamespace(workload.GetNamespace())
			h.Start()
			h.Replay(trace[:first+1])
			h.Put(service)
			h.List(shop, service, workload)
			h.List(keyOf("alone"), service)
			h.Replay(trace[first+1:])
			expectNeverWarned(t, h, shop)
			expectNeverWarned(t, h, keyOf("alone"))
		})
	})
}

func TestATenantLearnsNothingOfOtherNamespacesFromWarnings(t *testing.T) {
	runWithNetworking(t, func(t *testing.T, h *enginetest.Harness) {
		h.Config.Policy.Trusted = []string{"platform"}
		route, vault := acceptedRoute(t, `backendRefs: [{namespace: bank, name: web, port: 80}]`), webService(t, `ports: [{port: 1}]`)
		vault.SetNamespace("bank")
		h.Put(route)
		h.Start()
		h.List(shop, route)
		h.Advance(2 * time.Second)
		h.Put(vault)
		expectNeverWarned(t, h, shop)
		if watches := h.Cluster.Watches("services"); watches != 0 {
			t.Errorf("%d watches of Services", watches)
		}

		platform := shop
		platform.Namespace = "platform"
		h.List(platform, route)
		expectWarnings(t, h, platform, "BackendPortNotFound: .*Service bank/web has no port 80")
		expectNeverWarned(t, h, shop)
	})
}

func TestWhatMayNotBeReadGivesNoWarning(t *testing.T) {
	for resource, objects := range map[string][]*unstructured.Unstructured{
		"pods":           just(webService(t, `selector: {app: wbe}`)),
		"statefulsets":   just(webService(t, `selector: {app: wbe}`)),
		"services":       just(webIngress(t, `defaultBackend: {service: {name: web}}`)),
		"secrets":        just(webIngress(t, `tls: [{secretName: cert}]`)),
		"ingressclasses": just(webIngress(t, `ingressClassName: nginx`)),
		"endpointslices": just(webhookOnWeb(t, "Validating", "Fail"), webService(t, "")),
	} {
		t.Run(resource, func(t *testing.T) {
			runWithNetworking(t, func(t *testing.T, h *enginetest.Harness) {
				h.Cluster.Forbid(resource)
				h.Put(objects...)
				h.Start()
				h.List(shop, objects[0])
				expectNeverWarned(t, h, shop)
			})
		})
	}
}

// stall keeps each request for a resource unanswered until release is called. It must come before Start.
func stall(t *testing.T, h *enginetest.Harness, resource string) (release func()) {
	released := make(chan struct{})
	h.Config.Client = kubetest.Server(func(request *http.Request) (*http.Response, error) {
		if strings.HasSuffix(request.URL.Path, "/"+resource) {
			select {
			case <-released:
			case <-request.Context().Done():
				return nil, request.Context().Err()
			}
		}
		return h.Cluster.Server(request)
	}).Client(t)
	return func() { close(released) }
}

func TestASlowListForAWarningHoldsBackOnlyReady(t *testing.T) {
	runWithNetworking(t, func(t *testing.T, h *enginetest.Harness) {
		release, top := stall(t, h, "secrets"), keyOf("top")
		ingress, service := webIngress(t, `ingressClassName: none`), webService(t, "")
		h.Put(ingress, service)
		h.Start()
		h.List(shop, ingress, service)
		expectWarnings(t, h, shop, "IngressClassNotFound: .*")

		h.Put(webIngress(t, `tls: [{secretName: cert}]`))
		h.Edit(top, subgroups("shop"))
		h.Cluster.Delete(service)
		h.Advance(2 * time.Second)
		expectState(t, h, shop, groupstatus.NotReady, "NotFound")
		expectMetric(t, h, "rollcall_group_warnings", "shop/shop=1 shop/top=1")

		h.Put(service)
		h.Advance(5 * time.Second)
		expectState(t, h, shop, groupstatus.NotReady, "NotFound")
		release()
		expectWarnings(t, h, shop, "TLSSecretNotFound: .*")
		expectWarningWithEachReady(t, h, shop)
		expectWarningWithEachReady(t, h, top)
	})
}

func TestChurnOfEndpointsAndPodsDoesNotEvenRecomputeAStatus(t *testing.T) {
	runWithNetworking(t, func(t *testing.T, h *enginetest.Harness) {
		service, webhook := webService(t, `selector: {app: web}`), webhookOnWeb(t, "Validating", "Fail")
		h.Put(service, webhook, webPod(t, ""), webEndpoints(t, `{}`))
		h.Start()
		h.List(shop, service)
		if h.Advance(2 * time.Second); h.Cluster.Watches("endpointslices") != 0 {
			t.Error("a Service alone has its endpoints watched")
		}
		h.List(shop, service, webhook)
		expectWarnings(t, h, shop, "")
		before := computations(h)
		for i := range 100 {
			h.Put(webEndpoints(t, fmt.Sprintf(`{addresses: [10.0.0.%d]}, {conditions: {ready: %t}}`, i, i%2 == 0)), webPod(t, []string{unready, crashing}[i%2]))
		}
		if more := computations(h) - before; more != 0 {
			t.Errorf("the status was computed %d times", more)
		}
		if h.Put(webEndpoints(t, "")); computations(h) == before {
			t.Error("the loss of the last endpoint went unseen")
		}
	})
}

func computations(h *enginetest.Harness) (count uint64) {
	for _, metric := range metrics.Catalog() {
		for series := range h.Config.Metrics.Snapshot().Series(metric) {
			if metric.Name == "rg_reconcile_duration_seconds" {
				count += series.Distribution.Count
			}
		}
	}
	return count
}

func TestAWarningLastsThroughASyncersApplyUntilItsMemberIsPruned(t *testing.T) {
	runWithNetworking(t, func(t *testing.T, h *enginetest.Harness) {
		broken := webService(t, `selector: {app: wbe}`)
		actuate := func(strategy kpt.Strategy, actuation kpt.Actuation) {
			h.Edit(shop, func(g *kpt.ResourceGroup) {
				g.Status.ResourceStatuses = []kpt.ResourceStatus{{ObjectRef: g.Spec.Resources[0], Status: kpt.Unknown, Strategy: strategy, Actuation: actuation}}
			})
			h.Advance(2 * time.Second)
		}
		h.Put(broken)
		h.Start()
		h.List(shop, broken)
		actuate(kpt.StrategyApply, kpt.ActuationPending)
		actuate(kpt.StrategyApply, kpt.ActuationSucceeded)
		for _, write := range h.Writes(shop) {
			if got := warningsIn(write.Group); got != misspelt {
				t.Errorf("the warnings at %s are %q", write.At, got)
			}
		}
		actuate(kpt.StrategyDelete, kpt.ActuationPending)
		expectMetric(t, h, "rollcall_group_warnings", "shop/shop=0")
	})
}
