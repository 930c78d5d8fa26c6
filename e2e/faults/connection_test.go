package faults

import (
	"fmt"
	"net/http"
	"testing"
	"time"

	"rollcall.dev/rollcall/e2e/framework"
	"rollcall.dev/rollcall/e2e/framework/controlplane"
	"rollcall.dev/rollcall/e2e/framework/proxy"
	"rollcall.dev/rollcall/pkg/apis/kpt/v1alpha1"
)

func TestShortOutageChangesNoStatus(t *testing.T) {
	f := framework.New(t)
	settings, web := f.ConfigMap("settings"), f.Deployment("web", "web:1")
	f.Create(settings, web, f.Group("ready", settings), f.Group("waiting", web, f.ConfigMap("absent")), f.Parent("both", "ready", "waiting"))
	f.StartController("-v=2")
	f.AwaitGroup("waiting", framework.MemberIs("web", v1alpha1.InProgress))
	f.AwaitGroup("both", framework.SubgroupIs("ready", v1alpha1.Current), framework.SubgroupIs("waiting", v1alpha1.InProgress))

	f.ExpectNoWrites(func() {
		f.Proxy.Refuse()
		f.Eventually("several retries", func() error {
			if retries := len(f.LogLinesAbout(`resource="deployments.apps"`)); retries < 5 {
				return fmt.Errorf("there were %d", retries)
			}
			return nil
		})
		f.Must(f.Proxy.Accept())
	}, f.Deployment("sentinel", "web:1"))
	f.ExpectLogged("Cannot watch")
}

func TestKindWithoutAWatchKeepsReadyThroughTheGraceButNeverMakesIt(t *testing.T) {
	f := framework.New(t)
	valve, late := f.Custom(f.InstallCRD(f.CRD("Valve")), "valve"), f.ConfigMap("late")
	f.Create(valve, f.Group("ready", valve), f.Group("tempted", valve, late))
	parent := f.Parent("parent", "ready")
	parent.Spec.Resources = f.Group("", late).Spec.Resources
	f.Create(parent)
	f.StartController()
	f.AwaitGroup("tempted", framework.MemberIs("valve", v1alpha1.Current))
	f.AwaitGroup("parent", framework.SubgroupIs("ready", v1alpha1.Current))
	tempted, temptedParent := f.Record("tempted"), f.Record("parent")

	brokenAt := time.Now()
	heal := f.BreakWatch("valves")
	f.SetVerdict(valve, v1alpha1.Failed)
	f.Create(late)
	f.Settle()
	f.AwaitGroup("ready", framework.IsNotReady(v1alpha1.Unknown), framework.MemberSays("valve", "WatchFailed"))
	if early := 30*time.Second - time.Since(brokenAt); early > 0 {
		t.Errorf("the group lost Ready %s before the end of the grace", early)
	}
	f.AwaitGroup("tempted", framework.MemberIs("valve", v1alpha1.Unknown), framework.MemberIs("late", v1alpha1.Current))

	heal()
	f.AwaitGroup("tempted", framework.MemberIs("valve", v1alpha1.Failed))
	f.AwaitGroup("parent", framework.SubgroupIs("ready", v1alpha1.Failed), framework.MemberIs("late", v1alpha1.Current))
	tempted.Never("Ready", framework.IsReady)
	temptedParent.Never("Ready", framework.IsReady)
	f.ExpectLogged(`resource="valves.`, "Cannot watch", "Watching again")
}

func TestParentDoesNotTurnReadyOnAStatusFromBeforeARestart(t *testing.T) {
	f := framework.New(t)
	pump, late := f.Custom(f.InstallCRD(f.CRD("Pump")), "pump"), f.ConfigMap("late")
	top := f.Parent("top", "middle")
	top.Spec.Resources = f.Group("", late).Spec.Resources
	f.Create(pump, f.Group("bottom", pump), f.Parent("middle", "bottom"), top)
	f.StartController()
	f.AwaitGroup("top", framework.SubgroupIs("middle", v1alpha1.Current))
	history := f.Record("top")

	f.Must(f.Controller.Stop())
	f.SetVerdict(pump, v1alpha1.Failed)
	f.Create(late)
	release := f.Proxy.Hold("pumps")
	f.Must(f.Controller.Restart())
	f.Settle()
	release()
	f.AwaitGroup("top", framework.SubgroupIs("middle", v1alpha1.Failed), framework.MemberIs("late", v1alpha1.Current))
	history.Never("Ready", framework.IsReady)
}

