package gate

import (
	"testing"
	"time"

	"rollcall.dev/rollcall/internal/cli/query"
	"rollcall.dev/rollcall/internal/groupstatus"
	kpt "rollcall.dev/rollcall/pkg/apis/kpt/v1alpha1"
)

// releaseScene is a scene whose group is a Helm release. Its revision 1 has failed.
func releaseScene(text string) query.View {
	view := sceneOf(text)
	group := view.Index[view.Roots[0]].Group
	source := *group.Reading.Source
	source.Release = &groupstatus.Release{Failed: []groupstatus.FailedRevision{{Revision: "1"}}}
	group.Annotations[kpt.AnnotationSourceStatus] = source.Annotation()
	view.Index[group.Ref()] = groupstatus.Lookup{Group: groupstatus.NewGroup(group.ResourceGroup)}
	return view
}

func TestARevisionThatHelmRolledBackFails(t *testing.T) {
	pending, deployed, uninstalling := releaseScene("source=InProgress"), releaseScene("source=Current"), releaseScene("source=Terminating")
	gone := query.View{Roots: pending.Roots, Index: groupstatus.Index{pending.Roots[0]: {}}}
	for name, c := range map[string]struct {
		revision string
		// views last a second each, and the last one for good.
		views []query.View
		want  Outcome
	}{
		"before the wait began":          {"1", []query.View{deployed}, Failed},
		"to one with an old failure":     {"1", []query.View{releaseScene("source=Current, Deployment/web Failed CrashLoopBackOff old")}, Failed},
		"by uninstalling":                {"2", []query.View{pending, uninstalling, gone}, Failed},
		"not if its group comes back":    {"2", []query.View{pending, gone, pending, deployed}, Ready},
		"not if it is yet to be started": {"2", []query.View{uninstalling, gone}, Waiting},
		"not at another revision":        {"3", []query.View{pending, gone}, Waiting},
		"not for another tool":           {"2", []query.View{sceneOf("source=InProgress"), gone}, Waiting},
	} {
		gate, got := New(Options{Revision: c.revision}), Waiting
		for second := 0; second < 10 && got == Waiting; second++ {
			now := time.Unix(int64(second), 0)
			if decision := gate.Observe(c.views[min(second, len(c.views)-1)], now); decision.Final(now) {
				got = decision.Outcome
			}
		}
		if got != c.want {
			t.Errorf("%s: want outcome %d, got %d", name, c.want, got)
		}
	}
}
