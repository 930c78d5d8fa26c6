package groupstatus_test

import (
	"testing"

	"rollcall.dev/rollcall/internal/groupstatus"
	kpt "rollcall.dev/rollcall/pkg/apis/kpt/v1alpha1"
)

func TestHeadlineHasTheWorstCauseAndTheRevision(t *testing.T) {
	entry := func(name string, status kpt.Status, reason string) kpt.ResourceStatus {
		found := kpt.ResourceStatus{ObjectRef: kpt.ObjectRef{Kind: "Pod", Name: name}, Status: status, SourceHash: "4f2a9c1"}
		if reason != "" {
			found.Conditions = []kpt.Condition{{Type: kpt.ConditionHealthy, Status: kpt.ConditionFalse, Reason: reason}}
		}
		return found
	}
	for _, c := range []struct {
		descriptor *kpt.Descriptor
		entries    []kpt.ResourceStatus
		want       groupstatus.Headline
	}{
		{nil, []kpt.ResourceStatus{entry("a", kpt.Current, "")}, groupstatus.Headline{State: groupstatus.Ready, Reason: "AllCurrent", Revision: "4f2a9c1"}},
		{
			&kpt.Descriptor{Revision: "v2"}, []kpt.ResourceStatus{entry("a", kpt.InProgress, "Unschedulable"), entry("b", kpt.Failed, "CrashLoopBackOff")},
			groupstatus.Headline{State: groupstatus.Failed, Reason: "CrashLoopBackOff", Revision: "v2"},
		},
	} {
		group := &kpt.ResourceGroup{Spec: kpt.ResourceGroupSpec{Descriptor: c.descriptor}, Status: kpt.ResourceGroupStatus{ResourceStatuses: c.entries}}
		for _, e := range c.entries {
			group.Spec.Resources = append(group.Spec.Resources, e.ObjectRef)
		}
		if got := groupstatus.HeadlineOf(group); got != c.want {
			t.Errorf("got %+v, want %+v", got, c.want)
		}
	}
}
