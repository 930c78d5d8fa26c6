package core

import (
	"fmt"
	"testing"

	"rollcall.dev/rollcall/e2e/framework"
	"rollcall.dev/rollcall/e2e/framework/objects"
	"rollcall.dev/rollcall/pkg/apis/kpt/v1alpha1"
)

var isPastLimit = framework.AllOf(framework.IsNotReady(v1alpha1.Unknown), framework.ConditionIs("PastLimit", v1alpha1.ConditionTrue, "MemberLimit"),
	framework.ConditionSays(v1alpha1.ConditionReady, "limit of 200 members"))

func TestGroupsPastTheMemberLimitSaySoAndWaitForRoom(t *testing.T) {
	f := framework.New(t)
	settings := f.ConfigMap("settings")
	// repeating lists the one member many times, so that it is Ready as soon as it is served.
	repeating := func(name string, times int) *v1alpha1.ResourceGroup {
		group := f.Group(name)
		for range times {
			group.Spec.Resources = append(group.Spec.Resources, objects.Ref(settings))
		}
		return group
	}
	served, newcomer := repeating("served", 100), repeating("newcomer", 100)
	f.Create(settings, served)
	f.StartController("--max-namespace-members=200")
	f.AwaitGroup("served", framework.IsReady)

	history := f.Record("newcomer")
	f.Create(newcomer, f.Parent("parent", "newcomer"))
	f.AwaitGroup("newcomer", isPastLimit)
	f.AwaitGroup("parent", framework.SubgroupIs("newcomer", v1alpha1.InProgress))
	f.ExpectNoWrites(func() { f.Must(f.Controller.Restart()) })
	history.Never("Ready without room", framework.IsReady)

	// A group that outgrows its room gives it up, and stops being Ready.
	f.Update(served, func() { served.Spec = repeating("", 200).Spec })
	f.AwaitGroup("served", isPastLimit)
	f.AwaitGroup("parent", framework.IsReady)
	f.Delete(newcomer)
	f.Update(served, func() { served.Spec = repeating("", 100).Spec })
	if conditions := f.AwaitGroup("served", framework.IsReady).Status.Conditions; len(conditions) != 3 {
		t.Errorf("want the mark gone, got %v", conditions)
	}
}

func TestASyncersFieldsOutlastTheMemberLimit(t *testing.T) {
	f := framework.New(t)
	group := f.Group("synced")
	for i := range 200 {
		group.Spec.Resources = append(group.Spec.Resources, objects.Ref(f.ConfigMap(fmt.Sprint("absent-", i))))
	}
	createAsConfigSync(f, group)
	limited := f.StartController("--max-namespace-members=200")
	entries := f.AwaitGroup("synced", isPastLimit).Status.ResourceStatuses
	if len(entries) != 200 || entries[199].Actuation != v1alpha1.ActuationSucceeded || entries[199].Status != v1alpha1.Unknown {
		t.Fatalf("want 200 Unknown entries with their actuation, got %d", len(entries))
	}

	f.Must(limited.Controller.Stop())
	f.StartController("--max-namespace-members=200", "--trusted-namespaces="+f.Namespace)
	f.AwaitGroup("synced", framework.MemberIs("absent-199", v1alpha1.NotFound))
}
