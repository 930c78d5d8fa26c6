package core

import (
	"errors"
	"net/http"
	"strings"
	"testing"

	coordinationv1 "k8s.io/api/coordination/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"rollcall.dev/rollcall/e2e/framework"
	"rollcall.dev/rollcall/e2e/framework/proxy"
	"rollcall.dev/rollcall/pkg/apis/kpt/v1alpha1"
)

// candidate is a replica that takes part in the election.
type candidate struct {
	framework.Replica
	metricsURL, readyURL string
}

func startCandidate(f *framework.Fixture) candidate {
	f.T.Helper()
	metrics, health := f.Address(), f.Address()
	started := f.StartController("--enable-leader-election", "--leader-elect-namespace="+f.Namespace, "--metrics-addr="+metrics, "--health-addr="+health)
	return candidate{Replica: started, metricsURL: "http://" + metrics + "/metrics", readyURL: "http://" + health + "/readyz"}
}

func leaseHolder(f *framework.Fixture) string {
	f.T.Helper()
	leases := &coordinationv1.LeaseList{}
	f.Must(f.Client.List(f.Ctx, leases, client.InNamespace(f.Namespace)))
	if len(leases.Items) != 1 {
		f.T.Fatalf("want one lease, got %d", len(leases.Items))
	}
	return *leases.Items[0].Spec.HolderIdentity
}

func expectLeading(f *framework.Fixture, c candidate) {
	f.T.Helper()
	f.AwaitHTTP(c.readyURL, http.StatusOK)
	f.Eventually("the leader's metrics", func() error {
		page := f.AwaitHTTP(c.metricsURL, http.StatusOK)
		if !strings.Contains(page, "\nrollcall_leader 1") || !strings.Contains(page, `rollcall_group_ready{resourcegroup="`+f.Namespace+`/ready"} 1`) {
			return errors.New("it does not export itself as the leader, with its groups")
		}
		return nil
	})
}

func expectStandingBy(f *framework.Fixture, c candidate) {
	f.T.Helper()
	f.AwaitHTTP(c.readyURL, http.StatusOK)
	f.Settle()
	if page := f.AwaitHTTP(c.metricsURL, http.StatusOK); !strings.Contains(page, "\nrollcall_leader 0") ||
		strings.Contains(page, "resourcegroup=") || strings.Contains(page, "resource_group_total") {
		f.T.Errorf("the standby exports:\n%s", page)
	}
	if work := c.Proxy.Requests().Where(func(r proxy.Request) bool { return r.IsWrite() || r.Verb == "watch" }); len(work) > 0 {
		f.T.Errorf("the standby writes or watches:\n%s", work)
	}
}

func TestStandbyTakesOverAndRewritesNothing(t *testing.T) {
	f := framework.New(t)
	f.Simulate()
	crd := f.InstallCRD(f.CRD("Brake"))
	settings, web, brake := f.ConfigMap("settings"), f.Deployment("web", "web:broken"), f.Custom(crd, "brake")
	f.Create(settings, web, brake, f.Group("ready", settings), f.Group("broken", web, brake, f.ConfigMap("absent")), f.Parent("both", "ready", "broken"))
	f.SetVerdict(brake, v1alpha1.Failed)
	leader := startCandidate(f)
	f.AwaitGroup("broken", framework.MemberSays("web", "ImagePullBackOff"), framework.MemberIs("brake", v1alpha1.Failed))
	f.AwaitGroup("both", framework.SubgroupIs("ready", v1alpha1.Current), framework.SubgroupIs("broken", v1alpha1.Failed))
	expectLeading(f, leader)

	for _, signal := range []string{"SIGTERM", "SIGKILL"} {
		standby := startCandidate(f)
		expectStandingBy(f, standby)
		holder := leaseHolder(f)
		f.ExpectNoWrites(func() {
			if signal == "SIGKILL" {
				leader.Controller.Kill()
			} else if f.Must(leader.Controller.Stop()); leaseHolder(f) == holder {
				t.Error("the stopped leader kept its lease, so the standby has to wait it out")
			}
			expectLeading(f, standby)
		}, f.Custom(crd, "sentinel-brake"), f.Deployment("sentinel-web", "web:1"))
		leader = standby
	}

	f.SetVerdict(brake, v1alpha1.Current)
	f.AwaitGroup("broken", framework.MemberIs("brake", v1alpha1.Current))
}

func TestLeaderThatLosesItsLeaseStandsByAndCanLeadAgain(t *testing.T) {
	f := framework.New(t)
	gone := f.Group("gone")
	f.Create(f.Group("ready"), gone)
	leader := startCandidate(f)
	expectLeading(f, leader)
	f.AwaitGroup("gone", framework.IsReady)
	standby := startCandidate(f)
	heal := leader.Proxy.Fail(proxy.For("leases"), proxy.Answer{Code: http.StatusInternalServerError})
	f.AwaitLog(leader.Replica, "Lost the lease")
	expectLeading(f, standby)
	f.ExpectLogged("lease lock", "Error retrieving")
	f.Eventually("the old leader's watches to end", func() error {
		for resource, open := range leader.Proxy.OpenWatches() {
			if open > 0 {
				return errors.New("it watches " + resource)
			}
		}
		return nil
	})

	f.Delete(gone)
	heal()
	f.Must(standby.Controller.Stop())
	expectLeading(f, leader)
	if page := f.AwaitHTTP(leader.metricsURL, http.StatusOK); strings.Contains(page, f.Namespace+"/gone") {
		t.Errorf("it exports a group that went while it stood by:\n%s", page)
	}
}
