package gate

import (
	"testing"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"

	"rollcall.dev/rollcall/internal/aggregate"
	"rollcall.dev/rollcall/internal/cli/query"
	"rollcall.dev/rollcall/internal/groupstatus"
	kpt "rollcall.dev/rollcall/pkg/apis/kpt/v1alpha1"
)

// writtenChild returns a group of one member, with the status that the controller gives it.
func writtenChild(member, source kpt.Status, actuation kpt.Actuation) *kpt.ResourceGroup {
	id := kpt.ObjectRef{Kind: "Pod", Namespace: "n", Name: "a"}
	child := &kpt.ResourceGroup{
		ObjectMeta: metav1.ObjectMeta{Namespace: "n", Name: "child", Generation: 1},
		Spec:       kpt.ResourceGroupSpec{Resources: []kpt.ObjectRef{id}},
		Status:     kpt.ResourceGroupStatus{ResourceStatuses: []kpt.ResourceStatus{{ObjectRef: id, Actuation: actuation}}},
	}
	if source != "" {
		child.Annotations = map[string]string{kpt.AnnotationSourceStatus: groupstatus.Source{Status: source}.Annotation()}
	}
	child.Status = aggregate.Compute(aggregate.Input{Group: child, Members: []aggregate.Observed{{ID: id, Status: member}}}).Status
	return child
}

func writtenParent(child *kpt.ResourceGroup) *kpt.ResourceGroup {
	parent := &kpt.ResourceGroup{
		ObjectMeta: metav1.ObjectMeta{Namespace: "n", Name: "parent", Generation: 1},
		Spec:       kpt.ResourceGroupSpec{Subgroups: []kpt.GroupRef{{Namespace: child.Namespace, Name: child.Name}}},
	}
	seen := aggregate.Topology{}.Observe(types.NamespacedName{Namespace: child.Namespace, Name: child.Name}, groupstatus.Read(child).State)
	seen.ID = groupstatus.SubgroupID(parent.Spec.Subgroups[0])
	parent.Status = aggregate.Compute(aggregate.Input{Group: parent, Subgroups: []aggregate.Observed{seen}}).Status
	return parent
}

func TestParentsReadingsTreesAndWaitsAgree(t *testing.T) {
	entryFor := map[groupstatus.State]kpt.Status{groupstatus.Ready: kpt.Current, groupstatus.Failed: kpt.Failed, groupstatus.NotReady: kpt.InProgress}
	outcomeFor := map[groupstatus.State]Outcome{groupstatus.Ready: Ready, groupstatus.Failed: Failed, groupstatus.NotReady: Waiting}
	for name, c := range map[string]struct {
		child   *kpt.ResourceGroup
		stalled kpt.ConditionStatus
		want    groupstatus.State
	}{
		"healthy":                           {writtenChild(kpt.Current, "", ""), kpt.ConditionFalse, groupstatus.Ready},
		"member failed":                     {writtenChild(kpt.Failed, "", ""), kpt.ConditionTrue, groupstatus.Failed},
		"apply pending":                     {writtenChild(kpt.Failed, "", kpt.ActuationPending), kpt.ConditionFalse, groupstatus.NotReady},
		"apply failed":                      {writtenChild(kpt.Current, "", kpt.ActuationFailed), kpt.ConditionFalse, groupstatus.Failed},
		"source failed":                     {writtenChild(kpt.Current, kpt.Failed, ""), kpt.ConditionTrue, groupstatus.Failed},
		"source out of sync, member failed": {writtenChild(kpt.Failed, kpt.InProgress, ""), kpt.ConditionTrue, groupstatus.NotReady},
		"source unknown, member failed":     {writtenChild(kpt.Failed, kpt.Unknown, ""), kpt.ConditionTrue, groupstatus.NotReady},
		"source applied, member failed":     {writtenChild(kpt.Failed, kpt.Current, ""), kpt.ConditionTrue, groupstatus.Failed},
	} {
		t.Run(name, func(t *testing.T) {
			if got := kpt.FindCondition(c.child.Status.Conditions, kpt.ConditionStalled).Status; got != c.stalled {
				t.Errorf("Stalled is %s, want %s", got, c.stalled)
			}
			child, parent := groupstatus.NewGroup(c.child), groupstatus.NewGroup(writtenParent(c.child))
			if got := parent.Status.SubgroupStatuses[0].Status; got != entryFor[c.want] {
				t.Errorf("the parent's entry is %s, want %s", got, entryFor[c.want])
			}
			index := groupstatus.Index{child.Ref(): {Group: child}, parent.Ref(): {Group: parent}}
			for _, group := range []*groupstatus.Group{child, parent} {
				if got := groupstatus.Read(group.ResourceGroup).State; got != c.want {
					t.Errorf("%s reads as %s, want %s", group.Name, got, c.want)
				}
				if got := index.Tree(group.Ref()).State; got != c.want {
					t.Errorf("the tree of %s is %s, want %s", group.Name, got, c.want)
				}
				view := query.View{Roots: []kpt.GroupRef{group.Ref()}, Index: index}
				if got := New(Options{}).Judge(view).Outcome; got != outcomeFor[c.want] {
					t.Errorf("a wait for %s has outcome %d, want %d", group.Name, got, outcomeFor[c.want])
				}
			}
		})
	}
}
