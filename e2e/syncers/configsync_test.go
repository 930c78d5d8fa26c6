package syncers

import (
	"context"
	"fmt"
	"strings"
	"sync"
	"testing"
	"time"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"rollcall.dev/rollcall/e2e/framework"
	"rollcall.dev/rollcall/e2e/framework/objects"
	"rollcall.dev/rollcall/e2e/framework/proxy"
	"rollcall.dev/rollcall/pkg/apis/kpt/v1alpha1"
)

// flipVerdicts changes an object's verdict up to 50 times a second, until stopped.
func flipVerdicts(f *framework.Fixture, object *unstructured.Unstructured) (stop func()) {
	ctx, cancel := context.WithCancel(f.Ctx)
	flipped := object.DeepCopy()
	var flipping sync.WaitGroup
	flipping.Go(func() {
		verdicts := []v1alpha1.Status{v1alpha1.InProgress, v1alpha1.Current, v1alpha1.Failed, v1alpha1.Current}
		for i, ticks := 0, time.Tick(20*time.Millisecond); ctx.Err() == nil; i++ {
			<-ticks
			// The object may be absent, or being applied. A write is never cut short,
			// so that none can land after stop.
			if f.Client.Get(f.Ctx, client.ObjectKeyFromObject(flipped), flipped) == nil {
				objects.SetVerdict(flipped, verdicts[i%len(verdicts)])
				_ = f.Client.Status().Update(f.Ctx, flipped)
			}
		}
	})
	return func() {
		cancel()
		flipping.Wait()
	}
}

func TestSyncerFieldsFollowTheTables(t *testing.T) {
	f := framework.New(t)
	f.StartController()
	widgets := f.InstallCRD(f.CRD("Widget"))

	observed := []v1alpha1.Status{v1alpha1.Current, v1alpha1.InProgress, v1alpha1.Failed, v1alpha1.Terminating, v1alpha1.NotFound, v1alpha1.Unknown}
	// Each row gives "status/reconcile" for each observed status. Entries start with reconcile Timeout.
	rows := []struct{ strategy, actuation, mutation, want string }{
		{"", "", "", "Current/Timeout InProgress/Timeout Failed/Timeout Terminating/Timeout NotFound/Timeout Unknown/Timeout"},
		{"Apply", "Pending", "", "Unknown/Pending Unknown/Pending Unknown/Pending Terminating/Pending NotFound/Pending Unknown/Pending"},
		{"Delete", "Pending", "", "Unknown/Pending Unknown/Pending Unknown/Pending Terminating/Pending NotFound/Pending Unknown/Pending"},
		{"Apply", "Skipped", "", "Unknown/Skipped Unknown/Skipped Unknown/Skipped Terminating/Skipped NotFound/Skipped Unknown/Skipped"},
		{"Delete", "Failed", "", "Unknown/Skipped Unknown/Skipped Unknown/Skipped Terminating/Skipped NotFound/Skipped Unknown/Skipped"},
		{"Apply", "Succeeded", "", "Current/Succeeded InProgress/Pending Failed/Failed Terminating/Failed NotFound/Failed Unknown/Timeout"},
		{"Delete", "Succeeded", "", "Current/Failed InProgress/Failed Failed/Failed Terminating/Pending NotFound/Succeeded Unknown/Timeout"},
		{"Apply", "Skipped", "ignore", "Current/Succeeded InProgress/Pending Failed/Failed Terminating/Failed NotFound/Skipped Unknown/Skipped"},
		{"Apply", "Pending", "ignore", "Current/Pending InProgress/Pending Failed/Pending Terminating/Pending NotFound/Pending Unknown/Pending"},
		{"Apply", "Deferred", "", "Unknown/Timeout Unknown/Timeout Unknown/Timeout Terminating/Timeout NotFound/Timeout Unknown/Timeout"},
		{"Adopt", "Succeeded", "", "Current/Timeout InProgress/Timeout Failed/Timeout Terminating/Timeout NotFound/Timeout Unknown/Timeout"},
	}

	refs := map[string][]v1alpha1.ObjectRef{}
	for _, mutation := range []string{"", v1alpha1.MutationIgnore} {
		for _, status := range observed {
			member := framework.Annotated(f.Custom(widgets, strings.ToLower(string(status))+mutation), v1alpha1.AnnotationMutation, mutation)
			ref := objects.Ref(member)
			switch status {
			case v1alpha1.NotFound:
			case v1alpha1.Unknown:
				ref.Group, ref.Kind = "", "Binding" // It cannot be watched.
			case v1alpha1.Terminating:
				member.SetFinalizers([]string{"example.com/hold"})
				f.Create(member)
				f.Delete(member)
				t.Cleanup(func() {
					_ = f.Client.Patch(context.Background(), member, client.RawPatch("application/merge-patch+json", []byte(`{"metadata":{"finalizers":null}}`)))
				})
			default:
				f.Create(member)
				f.SetVerdict(member, status)
			}
			refs[mutation] = append(refs[mutation], ref)
		}
	}

	for i, row := range rows {
		group := f.ConfigSyncGroup(fmt.Sprintf("row-%d", i))
		var entries []v1alpha1.ResourceStatus
		for _, ref := range refs[row.mutation] {
			entries = append(entries, v1alpha1.ResourceStatus{
				ObjectRef: ref, Status: v1alpha1.Unknown,
				Strategy: v1alpha1.Strategy(row.strategy), Actuation: v1alpha1.Actuation(row.actuation), Reconcile: v1alpha1.ReconcileTimeout,
			})
		}
		f.Create(group)
		f.WriteAsConfigSync(group, entries...)
		f.AwaitGroup(group.Name, func(group *v1alpha1.ResourceGroup) error {
			var got []string
			for _, entry := range group.Status.ResourceStatuses {
				if string(entry.Strategy) != row.strategy || string(entry.Actuation) != row.actuation {
					t.Fatalf("%+v: the syncer's fields became %+v", row, entry)
				}
				got = append(got, fmt.Sprintf("%s/%s", entry.Status, entry.Reconcile))
			}
			if strings.Join(got, " ") != row.want {
				return fmt.Errorf("want %+v", row)
			}
			return nil
		})
	}
}

