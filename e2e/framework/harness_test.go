package framework_test

import (
	"fmt"
	"net/http"
	"testing"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/client-go/rest"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"rollcall.dev/rollcall/e2e/framework"
	"rollcall.dev/rollcall/e2e/framework/controlplane"
	"rollcall.dev/rollcall/e2e/framework/proxy"
)

// Other tests prove that something did not happen, which is worth only as much
// as the harness that would have shown it.

func TestProxyRecordsRequestsUnderTheCallersIdentity(t *testing.T) {
	f := framework.New(t)
	between := f.StartProxy()
	account, err := f.Cluster.ServiceAccount(f.Ctx, f.Namespace, "nobody")
	f.Must(err)
	group := f.Group("shop")
	f.Create(group)

	for _, identity := range []*rest.Config{f.Cluster.User("nobody"), account, f.Cluster.Admin()} {
		_ = f.ClientFor(between.Config(identity)).Status().Update(f.Ctx, group)
	}

	var got string
	for _, r := range between.Requests().Where(proxy.Request.IsStatusWrite) {
		got += fmt.Sprintf("%s %s/%s %d;", r.Verb, r.Namespace, r.Name, r.Code)
	}
	if want := fmt.Sprintf("update %[1]s/shop 403;update %[1]s/shop 403;update %[1]s/shop 200;", f.Namespace); got != want {
		t.Errorf("recorded %q, want %q", got, want)
	}
}

func TestProxyInjectsFaults(t *testing.T) {
	f := framework.New(t)
	between := f.StartProxy()
	through := f.ClientFor(between.Config(f.Cluster.Admin()))
	list := func() error { return through.List(f.Ctx, &corev1.ConfigMapList{}, client.InNamespace(f.Namespace)) }
	events, err := through.Watch(f.Ctx, &corev1.ConfigMapList{}, client.InNamespace(f.Namespace))
	f.Must(err)
	defer events.Stop()
	if open := between.OpenWatches(); open["configmaps"] != 1 {
		t.Errorf("open watches: %v", open)
	}

	release := between.Hold("configmaps")
	f.Create(f.ConfigMap("held"))
	f.Must(list())
	select {
	case event := <-events.ResultChan():
		t.Fatalf("a held watch delivered %v", event)
	default:
	}
	release()
	if event := <-events.ResultChan(); event.Type != "ADDED" {
		t.Errorf("after the release came %v", event)
	}

	heal := between.Fail(proxy.For("configmaps", "list"), proxy.Answer{Code: http.StatusInternalServerError})
	if err := list(); !apierrors.IsInternalError(err) {
		t.Errorf("want a 500, got %v", err)
	}
	heal()

	between.Cut()
	f.Eventually("the cut watch to close", func() error {
		if open := between.OpenWatches(); len(open) > 0 {
			return fmt.Errorf("open: %v", open)
		}
		return nil
	})
	between.Refuse()
	if list() == nil {
		t.Error("a refusing proxy answered")
	}
	f.Must(between.Accept())
	f.Must(list())
}

func TestSimulatorBreaksAndHealsARollout(t *testing.T) {
	f := framework.New(t)
	f.Simulate()
	web := f.Deployment("web", "web:1")
	web.Spec.ProgressDeadlineSeconds = new(int32(1))
	await := func(reason string, wantPods int) {
		t.Helper()
		f.Eventually(reason, func() error {
			f.Refresh(web)
			pods := &corev1.PodList{}
			f.Must(f.Client.List(f.Ctx, pods, client.InNamespace(f.Namespace)))
			for _, c := range web.Status.Conditions {
				if c.Type == appsv1.DeploymentProgressing && c.Reason == reason && web.Status.ObservedGeneration == web.Generation && len(pods.Items) == wantPods {
					return nil
				}
			}
			return fmt.Errorf("%d pods and status %+v", len(pods.Items), web.Status)
		})
	}

	f.Create(web)
	await("NewReplicaSetAvailable", 1)
	f.SetImage(web, "web:broken")
	await("ProgressDeadlineExceeded", 2)
	f.SetImage(web, "web:1")
	await("NewReplicaSetAvailable", 1)
}

func TestHistoryHoldsEveryVersion(t *testing.T) {
	f := framework.New(t)
	history := f.Record("shop")
	group := f.Group("shop")
	f.Create(group)
	f.UpdateStatus(group, func() { group.Status.ObservedGeneration = 1 })
	f.UpdateStatus(group, func() { group.Status.ObservedGeneration = 0 })
	if versions := history.Versions(); len(versions) != 3 || framework.IsObserved(versions[1]) != nil {
		t.Errorf("recorded %v", versions)
	}
}

func TestAPIServerReturnsWithItsDataAndCredentials(t *testing.T) {
	f := framework.NewWithCluster(t, controlplane.Options{NoCRDs: true})
	through := f.ClientFor(f.StartProxy().Config(f.Cluster.Admin()))
	settings := f.ConfigMap("settings")
	f.Create(settings)
	read := func() error { return through.Get(f.Ctx, client.ObjectKeyFromObject(settings), settings) }
	f.Must(read())

	f.Cluster.StopAPIServer()
	if err := read(); err == nil || apierrors.ReasonForError(err) != "" {
		t.Errorf("want a broken connection, got %v", err)
	}
	f.Must(f.Cluster.StartAPIServer(f.Ctx))
	f.Must(read())
}
