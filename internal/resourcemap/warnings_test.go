package resourcemap

import (
	"testing"

	"k8s.io/apimachinery/pkg/types"

	"rollcall.dev/rollcall/internal/groupstatus"
	"rollcall.dev/rollcall/internal/kube/reflector"
	"rollcall.dev/rollcall/internal/related"
	"rollcall.dev/rollcall/internal/scope"
	kpt "rollcall.dev/rollcall/pkg/apis/kpt/v1alpha1"
)

// warnedByAlarm gives a member that has an alarm a warning.
type warnedByAlarm struct{}

func (warnedByAlarm) Refine(m related.Member) related.Result {
	result := related.Result{Verdict: m.Verdict}
	if found, _ := m.Finder.Find(alarmsOfWeb, related.Warns); len(found) > 0 {
		result.Warning.Warning = groupstatus.Warning{Reason: "Alarm"}
	}
	return result
}

func TestAWarningOutlastsABrokenWatchButNotALostPermission(t *testing.T) {
	f := newRelatedFixture(t, scope.Policy{}, warnedByAlarm{})
	if !f.pass().WarningsSyncing {
		t.Error("Ready does not wait for the first list")
	}
	store := f.list(map[types.NamespacedName]related.Object{keyOf("a"): alarm("web")})
	for _, step := range []struct {
		state reflector.Health
		want  string
	}{
		{reflector.Health{Phase: reflector.Live}, "Alarm"},
		{reflector.Health{Phase: reflector.Failing, Reason: reflector.ReasonWatchFailed}, "Alarm"},
		{reflector.Health{Phase: reflector.Failing, Reason: reflector.ReasonForbidden}, ""},
	} {
		store.SetHealth(step.state)
		if got := f.pass().Members[0]; got.Status != kpt.Current || got.Warning.Reason != step.want {
			t.Errorf("with %+v: %s with the warning %q, want Current with %q", step.state, got.Status, got.Warning.Reason, step.want)
		}
	}
}
