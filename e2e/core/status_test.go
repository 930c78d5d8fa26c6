package core

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	rbacv1 "k8s.io/api/rbac/v1"
	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"rollcall.dev/rollcall/e2e/framework"
	"rollcall.dev/rollcall/e2e/framework/objects"
	"rollcall.dev/rollcall/e2e/framework/proxy"
	"rollcall.dev/rollcall/pkg/apis/kpt/v1alpha1"
)

func TestGroupMadeWithKubectlGetsItsStatus(t *testing.T) {
	f := framework.New(t)
	f.Simulate()
	f.StartController()

	f.Kubectl("create", "configmap", "settings")
	f.Kubectl("create", "deployment", "web", "--image=web:1")
	f.KubectlApply(fmt.Sprintf(`
apiVersion: kpt.dev/v1alpha1
kind: ResourceGroup
metadata:
  name: shop
  labels: {%s: %s}
spec:
  descriptor: {revision: v42}
  resources:
  - {kind: ConfigMap, name: settings}
  - {group: apps, kind: Deployment, name: web}
`, framework.TestLabel, f.Namespace))
	f.Kubectl("wait", "--for=condition=Ready", "rg/shop", "--timeout="+framework.Patience.String())

	table := strings.Join(strings.Fields(f.Kubectl("get", "rg")), " ")
	if want := "NAME READY REASON MESSAGE REVISION SINCE AGE shop True AllCurrent 2/2 current v42 "; !strings.HasPrefix(table, want) {
		t.Errorf("kubectl get rg printed %q, want it to start with %q", table, want)
	}
	conditions := f.Kubectl("get", "rg", "shop", "--output=jsonpath={range .status.conditions[*]}{.type}={.status} {end}")
	if want := "Reconciling=False Stalled=False Ready=True "; conditions != want {
		t.Errorf("the conditions are %q, want %q", conditions, want)
	}
}

func TestMemberChangeDeletionAndReturnShow(t *testing.T) {
	f := framework.New(t)
	f.Simulate()
	f.StartController()
	settings, web := f.ConfigMap("settings"), f.Deployment("web", "web:1")
	f.Create(settings, web, f.Group("shop", settings, web))
	f.AwaitGroup("shop", framework.IsReady, framework.MemberIs("settings", v1alpha1.Current), framework.MemberIs("web", v1alpha1.Current))

	f.SetImage(web, "web:broken")
	f.AwaitGroup("shop", framework.IsNotReady(v1alpha1.InProgress), framework.IsNotStalled, framework.MemberIs("web", v1alpha1.InProgress),
		framework.ConditionSays(v1alpha1.ConditionReady, "1/2 current; Deployment "+f.Namespace+"/web: ImagePullBackOff"))

	f.Update(web, func() { web.Spec.ProgressDeadlineSeconds = new(int32(1)) })
	f.AwaitGroup("shop", framework.IsNotReady(v1alpha1.Failed), framework.IsStalled(v1alpha1.ReasonComponentFailed),
		framework.ConditionSays(v1alpha1.ConditionStalled, "The following components failed:apps/Deployment/"+f.Namespace+"/web"))

	f.SetImage(web, "web:2")
	f.AwaitGroup("shop", framework.IsReady, framework.IsNotStalled)

	f.Update(settings, func() { settings.Finalizers = []string{"example.com/hold"} })
	f.Delete(settings)
	f.AwaitGroup("shop", framework.IsNotReady(v1alpha1.Terminating), framework.MemberIs("settings", v1alpha1.Terminating))
	f.Update(settings, func() { settings.Finalizers = nil })
	f.AwaitGroup("shop", framework.IsNotReady(v1alpha1.NotFound), framework.MemberIs("settings", v1alpha1.NotFound))

	f.Create(f.ConfigMap("settings"))
	f.AwaitGroup("shop", framework.IsReady)
}

