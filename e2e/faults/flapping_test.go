package faults

import (
	"fmt"
	"testing"
	"time"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"rollcall.dev/rollcall/e2e/framework"
	"rollcall.dev/rollcall/e2e/framework/objects"
	"rollcall.dev/rollcall/e2e/framework/proxy"
	"rollcall.dev/rollcall/pkg/apis/kpt/v1alpha1"
)

func TestStatusThatChangesWithoutItsVerdictCausesNoWrite(t *testing.T) {
	f := framework.New(t)
	crd := f.InstallCRD(f.CRD("Clock"))
	good, bad := f.Custom(crd, "good"), f.Custom(crd, "bad")
	f.Create(good, bad, f.Group("shop", good, bad))
	f.SetVerdict(good, v1alpha1.Current)
	f.SetVerdict(bad, v1alpha1.Failed)
	f.StartController()
	f.AwaitGroup("shop", framework.MemberIs("good", v1alpha1.Current), framework.MemberIs("bad", v1alpha1.Failed))
	f.ExpectNoWrites(func() {
		for tick := range int64(50) {
			for _, clock := range []*unstructured.Unstructured{good, bad} {
				f.Must(unstructured.SetNestedField(clock.Object, tick, "status", "ticks"))
				f.Must(f.Client.Status().Update(f.Ctx, clock))
			}
		}
	}, f.Custom(crd, "sentinel"))
}

func TestFlappingMemberIsPacedAndHoldsUpNoOtherGroup(t *testing.T) {
	f := framework.New(t)
	crd := f.InstallCRD(f.CRD("Relay"))
	relay, steady := f.Custom(crd, "relay"), f.Custom(crd, "steady")
	f.Create(relay, f.Group("flapping", relay), f.Group("steady", steady))
	f.StartController("--concurrency=1")
	f.AwaitGroup("flapping", framework.IsReady)

	mark, began, flaps := f.Proxy.Mark(), time.Now(), 0
	writes := func() proxy.Requests {
		return f.Proxy.Since(mark).Where(func(r proxy.Request) bool { return r.IsStatusWrite() && r.Name == "flapping" })
	}
	flapUntil := func(what string, check func() error) {
		f.Eventually(what, func() error {
			for range 9 {
				flaps++
				objects.SetVerdict(relay, []v1alpha1.Status{v1alpha1.Current, v1alpha1.InProgress}[flaps%2])
				f.Must(f.Client.Status().Update(f.Ctx, relay))
			}
			return check()
		})
	}
	flapUntil("the pace to set in", func() error {
		if count := len(writes()); count < 6 {
			return fmt.Errorf("there were %d writes", count)
		}
		return nil
	})
	f.Create(steady)
	flapUntil("the other group", func() error { return framework.IsReady(f.GetGroup("steady")) })
	f.SetVerdict(relay, v1alpha1.Failed)
	f.AwaitGroup("flapping", framework.MemberIs("relay", v1alpha1.Failed))

	const burst = 3
	if count, seconds := len(writes()), int(time.Since(began).Seconds()); count > burst+seconds {
		t.Errorf("%d flaps in %d s caused %d writes", flaps, seconds, count)
	}
}
