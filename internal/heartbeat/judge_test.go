package heartbeat

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/types"

	"rollcall.dev/rollcall/internal/groupstatus"
	"rollcall.dev/rollcall/internal/othercontroller"
	kpt "rollcall.dev/rollcall/pkg/apis/kpt/v1alpha1"
)

var noon = time.Date(2026, 1, 2, 12, 0, 0, 0, time.UTC)

func ago(seconds int) time.Time { return noon.Add(-time.Duration(seconds) * time.Second) }

// writtenBy is the Ready group shop/web of shard=a. With no manager, it has no status.
func writtenBy(manager string, secondsAgo int) *kpt.ResourceGroup {
	group := &kpt.ResourceGroup{ObjectMeta: metav1.ObjectMeta{
		Namespace: "shop", Name: "web", Generation: 1, Labels: map[string]string{"shard": "a"},
		CreationTimestamp: metav1.NewTime(ago(secondsAgo)), ManagedFields: []metav1.ManagedFieldsEntry{{Manager: "kubectl"}},
	}}
	if manager != "" {
		group.ManagedFields = append(group.ManagedFields, metav1.ManagedFieldsEntry{Manager: manager, Subresource: "status", Time: new(metav1.NewTime(ago(secondsAgo)))})
		group.Status = kpt.ResourceGroupStatus{ObservedGeneration: 1, Conditions: []kpt.Condition{
			{Type: kpt.ConditionReconciling, Status: kpt.ConditionFalse},
			{Type: kpt.ConditionReady, Status: kpt.ConditionTrue, Reason: kpt.ReasonAllCurrent},
		}}
	}
	return group
}

type cluster map[types.NamespacedName]lease

func in(namespace string) types.NamespacedName {
	return types.NamespacedName{Namespace: namespace, Name: LeaseName}
}

func TestLivenessOfAGroup(t *testing.T) {
	t.Parallel()
	const ours, live, overdue, silent, unserved = "rollcall/kube-public", "", "overdue", "no heartbeat since", "no running Rollcall"
	shared, election := in(SharedNamespace), types.NamespacedName{Namespace: "rollcall-system", Name: "election"}
	shard := func(name string) Shard { return NewShard("", labels.SelectorFromSet(labels.Set{"shard": name})) }
	of := func(beats ...beat) lease {
		annotations := map[string]string{annotationPrefix + "broken": "{", annotationPrefix + "unparsed": `{"watchFilter":"(","time":"2026-01-02T12:00:00Z"}`}
		for _, b := range beats {
			if err := record(annotations, b); err != nil {
				t.Fatal(err)
			}
		}
		return lease{beats: beatsIn(annotations)}
	}
	fresh, dead := of(beat{Time: ago(4)}), of(beat{Time: ago(30), Election: &election})
	handedBack := writtenBy(ours, 99)
	handedBack.Status = groupstatus.WithoutAddedConditions(handedBack.Status)
	rolledBack := writtenBy(ours, 99)
	rolledBack.ManagedFields = append(rolledBack.ManagedFields, writtenBy("rollcall", 20).ManagedFields...)

	for name, c := range map[string]struct {
		group  *kpt.ResourceGroup
		leases cluster
		want   string
	}{
		"a fresh beat":                    {writtenBy(ours, 99), cluster{shared: fresh}, live},
		"a late beat":                     {writtenBy(ours, 99), cluster{shared: of(beat{Time: ago(12)})}, overdue},
		"an expired beat":                 {writtenBy(ours, 99), cluster{shared: dead}, silent},
		"a beat from the future":          {writtenBy(ours, 99), cluster{shared: of(beat{Time: ago(-3600)})}, unserved},
		"written before the first beat":   {writtenBy(ours, 1), nil, live},
		"uninstalled":                     {writtenBy("rollcall/rollcall-system", 99), nil, unserved},
		"only other shards":               {writtenBy(ours, 99), cluster{shared: of(beat{Shard: shard("b"), Time: noon}, beat{Shard: NewShard("bank", nil), Time: noon})}, unserved},
		"its shard after a dead one":      {writtenBy(ours, 99), cluster{shared: of(beat{Time: ago(90)}, beat{Shard: shard("a"), Time: noon})}, live},
		"a tenant's fresh beat":           {writtenBy(ours, 99), cluster{shared: dead, in("shop"): fresh}, silent},
		"a tenant's expired beat":         {writtenBy("rollcall", 99), cluster{in("shop"): dead}, live},
		"a controller with only a Role":   {writtenBy("rollcall/shop", 99), cluster{shared: {denied: true}, in("shop"): dead}, silent},
		"moved to the shared Lease":       {writtenBy("rollcall/shop", 99), cluster{shared: fresh, in("shop"): dead}, live},
		"no right to read":                {writtenBy(ours, 99), cluster{shared: {denied: true}}, live},
		"the read fails":                  {writtenBy(ours, 99), cluster{shared: {failure: errors.New("timeout")}}, "cannot be read: timeout"},
		"Config Sync has taken over":      {writtenBy(ours, 99), cluster{shared: dead, othercontroller.Lease: {heldByAnother: true}}, live},
		"handed back":                     {handedBack, cluster{shared: dead}, live},
		"written by another":              {writtenBy("resource-group", 99), cluster{shared: dead}, live},
		"an earlier release":              {writtenBy("rollcall", 99), cluster{shared: of(beat{Shard: shard("b"), Time: noon})}, live},
		"upgraded, and then dead":         {writtenBy("rollcall", 99), cluster{shared: dead}, silent},
		"an earlier release writes again": {rolledBack, cluster{shared: dead}, live},
		"an earlier release leads again":  {writtenBy(ours, 99), cluster{shared: dead, election: {heldByAnother: true}}, live},
		"its write fails":                 {writtenBy(ours, 99), cluster{shared: of(beat{Time: noon, Except: []string{digest("shop", "web")}})}, "up to date"},
		"its namespace's writes fail":     {writtenBy(ours, 99), cluster{shared: of(beat{Time: noon, Except: []string{digest("shop", "")}})}, "up to date"},
		"another group's write fails":     {writtenBy(ours, 99), cluster{shared: of(beat{Time: noon, Except: []string{digest("shop", "db")}})}, live},
		"new":                             {writtenBy("", 5), cluster{shared: of(beat{Shard: shard("b"), Time: noon})}, live},
		"never served":                    {writtenBy("", 30), cluster{shared: of(beat{Shard: shard("b"), Time: noon})}, unserved},
		"never served, and nothing beats": {writtenBy("", 30), nil, live},
	} {
		liveness := judge(groupstatus.NewGroup(c.group), noon, func(key types.NamespacedName) lease { return c.leases[key] })
		got := liveness.NotLive
		if liveness.Overdue {
			got = overdue
		}
		if !strings.Contains(got, c.want) || c.want == live && got != live {
			t.Errorf("%s: got %q, want %q", name, got, c.want)
		}
	}
}

