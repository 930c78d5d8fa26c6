package notify

import (
	"flag"
	"testing"
	"time"

	"rollcall.dev/rollcall/e2e/framework"
	"rollcall.dev/rollcall/e2e/framework/controlplane"
	"rollcall.dev/rollcall/e2e/framework/proxy"
	kpt "rollcall.dev/rollcall/pkg/apis/kpt/v1alpha1"
	rollcall "rollcall.dev/rollcall/pkg/apis/rollcall/v1alpha1"
)

var outage = flag.Duration("outage", 0, "the least time for which the receiver is down")

func TestReceiverIsDownAcrossAChangeOfLeaderAndOfShard(t *testing.T) {
	f := framework.NewWithCluster(t, controlplane.Options{})
	identity, address, hook := install(f), f.Address(), &receiver{}
	replica := func(shard string) controller {
		return start(f, identity, "--enable-leader-election", "--watch-filter=shard="+shard)
	}
	leader := replica("a")
	leader.awaitMetric(f, "\nrollcall_leader 1", true)
	successor := replica("a")
	replica("b")
	brake := f.Custom(f.InstallCRD(f.CRD("Brake")), "brake")
	notifier, group := notifierOf(f, "", webhookTo(address)), f.Group("shop")
	group.Labels["shard"] = "a"
	f.Create(brake, notifier)
	f.SetVerdict(brake, kpt.Failed)
	stop := hook.listen(f, address)
	awaitReason(f, notifier, "Accepted", "")
	deploy(f, group, "v1", rollcall.OutcomeSucceeded)
	want := []string{"v1 InProgress", "v1 Succeeded"}
	hook.await(f, want...)

	stop()
	downSince := time.Now()
	deploy(f, group, "v2", rollcall.OutcomeFailed, brake)
	awaitReason(f, notifier, "Unreachable", "Unreachable")
	leader.Controller.Kill()
	successor.awaitMetric(f, `rollcall_notifier_failing{notifier="`+notifier.Name+`",reason="Unreachable"} 1`, true)
	deploy(f, group, "v3", rollcall.OutcomeSucceeded)
	time.Sleep(time.Until(downSince.Add(*outage)))
	stop = hook.listen(f, address)
	upSince := time.Now()
	want = append(want, "v2 InProgress", "v2 Failed", "v3 InProgress", "v3 Succeeded")
	got := hook.await(f, want...)
	t.Logf("down for %s; all %d requests had come %s later", upSince.Sub(downSince).Round(time.Second), len(got), time.Since(upSince).Round(time.Second))
	awaitReason(f, notifier, "Accepted", "Unreachable")

	stop()
	deploy(f, group, "v4", rollcall.OutcomeSucceeded)
	f.Update(group, func() { group.Labels["shard"] = "b" })
	successor.awaitMetric(f, "rollcall_notifier_failing{", false)
	hook.listen(f, address)
	want = append(want, "v4 InProgress", "v4 Succeeded")
	if got := hook.await(f, want...); len(got) != len(want) {
		t.Errorf("want each outcome once, got %d requests for %d", len(got), len(want))
	}
	awaitReason(f, notifier, "Accepted", "Unreachable")
}

func TestCRDsComeAndGo(t *testing.T) {
	const crds = "manifests/base/crds/"
	f := framework.NewWithCluster(t, controlplane.Options{CRDs: []string{crds + "kpt.dev_resourcegroups.yaml"}})
	c, address, hook := start(f, install(f)), f.Address(), &receiver{}
	hook.listen(f, address)
	f.Create(f.Group("plain"))
	f.AwaitGroup("plain", framework.IsReady)
	if asked := c.Proxy.Requests().Where(func(r proxy.Request) bool { return r.Resource == rollcall.NotifierResource }); len(asked) > 0 {
		t.Errorf("without the CRD it asks:\n%s", asked)
	}

	f.Must(f.Cluster.InstallCRDFiles(f.Ctx, crds+"rollcall.dev_notifiers.yaml"))
	notifier, group := notifierOf(f, "", webhookTo(address)), f.Group("shop")
	f.Create(notifier)
	awaitReason(f, notifier, "HistoryUnavailable", "HistoryUnavailable")
	f.Must(f.Cluster.InstallCRDFiles(f.Ctx, crds+"rollcall.dev_resourcegrouphistories.yaml"))
	awaitReason(f, notifier, "Accepted", "HistoryUnavailable")
	deploy(f, group, "v1", rollcall.OutcomeSucceeded)
	hook.await(f, "v1 InProgress", "v1 Succeeded")

	f.Kubectl("delete", "crd", "notifiers.rollcall.dev")
	c.awaitMetric(f, "rollcall_notifications_total", false)
	deploy(f, group, "v2", rollcall.OutcomeSucceeded)
	// Times are stored in whole seconds, and a Notifier gets what happens in the second of its creation.
	time.Sleep(time.Until(time.Now().Truncate(time.Second).Add(time.Second)))
	f.Must(f.Cluster.InstallCRDFiles(f.Ctx, crds+"rollcall.dev_notifiers.yaml"))
	notifier = notifierOf(f, "", webhookTo(address))
	f.Create(notifier)
	deploy(f, group, "v3", rollcall.OutcomeSucceeded)
	hook.await(f, "v1 InProgress", "v1 Succeeded", "v3 InProgress", "v3 Succeeded")
	history := &rollcall.ResourceGroupHistory{ObjectMeta: group.ObjectMeta}
	if f.Refresh(history); len(history.Annotations) != 1 {
		t.Errorf("want only the cursor of the new Notifier, got %v", history.Annotations)
	}
}
