package groupstatus

import (
	"strings"
	"testing"

	kpt "rollcall.dev/rollcall/pkg/apis/kpt/v1alpha1"
)

func TestAReleaseIsAwaitedByNumberOrVersion(t *testing.T) {
	const commit = "0123abc4567890123456789012345678901234ef"
	for _, c := range []struct {
		app, awaited string
		want         State
		says         string
	}{
		{"v7.1", "3", Ready, ""},
		{"v7.1", "1.0.0", Ready, ""},
		{"v7.1", "v7.1", Ready, ""},
		{"v7.1", "chart=1.0.0", Ready, ""},
		{"v7.1", "app=1.0.0", NotReady, ""},
		{"v7.1", "chart=v7.1", NotReady, ""},
		{"v7.1", "1.0", NotReady, ""},
		{"", "app=", NotReady, ""},
		{commit[:7], commit, Ready, ""},
		{"20300101", "20300101", Ready, ""},
		{"4", "4", NotReady, "ask for app=4"},
		{"4", "app=4", Ready, ""},
		{"v7.1", "2", Failed, "revision 2 failed, and was replaced by 3: a hook failed"},
		{"v7.1", "2.0.0", Failed, "revision 2 failed"},
		{"v7.1", "app=3", Failed, "revision 2 failed"},
		{"v7.1", "1", NotReady, ""},
	} {
		source := Source{Status: kpt.Current, Release: &Release{
			Versions: Versions{ChartVersion: "1.0.0", AppVersion: c.app},
			Failed:   []FailedRevision{{Revision: "2", Versions: Versions{ChartVersion: "2.0.0", AppVersion: "3"}, Message: "a hook failed"}},
		}}
		object := &kpt.ResourceGroup{Spec: kpt.ResourceGroupSpec{Descriptor: &kpt.Descriptor{Revision: "3"}}}
		object.Name, object.Annotations = "release-shop", map[string]string{kpt.AnnotationSourceStatus: source.Annotation()}
		group := NewGroup(object)
		node := Index{group.Ref(): {Group: group}}.Tree(group.Ref())
		if got := node.RequireRevision(c.awaited, false); got != c.want || !strings.Contains(node.Message, c.says) {
			t.Errorf("app version %q, awaiting %q: want %s, got %s: %s", c.app, c.awaited, c.want, got, node.Message)
		}
	}
}
