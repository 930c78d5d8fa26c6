package aggregate

import (
	"testing"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"rollcall.dev/rollcall/internal/groupstatus"
	kpt "rollcall.dev/rollcall/pkg/apis/kpt/v1alpha1"
)

func TestReadingAGroup(t *testing.T) {
	type edit func(*kpt.ResourceGroup)
	unchanged := func(*kpt.ResourceGroup) {}
	rewrite := func(actuation kpt.Actuation) edit {
		return func(g *kpt.ResourceGroup) {
			g.Status.ResourceStatuses[0] = kpt.ResourceStatus{ObjectRef: deployment("m0"), Status: kpt.Unknown, Strategy: "Apply", Actuation: actuation}
		}
	}
	withoutReady := func(g *kpt.ResourceGroup) { g.Status.Conditions = g.Status.Conditions[:2] }
	source := func(status kpt.Status) edit {
		return func(g *kpt.ResourceGroup) {
			g.Annotations = map[string]string{kpt.AnnotationSourceStatus: groupstatus.Source{Status: status}.Annotation()}
		}
	}
	for name, c := range map[string]struct {
		member kpt.Status
		edit   edit
		state  groupstatus.State
		reason string
	}{
		"ready":                      {kpt.Current, unchanged, groupstatus.Ready, "AllCurrent"},
		"stalled":                    {kpt.Failed, unchanged, groupstatus.Failed, "Failed"},
		"busy":                       {kpt.InProgress, unchanged, groupstatus.NotReady, "InProgress"},
		"Ready of an old generation": {kpt.Current, func(g *kpt.ResourceGroup) { g.Generation++ }, groupstatus.Unknown, groupstatus.ReasonOutOfDate},
		"Stalled of an old one":      {kpt.Failed, func(g *kpt.ResourceGroup) { g.Generation++ }, groupstatus.Unknown, groupstatus.ReasonOutOfDate},
		"Ready left by a syncer":     {kpt.Current, rewrite("Pending"), groupstatus.NotReady, "Applying"},
		"Ready left with results":    {kpt.Current, rewrite("Succeeded"), groupstatus.NotReady, "Unknown"},
		"Stalled left by a syncer":   {kpt.Failed, rewrite("Pending"), groupstatus.NotReady, "Applying"},
		"Ready left with no entries": {kpt.Current, func(g *kpt.ResourceGroup) { g.Status.ResourceStatuses = nil }, groupstatus.NotReady, "Unknown"},
		"Ready left by a mirror":     {kpt.Current, source(kpt.InProgress), groupstatus.NotReady, "InProgress"},
		"no Ready, entries current":  {kpt.Current, withoutReady, groupstatus.Ready, "AllCurrent"},
		"no Ready, an entry failed":  {kpt.Failed, withoutReady, groupstatus.Failed, "Failed"},
		"no Ready, an entry missing": {kpt.Current, func(g *kpt.ResourceGroup) {
			withoutReady(g)
			g.Spec.Subgroups = []kpt.GroupRef{{Name: "child"}}
		}, groupstatus.NotReady, "Unknown"},
		"being deleted": {kpt.Current, func(g *kpt.ResourceGroup) { g.DeletionTimestamp = &metav1.Time{Time: noon} }, groupstatus.Terminating, "Terminating"},
		"opted out": {kpt.Current, func(g *kpt.ResourceGroup) {
			g.Annotations = map[string]string{kpt.AnnotationStatus: kpt.StatusDisabled}
		}, groupstatus.Unknown, groupstatus.ReasonStatusDisabled},
	} {
		in := inputOf(c.member)
		group := stored(t, in.Group, Compute(in).Status)
		c.edit(group)
		if got := groupstatus.Read(group); got.State != c.state || got.Reason != c.reason {
			t.Errorf("%s: got %+v, want state %v and reason %s", name, got, c.state, c.reason)
		}
	}
}