func TestEntriesShowOwnershipHashAndConfigConnectorConditions(t *testing.T) {
	f := framework.New(t)
	f.StartController()
	buckets := f.InstallCRD(objects.CRD(f.Namespace+".cnrm.cloud.google.com", "StorageBucket"))
	bucket := f.Custom(buckets, "bucket")
	ours := framework.Annotated(f.ConfigMap("ours"), v1alpha1.AnnotationOwningInventory, "shop", v1alpha1.AnnotationSyncToken, "9f8e7d6c5b4a")
	theirs := framework.Annotated(f.ConfigMap("theirs"), v1alpha1.AnnotationOwningInventory, "billing")
	nobodys := f.ConfigMap("nobodys")
	group := f.ConfigSyncGroup("shop")
	f.Create(bucket, ours, theirs, nobodys, group, f.Group("plain", theirs, nobodys))
	f.UpdateStatus(bucket, func() {
		bucket.Object["status"] = map[string]any{"conditions": []any{map[string]any{
			"type": "Ready", "status": "False", "reason": "UpdateFailed", "message": "the name is taken", "lastTransitionTime": "2026-01-02T03:04:05.678Z",
		}}}
	})
	f.WriteAsConfigSync(group, framework.Applied(ours), framework.Applied(theirs), framework.Applied(nobodys), framework.Applied(bucket), framework.Applied(f.ConfigMap("absent")))

	shop := f.AwaitGroup("shop", framework.MemberIs("bucket", v1alpha1.Failed), memberHasHash("ours", "9f8e7d6"), framework.MemberIs("theirs", v1alpha1.Current))
	plain := f.AwaitGroup("plain", framework.IsReady)
	for _, c := range []struct {
		group        *v1alpha1.ResourceGroup
		member, want string
	}{
		{shop, "ours", ""}, {shop, "theirs", "True Overlap"}, {shop, "nobodys", "Unknown Unknown"}, {shop, "absent", ""},
		{plain, "theirs", ""}, {plain, "nobodys", ""},
	} {
		got := ""
		if overlap := v1alpha1.FindCondition(framework.MemberEntry(c.group, c.member).Conditions, v1alpha1.ConditionOwnershipOverlap); overlap != nil {
			got = fmt.Sprint(overlap.Status, " ", overlap.Reason)
		}
		if got != c.want {
			t.Errorf("ownership of %s in %s is %q, want %q", c.member, c.group.Name, got, c.want)
		}
	}
	f.Must(framework.MemberSays("theirs", "billing")(shop))
	if own := v1alpha1.FindCondition(framework.MemberEntry(shop, "bucket").Conditions, "Ready"); own == nil || own.Message != "the name is taken" {
		t.Errorf("the bucket's own condition is %+v", own)
	}
	f.ExpectNoWrites(func() { f.Must(f.Controller.Restart()) }, f.Custom(buckets, framework.SentinelPrefix+"bucket"))
}

