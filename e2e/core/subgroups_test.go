package core

import (
	"fmt"
	"testing"

	"rollcall.dev/rollcall/e2e/framework"
	"rollcall.dev/rollcall/pkg/apis/kpt/v1alpha1"
)

func TestSubgroupsRollUp(t *testing.T) {
	f := framework.New(t)
	widget := f.Custom(f.InstallCRD(f.CRD("Widget")), "widget")
	f.StartController()
	leaf := f.Group("leaf", widget)
	f.Create(widget, f.Parent("top", "middle"), f.Parent("middle", "leaf"), f.Group("by-member", leaf))
	f.AwaitGroup("middle", framework.IsNotReady(v1alpha1.NotFound), framework.SubgroupIs("leaf", v1alpha1.NotFound))
	f.AwaitGroup("top", framework.IsNotReady(v1alpha1.InProgress))

	f.Create(leaf)
	f.AwaitGroup("top", framework.IsReady, framework.SubgroupIs("middle", v1alpha1.Current))
	f.AwaitGroup("by-member", framework.IsReady)

	f.SetVerdict(widget, v1alpha1.Failed)
	f.AwaitGroup("top", framework.IsStalled(v1alpha1.ReasonComponentFailed), framework.IsNotReady(v1alpha1.Failed), framework.SubgroupIs("middle", v1alpha1.Failed),
		framework.ConditionSays(v1alpha1.ConditionStalled, "kpt.dev/ResourceGroup/"+f.Namespace+"/middle"))
	f.AwaitGroup("by-member", framework.IsStalled(v1alpha1.ReasonComponentFailed), framework.MemberIs("leaf", v1alpha1.Failed))

	f.SetVerdict(widget, v1alpha1.InProgress)
	f.AwaitGroup("top", framework.IsNotStalled, framework.IsNotReady(v1alpha1.InProgress), framework.SubgroupIs("middle", v1alpha1.InProgress))
	f.AwaitGroup("by-member", framework.IsNotStalled, framework.MemberIs("leaf", v1alpha1.InProgress))

	f.SetVerdict(widget, v1alpha1.Current)
	f.AwaitGroup("top", framework.IsReady)

	f.Update(leaf, func() { leaf.Finalizers = []string{"example.com/hold"} })
	f.Delete(leaf)
	f.AwaitGroup("middle", framework.SubgroupIs("leaf", v1alpha1.Terminating))
	f.Update(leaf, func() { leaf.Finalizers = nil })
	f.AwaitGroup("middle", framework.SubgroupIs("leaf", v1alpha1.NotFound))
}

func TestCycleIsNamedAndRecovers(t *testing.T) {
	f := framework.New(t)
	f.StartController()
	c := f.Parent("c")
	f.Create(f.Parent("outside", "a"), f.Parent("a", "b"), f.Parent("b", "c"), c)
	f.AwaitGroup("outside", framework.IsReady)

	f.Update(c, func() { c.Spec.Subgroups = []v1alpha1.GroupRef{{Name: "a"}} })
	for name, path := range map[string]string{
		"a": "%[1]s/a -> %[1]s/b -> %[1]s/c -> %[1]s/a",
		"b": "%[1]s/b -> %[1]s/c -> %[1]s/a -> %[1]s/b",
		"c": "%[1]s/c -> %[1]s/a -> %[1]s/b -> %[1]s/c",
	} {
		f.AwaitGroup(name, framework.IsStalled(v1alpha1.ReasonSubgroupCycle), framework.ConditionSays(v1alpha1.ConditionStalled, fmt.Sprintf(path, f.Namespace)))
	}
	f.AwaitGroup("outside", framework.IsStalled(v1alpha1.ReasonComponentFailed))
	f.ExpectNoWrites(func() {})

	f.Update(c, func() { c.Spec.Subgroups = nil })
	for _, name := range []string{"c", "b", "a", "outside"} {
		f.AwaitGroup(name, framework.IsReady, framework.IsNotStalled)
	}
}

func TestCycleEndsWhenOneOfItsGroupsIsDeleted(t *testing.T) {
	f := framework.New(t)
	f.StartController()
	c := f.Parent("c", "a")
	f.Create(f.Parent("a", "b"), f.Parent("b", "c"), c)
	f.AwaitGroup("a", framework.IsStalled(v1alpha1.ReasonSubgroupCycle))

	f.Delete(c)
	f.AwaitGroup("b", framework.IsNotStalled, framework.SubgroupIs("c", v1alpha1.NotFound))
	f.AwaitGroup("a", framework.IsNotStalled, framework.SubgroupIs("b", v1alpha1.InProgress))
}

func TestGroupThatListsItselfIsACycle(t *testing.T) {
	f := framework.New(t)
	f.StartController()
	f.Create(f.Parent("as-subgroup", "as-subgroup"), f.Group("as-member", f.Group("as-member")))
	f.AwaitGroup("as-subgroup", framework.IsStalled(v1alpha1.ReasonSubgroupCycle))
	f.AwaitGroup("as-member", framework.IsStalled(v1alpha1.ReasonSubgroupCycle))
}

func TestIgnoredSubgroupIsCurrentAsLongAsItExists(t *testing.T) {
	f := framework.New(t)
	ignored := f.Group("ignored", f.ConfigMap("absent"))
	ignored.Annotations = map[string]string{"rollcall.dev/health": "ignore"}
	f.Create(ignored, f.Parent("parent", "ignored"))
	f.StartController()
	f.AwaitGroup("ignored", framework.IsNotReady(v1alpha1.NotFound))
	f.AwaitGroup("parent", framework.IsReady)
	f.Delete(ignored)
	f.AwaitGroup("parent", framework.SubgroupIs("ignored", v1alpha1.NotFound))
}
