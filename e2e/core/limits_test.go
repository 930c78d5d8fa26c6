package core

import (
	"fmt"
	"strings"
	"testing"
	"unicode/utf8"

	"rollcall.dev/rollcall/e2e/framework"
	"rollcall.dev/rollcall/e2e/framework/objects"
	"rollcall.dev/rollcall/pkg/apis/kpt/v1alpha1"
)

func TestLongMessageIsCutAndSaysSo(t *testing.T) {
	f := framework.New(t)
	horn := f.Custom(f.InstallCRD(f.CRD("Horn")), "horn")
	f.Create(horn, f.Group("shop", horn))
	f.UpdateStatus(horn, func() {
		objects.SetVerdict(horn, v1alpha1.Failed)
		for _, condition := range horn.Object["status"].(map[string]any)["conditions"].([]any) {
			condition.(map[string]any)["message"] = "\x1b[2J\n" + strings.Repeat("größer ", 10_000)
		}
	})
	f.StartController()
	group := f.AwaitGroup("shop", framework.MemberIs("horn", v1alpha1.Failed), framework.MemberSays("horn", "größer"), framework.MemberSays("horn", "limit of 512 bytes"))
	for _, condition := range append(framework.MemberEntry(group, "horn").Conditions, group.Status.Conditions...) {
		if text := condition.Message; len(text) > 512 || strings.ContainsAny(text, "\x1b\n"+string(utf8.RuneError)) {
			t.Errorf("%s has %d bytes: %q", condition.Type, len(text), text)
		}
	}
	f.ExpectNoWrites(func() { f.Must(f.Controller.Restart()) })
}

func TestSubgroupsPastTheDepthLimitSaySo(t *testing.T) {
	f := framework.New(t)
	const limit = 32
	level := func(depth int) string { return fmt.Sprint("above-", depth) }
	f.Create(f.Group(level(0)))
	for depth := 1; depth <= limit+1; depth++ {
		f.Create(f.Parent(level(depth), level(depth-1)))
	}
	f.StartController()
	f.AwaitGroup(level(limit), framework.IsReady)
	f.AwaitGroup(level(limit+1), framework.IsNotReady(v1alpha1.Unknown), framework.ConditionSays(v1alpha1.ConditionReady, "SubgroupDepthLimit"))

	lowest := f.GetGroup(level(1))
	f.Update(lowest, func() { lowest.Spec.Subgroups = nil })
	f.AwaitGroup(level(limit+1), framework.IsReady)
}
