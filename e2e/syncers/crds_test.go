package syncers

import (
	"fmt"
	"testing"

	"rollcall.dev/rollcall/e2e/framework"
	"rollcall.dev/rollcall/e2e/framework/objects"
	"rollcall.dev/rollcall/pkg/apis/kpt/v1alpha1"
)

const (
	configSyncCRD = "e2e/syncers/testdata/configsync.yaml"
	kptCRD        = "e2e/syncers/testdata/kpt.yaml"
)

func memberHasHash(name, hash string) framework.GroupCheck {
	return func(group *v1alpha1.ResourceGroup) error {
		if framework.MemberEntry(group, name).SourceHash != hash {
			return fmt.Errorf("want member %s to have the sourceHash %q", name, hash)
		}
		return nil
	}
}

// testRestsUnderCRD gives every part of a status something to hold, so that
// anything the CRD prunes or refuses would show as a write.
func testRestsUnderCRD(t *testing.T, f *framework.Fixture) {
	f.StartController()
	expectNoMemberBlocksAWrite(f)
	widgets := f.InstallCRD(f.CRD("Widget"))
	broken := f.Custom(widgets, "broken")
	settings := framework.Annotated(f.ConfigMap("settings"), v1alpha1.AnnotationSyncToken, "0123456789", v1alpha1.AnnotationOwningInventory, "other")
	child := f.Group("child", settings)
	group := f.ConfigSyncGroup("shop")
	f.Create(broken, settings, child, group)
	f.SetVerdict(broken, v1alpha1.Failed)
	f.WriteAsConfigSync(group, framework.Applied(settings), framework.Applied(broken), framework.Applied(child), framework.Applied(objects.Namespace(f.Namespace)), framework.Applied(f.ConfigMap("absent")))
	f.AwaitGroup("shop", framework.IsNotReady(v1alpha1.Failed), framework.IsStalled(v1alpha1.ReasonComponentFailed),
		framework.MemberIs("child", v1alpha1.Current), framework.MemberIs(f.Namespace, v1alpha1.Current), framework.MemberIs("absent", v1alpha1.NotFound),
		memberHasHash("settings", "0123456"), framework.MemberSays("settings", "Overlap"))

	f.ExpectNoWrites(func() { f.Must(f.Controller.Restart()) }, f.Custom(widgets, framework.SentinelPrefix+"widget"))

	f.Update(group, func() { framework.Annotated(group, v1alpha1.AnnotationStatus, v1alpha1.StatusDisabled) })
	f.Eventually("the status to be cleared", func() error {
		if status := f.GetGroup("shop").Status; status.ObservedGeneration != 0 || status.Conditions != nil || status.ResourceStatuses != nil {
			return fmt.Errorf("it is %+v", status)
		}
		return nil
	})
	f.ExpectNoWrites(func() {
		f.SetVerdict(broken, v1alpha1.Current)
		f.Must(f.Controller.Restart())
	})
	if got := f.GetGroup("shop").Spec.Resources; len(got) != 5 {
		t.Errorf("our writes changed the spec to %v", got)
	}
}

func TestRestsUnderOurCRD(t *testing.T) {
	testRestsUnderCRD(t, framework.New(t))
}