func TestWaitsForConfigSyncToObserveTheGeneration(t *testing.T) {
	f := framework.New(t)
	f.StartController()
	settings := f.ConfigMap("settings")
	group := f.ConfigSyncGroup("shop", settings)
	f.ExpectNoWrites(func() { f.Create(group, settings) })
	f.WriteAsConfigSync(group, framework.Applied(settings))
	f.AwaitGroup("shop", framework.IsReady)
	f.ExpectNoWrites(func() {
		f.Update(group, func() { group.Spec.Resources = objects.Refs(settings, f.ConfigMap("extra")) })
		// Watches are not ordered: a deletion that overtook the spec would rightly be written.
		f.Settle()
		f.Delete(settings)
	})
}

func TestRacingConfigSyncLosesNoValue(t *testing.T) {
	f := framework.New(t)
	widget := f.Custom(f.InstallCRD(f.CRD("Widget")), "widget")
	group := f.ConfigSyncGroup("shop")
	f.Create(widget, group)

	// Before two of every three writes of ours go through, the syncer gets one in.
	var mu sync.Mutex
	writes := 0
	writeNext := func() error {
		mu.Lock()
		defer mu.Unlock()
		current := &v1alpha1.ResourceGroup{}
		if err := f.Client.Get(f.Ctx, f.GroupKey("shop"), current); err != nil {
			return err
		}
		// Values that we do not know must survive too, and these tell the writes apart.
		current.Status.ResourceStatuses = []v1alpha1.ResourceStatus{framework.Actuated(widget, v1alpha1.Strategy(fmt.Sprint("S", writes+1)), v1alpha1.Actuation(fmt.Sprint("A", writes+1)))}
		err := f.Client.Status().Update(f.Ctx, current)
		if err == nil {
			writes++
		}
		return err
	}
	f.WriteAsConfigSync(group, framework.Actuated(widget, "S0", "A0"))
	history := f.Record("shop")
	f.StartControllerWith(framework.ControllerSetup{Prepare: func(p *proxy.Proxy) {
		var ours int
		var counting sync.Mutex
		p.Intercept(func(r proxy.Request) proxy.Answer {
			counting.Lock()
			defer counting.Unlock()
			if r.IsStatusWrite() && ours < 30 {
				if ours++; ours%3 != 0 {
					_ = writeNext()
				}
			}
			return proxy.Answer{}
		})
	}})

	stop := flipVerdicts(f, widget)
	defer stop()
	f.Eventually("20 of our writes to meet a conflict", func() error {
		_ = writeNext()
		if conflicts := f.Proxy.Requests().Where(func(r proxy.Request) bool { return r.Code == 409 }); len(conflicts) < 20 {
			return fmt.Errorf("%d did", len(conflicts))
		}
		return nil
	})
	f.AwaitGroup("shop", framework.MemberSays("widget", "UnknownActuation"))

	last := 0
	for _, version := range history.Versions() {
		entry := framework.MemberEntry(version, "widget")
		if next := fmt.Sprint("A", last+1); string(entry.Actuation) == next {
			last++
		}
		if string(entry.Strategy) != fmt.Sprint("S", last) || string(entry.Actuation) != fmt.Sprint("A", last) {
			t.Fatalf("after the syncer's write %d, an entry became %+v", last, entry)
		}
	}
}