func TestRetryAfterIsHonoured(t *testing.T) {
	f := framework.New(t)
	const seconds = 6 // Longer than any back-off.
	throttled := map[string]func(proxy.Request) bool{
		"watch": proxy.For("configmaps"),
		"write": func(r proxy.Request) bool { return r.IsStatusWrite() && r.Name == "empty" },
	}
	var heal func()
	f.StartControllerWith(framework.ControllerSetup{Prepare: func(p *proxy.Proxy) {
		heal = p.Fail(func(r proxy.Request) bool { return throttled["watch"](r) || throttled["write"](r) },
			proxy.Answer{Code: http.StatusTooManyRequests, RetryAfterSeconds: seconds})
	}})
	settings, empty := f.ConfigMap("settings"), f.Group("empty")
	f.Create(settings, f.Group("shop", settings), empty)
	f.AwaitAnswers(1, http.StatusTooManyRequests, throttled["write"])
	f.Update(empty, func() { empty.Spec.Descriptor = &v1alpha1.Descriptor{Revision: "no reason to hurry"} })

	for name, match := range throttled {
		attempts := f.AwaitAnswers(2, http.StatusTooManyRequests, match)
		if gap := attempts[1].Time.Sub(attempts[0].Time); gap < seconds*time.Second {
			t.Errorf("a %s was tried again after %s, despite Retry-After: %d", name, gap, seconds)
		}
	}
	heal()
	f.AwaitGroup("shop", framework.IsReady)
	f.AwaitGroup("empty", framework.IsReady)
	f.ExpectLogged(`name="empty"`, "Cannot write the status", "Writing the status again")
}

func TestChangesShowAfterTheAPIServerLostItsHistory(t *testing.T) {
	plain := framework.NewWithCluster(t, controlplane.Options{})
	elected := framework.On(t, plain.Cluster)
	plain.StartController()
	elected.StartController("--enable-leader-election", "--leader-elect-namespace="+elected.Namespace)
	crd := plain.InstallCRD(plain.CRD("Motor"))
	both := []*framework.Fixture{plain, elected}
	for _, f := range both {
		gone, motor := f.ConfigMap("gone"), f.Custom(crd, "motor")
		f.Create(gone, motor, f.Group("shop", gone, motor, f.ConfigMap("new")))
		f.AwaitGroup("shop", framework.MemberIs("gone", v1alpha1.Current), framework.MemberIs("motor", v1alpha1.Current))
	}

	// Nothing can change while the server is down, so the controllers are kept
	// out until the changes are made. The restart then forgets them.
	plain.Proxy.Refuse()
	elected.Proxy.Refuse()
	for _, f := range both {
		f.Delete(f.ConfigMap("gone"))
		f.Create(f.ConfigMap("new"))
		f.SetVerdict(f.Custom(crd, "motor"), v1alpha1.Failed)
	}
	plain.Cluster.StopAPIServer()
	for _, f := range both {
		f.Must(f.Proxy.Accept())
	}

	elected.AwaitLog(elected.Replica, "Lost the lease")
	plain.Must(plain.Cluster.StartAPIServer(plain.Ctx))
	for _, f := range both {
		f.AwaitGroup("shop", framework.MemberIs("gone", v1alpha1.NotFound), framework.MemberIs("motor", v1alpha1.Failed), framework.MemberIs("new", v1alpha1.Current))
	}
}

func TestAServerErrorAtTheStartIsRetried(t *testing.T) {
	f := framework.New(t)
	f.Create(f.Group("shop"))
	var heal func()
	f.StartControllerWith(framework.ControllerSetup{Prepare: func(p *proxy.Proxy) {
		heal = p.Fail(proxy.For("resourcegroups"), proxy.Answer{Code: http.StatusInternalServerError})
	}})
	f.AwaitAnswers(2, http.StatusInternalServerError, proxy.For("resourcegroups"))
	heal()
	f.AwaitGroup("shop", framework.IsReady)
}
