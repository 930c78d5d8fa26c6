package gate

import (
	"testing"

	"rollcall.dev/rollcall/internal/cli/query"
	"rollcall.dev/rollcall/internal/groupstatus"
	kpt "rollcall.dev/rollcall/pkg/apis/kpt/v1alpha1"
	rollcall "rollcall.dev/rollcall/pkg/apis/rollcall/v1alpha1"
)

// appOfApps has a parent at revision 2, which gives the entry to both a child
// and the child's source. The child's source has failed at childRevision.
func appOfApps(entry kpt.Status, childRevision, childHealth string, awaited ...string) query.View {
	source := kpt.ObjectRef{Kind: "Kustomization", Namespace: "n", Name: "db"}
	link := kpt.GroupRef{Namespace: "n", Name: "child"}
	parent := &kpt.ResourceGroup{
		Spec: kpt.ResourceGroupSpec{Resources: []kpt.ObjectRef{source}, Subgroups: []kpt.GroupRef{link}, Descriptor: &kpt.Descriptor{Revision: "2"}},
		Status: kpt.ResourceGroupStatus{
			ResourceStatuses: []kpt.ResourceStatus{{ObjectRef: source, Status: entry}},
			SubgroupStatuses: []kpt.SubgroupStatus{{GroupRef: link, Status: entry}},
		},
	}
	child := &kpt.ResourceGroup{Spec: kpt.ResourceGroupSpec{Descriptor: &kpt.Descriptor{Revision: childRevision}}}
	child.Annotations = map[string]string{
		kpt.AnnotationSourceStatus: groupstatus.Source{ObjectRef: source, Status: kpt.Failed}.Annotation(),
		rollcall.AnnotationHealth:  childHealth,
	}
	view := query.View{Index: groupstatus.Index{}}
	for name, object := range map[string]*kpt.ResourceGroup{"parent": parent, "child": child} {
		object.Namespace, object.Name = "n", name
		view.Index[kpt.GroupRef{Namespace: "n", Name: name}] = groupstatus.Lookup{Group: groupstatus.NewGroup(object)}
	}
	for _, name := range awaited {
		view.Roots = append(view.Roots, kpt.GroupRef{Namespace: "n", Name: name})
	}
	return view
}

func TestAFailedSubgroup(t *testing.T) {
	for name, c := range map[string]struct {
		view query.View
		want Outcome
	}{
		"fails its parent":                     {appOfApps(kpt.Failed, "1", "", "parent"), Failed},
		"awaited, fails at that revision":      {appOfApps(kpt.Failed, "2", "", "parent", "child"), Failed},
		"awaited, decides nothing before that": {appOfApps(kpt.Failed, "1", "", "parent", "child"), Waiting},
		"ignored, lets its parent pass":        {appOfApps(kpt.Current, "1", rollcall.HealthIgnore, "parent"), Ready},
	} {
		if got := New(Options{Revision: "2"}).Judge(c.view).Outcome; got != c.want {
			t.Errorf("%s: got outcome %d, want %d", name, got, c.want)
		}
	}
}
