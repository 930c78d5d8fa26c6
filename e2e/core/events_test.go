package core

import (
	"fmt"
	"slices"
	"testing"

	corev1 "k8s.io/api/core/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"rollcall.dev/rollcall/e2e/framework"
	"rollcall.dev/rollcall/pkg/apis/kpt/v1alpha1"
)

func TestEventsAnnounceChangesButNoRoutine(t *testing.T) {
	f := framework.New(t)
	f.StartController()
	widget := f.Custom(f.InstallCRD(f.CRD("Widget")), "web")
	group := f.ConfigSyncGroup("shop")
	f.Create(widget, group)
	reapply := func(result framework.GroupCheck) {
		f.WriteAsConfigSync(group, framework.Actuated(widget, v1alpha1.StrategyApply, v1alpha1.ActuationPending))
		f.AwaitGroup("shop", framework.IsNotReady(v1alpha1.ReasonApplying), framework.MemberSays("web", "ApplyPending"))
		f.WriteAsConfigSync(group, framework.Applied(widget))
		f.AwaitGroup("shop", result)
	}
	change := func(verdict v1alpha1.Status) {
		f.SetVerdict(widget, verdict)
		f.AwaitGroup("shop", framework.MemberIs("web", verdict))
	}

	reapply(framework.IsReady)
	reapply(framework.IsReady)
	change(v1alpha1.Failed)
	reapply(framework.IsNotReady(v1alpha1.Failed))
	change(v1alpha1.InProgress)
	change(v1alpha1.Current)

	// Events are sent in order, so the last one shows that no other is on its way.
	want := []string{
		"1 Warning Stalled: 0/1 current; Widget " + f.Namespace + "/web: Failed",
		"1 Normal NoLongerStalled: 0/1 current; Widget " + f.Namespace + "/web: InProgress",
		"1 Normal Ready: 1/1 current",
	}
	f.Eventually("the Events", func() error {
		events := &corev1.EventList{}
		f.Must(f.Client.List(f.Ctx, events, client.InNamespace(f.Namespace), client.MatchingFields{"involvedObject.uid": string(group.UID)}))
		var got []string
		for _, event := range events.Items {
			got = append(got, fmt.Sprintf("%d %s %s: %s", event.Count, event.Type, event.Reason, event.Message))
		}
		if !slices.Equal(got, want) {
			return fmt.Errorf("got %q, want %q", got, want)
		}
		return nil
	})
}
