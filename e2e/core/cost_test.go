package core

import (
	"fmt"
	"strconv"
	"testing"
	"time"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"rollcall.dev/rollcall/e2e/framework"
	"rollcall.dev/rollcall/e2e/framework/controlplane"
	"rollcall.dev/rollcall/e2e/framework/objects"
	"rollcall.dev/rollcall/e2e/framework/proxy"
	"rollcall.dev/rollcall/pkg/apis/kpt/v1alpha1"
)

// It has a cluster of its own, since other tests' CRDs would cause discoveries.
func TestColdStartCostsOneWritePerGroupAndOneWatchPerKind(t *testing.T) {
	// There are more groups than spare requests, so one more request for each cannot pass.
	const groups, spareRequests = 24, 20
	f := framework.NewWithCluster(t, controlplane.Options{})
	crd := f.InstallCRD(f.CRD("Widget"))
	namespaces := []string{f.Namespace, f.NewNamespace()}
	for i := range groups {
		name, namespace := fmt.Sprint("team-", i), namespaces[i%len(namespaces)]
		settings, widget := objects.ConfigMap(namespace, name), objects.Custom(crd, namespace, name)
		f.Create(settings, widget, f.Group(name, settings, widget))
	}

	f.StartController()
	for i := range groups {
		f.AwaitGroup(fmt.Sprint("team-", i), framework.IsReady)
	}
	requests := f.Proxy.Requests().Where(func(r proxy.Request) bool { return !r.IsHeartbeat() })
	if writes := requests.Where(proxy.Request.IsWrite); len(writes) != groups {
		t.Errorf("want %d writes, got %d:\n%s", groups, len(writes), writes)
	}
	if len(requests) > groups+spareRequests {
		t.Errorf("want at most %d requests, got %d:\n%s", groups+spareRequests, len(requests), requests)
	}
	for _, request := range requests.Where(proxy.For("configmaps")) {
		if !request.MetadataOnly {
			t.Errorf("want only the metadata of ConfigMaps to be read, got %s", request)
		}
	}
	for _, resource := range []string{"configmaps", "widgets", "resourcegroups"} {
		f.Eventually("one watch on "+resource, func() error {
			if open := f.Proxy.OpenWatches()[resource]; open != 1 {
				return fmt.Errorf("%d are open", open)
			}
			return nil
		})
	}
}

func TestUpdatesThatChangeNoVerdictCostNoRequest(t *testing.T) {
	f := framework.New(t)
	crd := f.InstallCRD(f.CRD("Widget"))
	settings, working, failed := f.ConfigMap("settings"), f.Custom(crd, "working"), f.Custom(crd, "failed")
	f.Create(settings, working, failed, f.Group("shop", settings, working, failed))
	f.SetVerdict(failed, v1alpha1.Failed)
	f.StartController()
	f.AwaitGroup("shop", framework.MemberIs("failed", v1alpha1.Failed))

	var reads proxy.Requests
	f.ExpectNoWrites(func() {
		mark := f.Proxy.Mark()
		for i := range 10 {
			value := strconv.Itoa(i)
			f.Update(settings, func() { settings.Data["key"] = value })
			f.Update(failed, func() { failed.SetLabels(map[string]string{"touched": value}) })
			f.UpdateStatus(working, func() { working.Object["status"] = map[string]any{"heartbeat": value} })
		}
		reads = f.Proxy.Since(mark).Where(func(r proxy.Request) bool { return r.Resource == "configmaps" || r.Resource == "widgets" })
	}, f.Custom(crd, "sentinel"))
	if len(reads) > 0 {
		t.Errorf("want no request for a member, got:\n%s", reads)
	}
}

func TestRolloutIsWrittenOnceASecondAfterABurst(t *testing.T) {
	const size, burst = 60, 3
	f := framework.New(t)
	crd := f.InstallCRD(f.CRD("Widget"))
	var widgets []*unstructured.Unstructured
	var members []client.Object
	for i := range size {
		widget := f.Custom(crd, fmt.Sprint("widget-", i))
		widgets, members = append(widgets, widget), append(members, widget)
	}
	f.Create(members...)
	f.Create(f.Group("fleet", members...))
	f.StartController()
	f.AwaitGroup("fleet", framework.IsReady)

	mark, start := f.Proxy.Mark(), time.Now()
	for _, verdict := range []v1alpha1.Status{v1alpha1.InProgress, v1alpha1.Current} {
		var all []framework.GroupCheck
		for _, widget := range widgets {
			f.SetVerdict(widget, verdict)
			all = append(all, framework.MemberIs(widget.GetName(), verdict))
		}
		f.AwaitGroup("fleet", all...)
	}
	writes := f.Proxy.Since(mark).Where(proxy.Request.IsStatusWrite)
	// A slow machine only raises the limit.
	if limit := burst + int(time.Since(start).Seconds()); len(writes) > limit {
		t.Errorf("want at most %d writes for %d changes, got %d:\n%s", limit, 2*size, len(writes), writes)
	}
}