func TestNeverReadyForAnUnappliedRevision(t *testing.T) {
	f := framework.New(t)
	f.StartController()
	settings := f.ConfigMap("settings")
	drifting := framework.Annotated(f.ConfigMap("drifting"), v1alpha1.AnnotationMutation, v1alpha1.MutationIgnore)
	blocked := framework.Annotated(f.ConfigMap("blocked"), v1alpha1.AnnotationOwningInventory, "held-0")
	f.Create(settings, drifting, blocked)
	for i, c := range []struct {
		entry v1alpha1.ResourceStatus
		want  framework.GroupCheck
	}{
		{framework.Actuated(blocked, "Delete", "Skipped"), framework.IsNotReady(v1alpha1.Unknown)},
		{framework.Actuated(settings, "Apply", "Pending"), framework.IsNotReady(v1alpha1.ReasonApplying)},
		{framework.Actuated(settings, "Apply", "Skipped"), framework.IsNotReady(v1alpha1.Unknown)},
		{framework.Actuated(settings, "Apply", "Failed"), framework.IsNotReady(v1alpha1.Unknown)},
		{framework.Actuated(drifting, "Apply", "Pending"), framework.IsNotReady(v1alpha1.ReasonApplying)},
		{framework.Actuated(drifting, "Apply", "Failed"), framework.IsNotReady(v1alpha1.Unknown)},
		{framework.Actuated(settings, "Delete", "Succeeded"), framework.IsNotReady(v1alpha1.InProgress)},
		{framework.Actuated(settings, "Delete", "Failed"), framework.IsNotReady(v1alpha1.Unknown)},
		{framework.Actuated(f.ConfigMap("gone"), "Delete", "Pending"), framework.IsNotReady(v1alpha1.ReasonApplying)},
	} {
		group := f.ConfigSyncGroup(fmt.Sprintf("held-%d", i))
		f.Create(group)
		history := f.Record(group.Name)
		f.WriteAsConfigSync(group, c.entry)
		f.AwaitGroup(group.Name, c.want)
		history.Never("Ready", framework.IsReady)
	}

	group := f.ConfigSyncGroup("excepted")
	f.Create(group)
	f.WriteAsConfigSync(group, framework.Actuated(settings, "Delete", "Skipped"), framework.Actuated(drifting, "Apply", "Skipped"), framework.Actuated(f.ConfigMap("gone"), "Delete", "Succeeded"))
	f.AwaitGroup("excepted", framework.IsReady, framework.ConditionSays(v1alpha1.ConditionReady, "3/3 current"))
}

func TestParentDistrustsAnOldReady(t *testing.T) {
	f := framework.New(t)
	f.StartController()
	settings := f.ConfigMap("settings")
	child := f.ConfigSyncGroup("child")
	f.Create(settings, child, f.Parent("parent", "child"))
	f.WriteAsConfigSync(child, framework.Applied(settings))
	f.AwaitGroup("parent", framework.IsReady)

	// With our writes to the child failing, its old Ready stays in place.
	heal := f.Proxy.Fail(func(r proxy.Request) bool { return r.IsStatusWrite() && r.Name == "child" }, proxy.Answer{Code: 500})
	f.WriteAsConfigSync(child, framework.Actuated(settings, "Apply", "Pending"))
	f.AwaitGroup("parent", framework.SubgroupIs("child", v1alpha1.InProgress), framework.IsNotReady(v1alpha1.InProgress))
	f.AwaitGroup("child", framework.IsReady)

	f.WriteAsConfigSync(child, framework.Applied(settings))
	heal()
	f.AwaitGroup("parent", framework.IsReady)
}
