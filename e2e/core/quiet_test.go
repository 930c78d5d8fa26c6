package core

import (
	"strconv"
	"testing"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"rollcall.dev/rollcall/e2e/framework"
	"rollcall.dev/rollcall/e2e/framework/proxy"
	"rollcall.dev/rollcall/pkg/apis/kpt/v1alpha1"
)

// mixedShop is a settled parent and child with members in every lasting state.
type mixedShop struct {
	group *v1alpha1.ResourceGroup
	// members exist, and sentinels has an absent object of each of their kinds.
	members, sentinels []client.Object
	failed             *unstructured.Unstructured
}

func settledMixedShop(f *framework.Fixture) mixedShop {
	f.T.Helper()
	crd := f.InstallCRD(f.CRD("Widget"))
	f.Simulate()
	f.StartController()
	shop := mixedShop{
		failed:    f.Custom(crd, "failed"),
		sentinels: []client.Object{f.Custom(crd, "sentinel-widget"), f.Deployment("sentinel-deployment", "web:broken")},
	}
	shop.members = []client.Object{f.ConfigMap("settings"), f.Deployment("web", "web:1"), f.Deployment("cart", "cart:broken"), shop.failed}
	f.Create(shop.members...)
	f.SetVerdict(shop.failed, v1alpha1.Failed)
	shop.group = f.Group("shop", append(shop.members, f.ConfigMap("missing"), f.Custom(f.CRD("Unserved"), "unserved"))...)
	f.Create(shop.group, f.Parent("all", "shop"))
	f.AwaitGroup("shop", framework.MemberIs("settings", v1alpha1.Current), framework.MemberIs("web", v1alpha1.Current),
		framework.MemberSays("cart", "ImagePullBackOff"), framework.MemberIs("failed", v1alpha1.Failed),
		framework.MemberIs("missing", v1alpha1.NotFound), framework.MemberIs("unserved", v1alpha1.NotFound))
	f.AwaitGroup("all", framework.SubgroupIs("shop", v1alpha1.Failed))
	return shop
}

func TestNothingIsWrittenWhileNoVerdictChanges(t *testing.T) {
	f := framework.New(t)
	shop := settledMixedShop(f)

	f.ExpectNoWrites(func() {
		for round := range 5 {
			for _, object := range append(shop.members, shop.group) {
				f.Update(object, func() {
					labels := map[string]string{framework.TestLabel: f.Namespace, "round": strconv.Itoa(round)}
					object.SetLabels(labels)
				})
			}
		}
		f.Create(f.ConfigMap("unlisted"))
	}, shop.sentinels...)

	// The same measurement does see a write that is due.
	writes := f.WritesDuring(func() {
		f.SetVerdict(shop.failed, v1alpha1.Current)
		f.AwaitGroup("shop", framework.IsNotStalled)
	})
	if len(writes.Where(proxy.Request.IsStatusWrite)) == 0 {
		t.Error("the proxy missed a status write")
	}
}

func TestNothingIsWrittenAfterARestart(t *testing.T) {
	f := framework.New(t)
	shop := settledMixedShop(f)

	f.ExpectNoWrites(func() { f.Must(f.Controller.Restart()) }, shop.sentinels...)
	f.ExpectNoWrites(func() {
		f.Controller.Kill()
		f.Must(f.Controller.Restart())
	}, shop.sentinels...)
}

func TestRestartWaitsForASlowKind(t *testing.T) {
	f := framework.New(t)
	widget := f.Custom(f.InstallCRD(f.CRD("Widget")), "widget")
	f.StartController()
	f.Create(widget, f.Group("shop", widget))
	f.AwaitGroup("shop", framework.IsReady)
	history := f.Record("shop")

	f.Must(f.Controller.Stop())
	release := f.Proxy.Hold("widgets")
	f.Must(f.Controller.Restart())
	f.Settle()
	release()

	history.Always(framework.IsReady)
	f.SetVerdict(widget, v1alpha1.Failed)
	f.AwaitGroup("shop", framework.MemberIs("widget", v1alpha1.Failed))
}

func TestChangesWhileStoppedShowAfterARestart(t *testing.T) {
	f := framework.New(t)
	f.StartController()
	gone, late := f.ConfigMap("gone"), f.ConfigMap("late")
	f.Create(gone, f.Group("shop", gone, late))
	before := f.AwaitGroup("shop", framework.MemberIs("gone", v1alpha1.Current), framework.MemberIs("late", v1alpha1.NotFound))

	f.Must(f.Controller.Stop())
	f.Delete(gone)
	f.Create(late)
	f.Must(f.Controller.Restart())

	after := f.AwaitGroup("shop", framework.MemberIs("gone", v1alpha1.NotFound), framework.MemberIs("late", v1alpha1.Current))
	for i, condition := range after.Status.Conditions {
		if was := before.Status.Conditions[i].LastTransitionTime; !condition.LastTransitionTime.Equal(&was) {
			t.Errorf("%s kept its status, but its time moved from %s to %s", condition.Type, was, condition.LastTransitionTime)
		}
	}
}
