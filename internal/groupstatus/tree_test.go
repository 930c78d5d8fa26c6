package groupstatus

import (
	"errors"
	"fmt"
	"testing"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	kpt "rollcall.dev/rollcall/pkg/apis/kpt/v1alpha1"
)

func TestAGroupFailsOnlyForItsNewestRevision(t *testing.T) {
	deleted := func(object *kpt.ResourceGroup) { object.DeletionTimestamp = &metav1.Time{Time: now} }
	for name, c := range map[string]struct {
		group *Group
		want  State
	}{
		"healthy":                    {group(t, "g", healthy), Ready},
		"broken":                     {group(t, "g", broken), Failed},
		"healthy a generation ago":   {group(t, "g", healthy, respecified), Unknown},
		"broken a generation ago":    {group(t, "g", broken, respecified), Unknown},
		"being deleted":              {group(t, "g", healthy, deleted), Terminating},
		"apply failed":               {group(t, "g", "resourceStatuses: [{kind: Pod, name: a, status: Unknown, actuation: Failed}]"), Failed},
		"apply pending":              {group(t, "g", "resourceStatuses: [{kind: Pod, name: a, status: Current, actuation: Pending}]"), NotReady},
		"source pending, old broken": {group(t, "g", broken, sourceIs(kpt.InProgress)), NotReady},
		"source unread, old broken":  {group(t, "g", broken, sourceIs(kpt.Unknown)), NotReady},
		"source pending, old fine":   {group(t, "g", healthy, sourceIs(kpt.InProgress)), NotReady},
		"source applied, broken":     {group(t, "g", broken, sourceIs(kpt.Current)), Failed},
		"source failed":              {group(t, "g", healthy, sourceIs(kpt.Failed), respecified), Failed},
	} {
		if got := indexOf(c.group).Tree(ref("g")); got.State != c.want {
			t.Errorf("%s: got %s (%s), want %s", name, got.State, got.Message, c.want)
		}
	}
}

func TestAParentCountsOnlyWhereItsSubgroupAgrees(t *testing.T) {
	for name, c := range map[string]struct {
		parentSays kpt.Status
		child      Lookup
		want       State
	}{
		"both ready":           {kpt.Current, Lookup{Group: group(t, "child", healthy)}, Ready},
		"both failed":          {kpt.Failed, Lookup{Group: group(t, "child", broken)}, Failed},
		"child respecified":    {kpt.Current, Lookup{Group: group(t, "child", healthy, respecified)}, NotReady},
		"child deleted":        {kpt.Current, Lookup{}, NotReady},
		"child broke":          {kpt.Current, Lookup{Group: group(t, "child", broken)}, Failed},
		"failed child changed": {kpt.Failed, Lookup{Group: group(t, "child", broken, respecified)}, NotReady},
		"failed child healed":  {kpt.Failed, Lookup{Group: group(t, "child", healthy)}, NotReady},
		"failed child applies": {kpt.Failed, Lookup{Group: group(t, "child", broken, sourceIs(kpt.InProgress))}, NotReady},
		"hidden and ready":     {kpt.Current, Lookup{Denied: errors.New("no")}, Ready},
		"hidden and failed":    {kpt.Failed, Lookup{Denied: errors.New("no")}, Failed},
	} {
		for _, status := range []string{
			"subgroupStatuses: [{name: child, status: %s}]",
			"resourceStatuses: [{group: kpt.dev/v1alpha1, kind: ' RG', name: child, status: %s}]",
		} {
			index := indexOf(group(t, "parent", fmt.Sprintf(status, c.parentSays)))
			index[ref("child")] = c.child
			if got := index.Tree(ref("parent")); got.State != c.want {
				t.Errorf("%s, %s: got %s, want %s", name, status, got.State, c.want)
			}
		}
	}
}

func TestOtherResourceGroupsAreNoSubgroups(t *testing.T) {
	index := indexOf(group(t, "g", `resourceStatuses:
- {group: resources.azure.com, kind: ResourceGroup, name: a, status: Current}
- {group: kpt.dev, kind: ResourceGroup, name: pruned, status: NotFound, strategy: Delete, actuation: Succeeded}`))
	if below := index.Below(ref("g")); len(below) > 0 {
		t.Errorf("got %v", below)
	}
}

func TestACycleFailsOnlyWhileItExists(t *testing.T) {
	onCycle := func(name, next string) *Group {
		return group(t, name, `
conditions: [{type: Stalled, status: "True", reason: SubgroupCycle}, {type: Ready, status: "False"}]
subgroupStatuses: [{name: `+next+`, status: Unknown}]`)
	}
	if got := indexOf(onCycle("a", "b"), onCycle("b", "a")).Tree(ref("a")); got.State != Failed || got.Reason != kpt.ReasonSubgroupCycle {
		t.Errorf("on the cycle: %+v", got)
	}
	if got := indexOf(onCycle("a", "b"), group(t, "b", healthy)).Tree(ref("a")); got.State != NotReady {
		t.Errorf("after the cycle: %+v", got)
	}
}

func TestSharedSubgroupsAreExpandedOnce(t *testing.T) {
	const levels = 30
	var groups []*Group
	for level := range levels {
		status := fmt.Sprintf("subgroupStatuses: [{name: l%[1]d, status: Current}, {name: r%[1]d, status: Current}]", level+1)
		groups = append(groups, group(t, fmt.Sprint("l", level), status), group(t, fmt.Sprint("r", level), status))
	}
	nodes := 0
	indexOf(groups...).Tree(ref("l0")).Walk(func(*Node) { nodes++ })
	if nodes > 4*levels {
		t.Errorf("the tree has %d nodes", nodes)
	}
}

func TestSourceHashIsThatOfAllAppliedMembers(t *testing.T) {
	const first = "resourceStatuses:\n- {kind: Pod, name: a, status: Current, sourceHash: abc1234, actuation: Succeeded}\n"
	for second, want := range map[string]string{
		"sourceHash: abc1234":                    "abc1234",
		"sourceHash: def5678":                    "",
		"actuation: Succeeded":                   "",
		"sourceHash: def5678, actuation: Failed": "abc1234",
		"strategy: Delete, actuation: Succeeded": "abc1234",
	} {
		if got := group(t, "g", first+"- {kind: Pod, name: b, "+second+"}").SourceHash(); got != want {
			t.Errorf("%s: got %q, want %q", second, got, want)
		}
	}
	if got := group(t, "g", first, respecified).SourceHash(); got != "" {
		t.Errorf("an old status gave %q", got)
	}
}

func TestAFailedSourceIsNotTheReasonOfAnOutOfDateMember(t *testing.T) {
	node := indexOf(group(t, "g", healthy, sourceIs(kpt.Failed), respecified)).Tree(ref("g"))
	if node.Reason != "Failed" || node.Members[0].Reason != ReasonOutOfDate {
		t.Errorf("the group's reason is %s, and the member's %s", node.Reason, node.Members[0].Reason)
	}
}