func TestEmptyGroupIsReady(t *testing.T) {
	f := framework.New(t)
	f.StartController()
	f.Create(f.Group("empty"))
	f.AwaitGroup("empty", framework.IsReady, framework.ConditionSays(v1alpha1.ConditionReady, "0/0 current"))
}

func TestMemberListedAgainShowsItsNewState(t *testing.T) {
	f := framework.New(t)
	crd := f.InstallCRD(f.CRD("Widget"))
	f.StartController()
	widget, neighbour := f.Custom(crd, "widget"), f.Custom(crd, "neighbour")
	group := f.Group("shop", widget, neighbour)
	f.Create(widget, neighbour, group)
	f.AwaitGroup("shop", framework.IsReady)
	history := f.Record("shop")
	list := func(members ...v1alpha1.ObjectRef) {
		f.Update(group, func() { group.Spec.Resources = members })
	}

	// First its kind stays watched, for the neighbour's sake.
	list(objects.Ref(neighbour))
	if left := f.AwaitGroup("shop", framework.IsReady); len(left.Status.ResourceStatuses) != 1 {
		t.Errorf("want the entry dropped, but %s", framework.DescribeGroup(left))
	}
	f.SetVerdict(widget, v1alpha1.Failed)
	f.Settle(f.Custom(crd, "sentinel"))
	list(objects.Ref(widget))
	f.AwaitGroup("shop", framework.MemberIs("widget", v1alpha1.Failed))

	// Then nothing lists its kind, so that the change comes while no watch is open.
	list()
	f.AwaitGroup("shop", framework.IsReady)
	f.Eventually("the unneeded watch to end", func() error {
		if open := f.Proxy.OpenWatches(); open["widgets"] > 0 {
			return fmt.Errorf("open watches: %v", open)
		}
		return nil
	})
	f.SetVerdict(widget, v1alpha1.InProgress)
	list(objects.Ref(widget))
	f.AwaitGroup("shop", framework.MemberIs("widget", v1alpha1.InProgress))

	history.Never("the state from before it left", framework.IsObserved, framework.GenerationAtLeast(2), framework.MemberIs("widget", v1alpha1.Current))
	history.Never("the state from before it left again", framework.IsObserved, framework.GenerationAtLeast(4), framework.MemberIs("widget", v1alpha1.Failed))
}

func TestMembersCostOneWatchPerKindAndNoGet(t *testing.T) {
	f := framework.New(t)
	f.StartController()
	for _, name := range []string{"a", "b", "c"} {
		member := f.ConfigMap(name)
		f.Create(member, f.Group(name, member))
		f.AwaitGroup(name, framework.IsReady)
	}

	if open := f.Proxy.OpenWatches(); open["configmaps"] != 1 {
		t.Errorf("open watches: %v", open)
	}
	requests := f.Proxy.Requests().Where(proxy.For("configmaps"))
	if slices.ContainsFunc(requests, func(r proxy.Request) bool { return r.Verb == "get" || !r.MetadataOnly }) {
		t.Errorf("want only lists and watches of metadata, got:\n%s", requests)
	}
}

func TestClusterScopedMembers(t *testing.T) {
	f := framework.New(t)
	crd := f.CRD("Region")
	crd.Spec.Scope = apiextensionsv1.ClusterScoped
	f.InstallCRD(crd)
	f.StartController()
	role := &rbacv1.ClusterRole{ObjectMeta: metav1.ObjectMeta{Name: f.Namespace + "-reader"}}
	region := f.Custom(crd, "north")
	f.Create(role, region, f.Group("platform", objects.Namespace(f.Namespace), crd, role, region))
	f.AwaitGroup("platform", framework.IsReady, framework.ConditionSays(v1alpha1.ConditionReady, "4/4 current"))

	f.SetVerdict(region, v1alpha1.Failed)
	f.Delete(role)
	f.AwaitGroup("platform", framework.MemberIs("north", v1alpha1.Failed), framework.MemberIs(role.Name, v1alpha1.NotFound),
		framework.ConditionSays(v1alpha1.ConditionStalled, crd.Spec.Group+"/Region//north"))
}
