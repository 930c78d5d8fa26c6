package mirrors

import (
	"fmt"
	"strings"
	"testing"

	corev1 "k8s.io/api/core/v1"

	"rollcall.dev/rollcall/e2e/framework"
	"rollcall.dev/rollcall/pkg/apis/kpt/v1alpha1"
)

func TestMirroredGroupsAndTheirRecordsCountTowardTheMemberLimit(t *testing.T) {
	f := framework.New(t)
	f.StartControllerWith(framework.ControllerSetup{Unfiltered: true, Flags: []string{"--namespace=" + f.Namespace, "--mirror=helm", "--max-namespace-members=100"}})
	release := func(name string, version, members int) *corev1.Secret {
		var manifest strings.Builder
		for i := range members {
			fmt.Fprintf(&manifest, "---\n{apiVersion: v1, kind: ConfigMap, metadata: {name: absent-%d}}\n", i)
		}
		return releaseSecret(f, name, version, "deployed", manifest.String())
	}
	pastLimit := framework.AllOf(framework.IsNotReady(v1alpha1.Unknown), framework.ConditionSays(v1alpha1.ConditionReady, "limit of 100 members"))
	f.Create(f.ConfigMap("settings"), releaseSecret(f, "shop", 1, "deployed", settingsManifest))
	f.AwaitGroup("release-shop", framework.IsReady)

	// The first has no room as a group, and the second not even as a record.
	first := release("first", 1, 200)
	f.Create(first, release("second", 1, 200))
	refused := f.AwaitGroup("release-first", pastLimit)
	f.AwaitGroup("release-second", framework.IsNotReady(v1alpha1.Unknown), sourceIs(v1alpha1.Unknown, "TooLarge"), mirrorsMembers())
	f.Update(refused, func() { refused.Annotations["example.com/note"] = "kept" })
	f.ExpectNoWrites(func() { f.Must(f.Controller.Restart()) })

	f.Create(releaseSecret(f, "shop", 2, "deployed", settingsManifest))
	f.AwaitGroup("release-shop", framework.IsReady, mirrorsRevision("2"))

	f.Create(releaseSecret(f, "first", 2, "deployed", settingsManifest))
	f.Delete(first)
	if shrunk := f.AwaitGroup("release-first", framework.IsReady, mirrorsRevision("2")); shrunk.Annotations["example.com/note"] != "kept" {
		t.Errorf("the annotations are %v", shrunk.Annotations)
	}
	f.AwaitGroup("release-second", pastLimit, sourceIs(v1alpha1.Current, ""))
}