func TestOneTenantsFailingWritesCondemnOnlyItsNamespace(t *testing.T) {
	t.Parallel()
	groups := []types.NamespacedName{{Namespace: "shop", Name: "web"}}
	for i := range 10 * maxExcepted {
		groups = append(groups, types.NamespacedName{Namespace: "tenant", Name: fmt.Sprint(i)})
	}
	want := slices.Sorted(slices.Values([]string{digest("shop", "web"), digest("tenant", "")}))
	if got, fit := exceptions(groups); !fit || !slices.Equal(got, want) {
		t.Errorf("got %d digests and fit=%v, want %v", len(got), fit, want)
	}
	for i := range groups {
		groups[i].Namespace = fmt.Sprint(i)
	}
	if _, fit := exceptions(groups); fit {
		t.Error("more namespaces than the limit fit")
	}
}

func TestOnlyTheLatestExpiredBeatsAreKept(t *testing.T) {
	t.Parallel()
	annotations := map[string]string{"other": "stays"}
	for i := range 3 * maxExpired {
		if err := record(annotations, beat{Shard: NewShard(fmt.Sprint(i), nil), Time: noon.Add(time.Duration(i) * time.Minute)}); err != nil {
			t.Fatal(err)
		}
	}
	if previous := NewShard(fmt.Sprint(3*maxExpired-2), nil); len(annotations) != maxExpired+2 || annotations[previous.annotation()] == "" {
		t.Errorf("kept %v", annotations)
	}
}

func TestAGroupIsAdoptedOnce(t *testing.T) {
	t.Parallel()
	sender := &Sender{}
	sender.namespace.Store(new("shop"))
	adopt := sender.Adopter()
	for i, step := range []struct {
		manager string
		rewrite bool
	}{{"rollcall", false}, {"rollcall/shop", false}, {"rollcall/old", true}, {"rollcall/old", true}, {"rollcall/shop", false}, {"rollcall/old", false}} {
		group := writtenBy(step.manager, 0)
		if adopt(group); (kpt.FindCondition(group.Status.Conditions, kpt.ConditionReconciling) == nil) != step.rewrite {
			t.Errorf("step %d: want a rewrite: %v, got the conditions %v", i, step.rewrite, group.Status.Conditions)
		}
	}
}
