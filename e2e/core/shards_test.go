package core

import (
	"fmt"
	"strings"
	"testing"

	coordinationv1 "k8s.io/api/coordination/v1"
	"k8s.io/utils/ptr"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"rollcall.dev/rollcall/e2e/framework"
	"rollcall.dev/rollcall/e2e/framework/proxy"
	"rollcall.dev/rollcall/pkg/apis/kpt/v1alpha1"
)

const shardLabel = "shard"

// shards are three controllers that split one test's groups.
type shards struct {
	*framework.Fixture
	byName map[string]framework.Replica
}

func startShards(f *framework.Fixture) shards {
	s := shards{Fixture: f, byName: map[string]framework.Replica{}}
	for _, name := range []string{"a", "b", "c"} {
		s.byName[name] = f.StartControllerWith(framework.ControllerSetup{Unfiltered: true, Flags: []string{
			fmt.Sprintf("--watch-filter=%s=%s,%s=%s", framework.TestLabel, f.Namespace, shardLabel, name),
			"--enable-leader-election", "--leader-elect-namespace=" + f.Namespace,
		}})
	}
	return s
}

func inShard(shard string, group *v1alpha1.ResourceGroup) *v1alpha1.ResourceGroup {
	group.Labels[shardLabel] = shard
	return group
}

// settle shows that a shard has seen every earlier change to groups, and has
// listed the kinds of the members.
func (s shards) settle(shard string, members ...client.Object) {
	s.T.Helper()
	sentinel := inShard(shard, s.Group(framework.SentinelPrefix+shard, members...))
	s.Create(sentinel)
	s.AwaitGroup(sentinel.Name)
	s.Delete(sentinel)
}

// writers returns a shard's name for each write that it tried to a group's status.
func (s shards) writers(group string) string {
	var names strings.Builder
	for _, name := range []string{"a", "b", "c"} {
		writes := s.byName[name].Proxy.Requests().Where(func(r proxy.Request) bool { return r.IsStatusWrite() && r.Name == group })
		names.WriteString(strings.Repeat(name, len(writes)))
	}
	return names.String()
}

func TestThreeShards(t *testing.T) {
	s := startShards(framework.New(t))
	for _, part := range []struct {
		name string
		test func(shards)
	}{
		{"each holds its own lease and serves its own groups", shardsAreSeparate},
		{"a relabelled group moves without a write", groupMovesBetweenShards},
		{"a subgroup in another shard rolls up", subgroupsRollUpAcrossShards},
		{"a cycle across shards is found and recovers", cycleSpansShards},
	} {
		t.Run(part.name, func(t *testing.T) {
			f := *s.Fixture
			f.T = t
			part.test(shards{Fixture: &f, byName: s.byName})
		})
	}
}

func shardsAreSeparate(s shards) {
	s.Create(inShard("none", s.Group("stray")))
	for name := range s.byName {
		s.Create(inShard(name, s.Group("of-"+name)))
		s.AwaitGroup("of-"+name, framework.IsReady)
	}
	for name := range s.byName {
		s.settle(name)
	}
	for group, want := range map[string]string{"of-a": "a", "of-b": "b", "of-c": "c", "stray": ""} {
		if got := s.writers(group); got != want {
			s.T.Errorf("want the writes to %s to come from %q, got %q", group, want, got)
		}
	}

	leases := &coordinationv1.LeaseList{}
	s.Must(s.Client.List(s.Ctx, leases, client.InNamespace(s.Namespace)))
	holders := map[string]bool{}
	for _, lease := range leases.Items {
		holders[ptr.Deref(lease.Spec.HolderIdentity, "")] = true
	}
	if len(leases.Items) != 3 || len(holders) != 3 || holders[""] {
		s.T.Errorf("want three leases with three holders, got %d leases held by %v", len(leases.Items), holders)
	}
}

func groupMovesBetweenShards(s shards) {
	widget := s.Custom(s.InstallCRD(s.CRD("Widget")), "widget")
	group := inShard("a", s.Group("mover", widget))
	s.Create(widget, group)
	s.AwaitGroup("mover", framework.IsReady)
	history := s.Record("mover")

	// The new shard has the group for a while before it knows the members.
	release := s.byName["b"].Proxy.Hold("widgets")
	s.Update(group, func() { inShard("b", group) })
	s.settle("b")
	release()
	s.settle("b", widget)
	s.settle("a")
	history.Always(framework.IsObserved, framework.IsReady, framework.MemberIs("widget", v1alpha1.Current))
	if got := s.writers("mover"); got != "a" {
		s.T.Errorf("want only the first write, from a, got writes from %q", got)
	}
	s.Eventually("the old shard to drop its watch", func() error {
		if open := s.byName["a"].Proxy.OpenWatches()["widgets"]; open > 0 {
			return fmt.Errorf("%d are open", open)
		}
		return nil
	})

	s.SetVerdict(widget, v1alpha1.Failed)
	s.AwaitGroup("mover", framework.MemberIs("widget", v1alpha1.Failed))
	s.settle("a")
	if got := s.writers("mover"); got != "ab" {
		s.T.Errorf("want one more write, from b, got writes from %q", got)
	}
}

func subgroupsRollUpAcrossShards(s shards) {
	gadget := s.Custom(s.InstallCRD(s.CRD("Gadget")), "gadget")
	s.Create(gadget, inShard("a", s.Parent("top", "middle")), inShard("b", s.Parent("middle", "leaf")), inShard("c", s.Group("leaf", gadget)))
	s.AwaitGroup("top", framework.IsReady)

	s.SetVerdict(gadget, v1alpha1.Failed)
	s.AwaitGroup("top", framework.IsStalled(v1alpha1.ReasonComponentFailed), framework.SubgroupIs("middle", v1alpha1.Failed))
	s.SetVerdict(gadget, v1alpha1.Current)
	s.AwaitGroup("top", framework.IsReady, framework.IsNotStalled)

	for _, name := range []string{"a", "b"} {
		if requests := s.byName[name].Proxy.Requests().Where(proxy.For("gadgets")); len(requests) > 0 {
			s.T.Errorf("want shard %s to leave another shard's members alone, got:\n%s", name, requests)
		}
	}
}

func cycleSpansShards(s shards) {
	last := inShard("c", s.Parent("z"))
	s.Create(inShard("a", s.Parent("x", "y")), inShard("b", s.Parent("y", "z")), last)
	s.AwaitGroup("x", framework.IsReady)

	s.Update(last, func() { last.Spec.Subgroups = []v1alpha1.GroupRef{{Name: "x"}} })
	for name, path := range map[string]string{"x": "x y z x", "y": "y z x y", "z": "z x y z"} {
		named := s.Namespace + "/" + strings.ReplaceAll(path, " ", " -> "+s.Namespace+"/")
		s.AwaitGroup(name, framework.IsStalled(v1alpha1.ReasonSubgroupCycle), framework.ConditionSays(v1alpha1.ConditionStalled, named))
	}

	s.Update(last, func() { last.Spec.Subgroups = nil })
	for _, name := range []string{"z", "y", "x"} {
		s.AwaitGroup(name, framework.IsReady, framework.IsNotStalled)
	}
}
