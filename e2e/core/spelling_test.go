package core

import (
	"fmt"
	"strings"
	"testing"

	"rollcall.dev/rollcall/e2e/framework"
	"rollcall.dev/rollcall/e2e/framework/objects"
	"rollcall.dev/rollcall/pkg/apis/kpt/v1alpha1"
)

// entriesAre wants one entry in the state for each member, in order and spelt as in the spec.
func entriesAre(state v1alpha1.Status) framework.GroupCheck {
	return func(group *v1alpha1.ResourceGroup) error {
		entries := group.Status.ResourceStatuses
		if len(entries) != len(group.Spec.Resources) {
			return fmt.Errorf("want %d entries", len(group.Spec.Resources))
		}
		for i, member := range group.Spec.Resources {
			if entries[i].ObjectRef != member || entries[i].Status != state {
				return fmt.Errorf("want entry %d to be %+v and %s", i, member, state)
			}
		}
		return nil
	}
}

func createGroupOf(f *framework.Fixture, name string, members ...v1alpha1.ObjectRef) {
	f.T.Helper()
	group := f.Group(name)
	group.Spec.Resources = members
	f.Create(group)
}

func TestMembersAsPeopleTypeThem(t *testing.T) {
	f := framework.New(t)
	f.Simulate()
	f.StartController()
	web, settings := f.Deployment("web", "web:1"), f.ConfigMap("settings")
	f.Create(web, settings)

	createGroupOf(f, "typed",
		objects.Ref(web),
		objects.Ref(web),
		v1alpha1.ObjectRef{Group: "apps", Kind: "deployment", Name: "web"},
		v1alpha1.ObjectRef{Group: "apps", Kind: "deployments", Name: "web"},
		v1alpha1.ObjectRef{Group: "apps", Kind: "deploy", Name: "web"},
		v1alpha1.ObjectRef{Group: " apps ", Kind: " Deployment ", Namespace: " " + f.Namespace + " ", Name: " web "},
		v1alpha1.ObjectRef{Group: "apps/v1", Kind: "Deployment", Name: "web"},
		v1alpha1.ObjectRef{Kind: "Deployment", Name: "web"},
		v1alpha1.ObjectRef{Group: "core", Kind: "ConfigMap", Name: "settings"},
		v1alpha1.ObjectRef{Group: "v1", Kind: "cm", Name: "settings"},
	)
	createGroupOf(f, "scoped", v1alpha1.ObjectRef{Kind: "Namespace", Namespace: "ignored", Name: f.Namespace})
	f.AwaitGroup("typed", entriesAre(v1alpha1.Current), framework.IsReady, framework.ConditionSays(v1alpha1.ConditionReady, "2/2 current"))
	f.AwaitGroup("scoped", entriesAre(v1alpha1.Current))
	f.ExpectNoWrites(func() {})

	f.Delete(web, settings)
	f.AwaitGroup("typed", entriesAre(v1alpha1.NotFound), framework.ConditionSays(v1alpha1.ConditionReady, "0/2 current"))
}

func TestMisspeltKindGetsASuggestion(t *testing.T) {
	f := framework.New(t)
	f.StartController()
	createGroupOf(f, "typo", v1alpha1.ObjectRef{Group: "apps", Kind: "Deploymnet", Name: "web"})
	f.AwaitGroup("typo", entriesAre(v1alpha1.NotFound), framework.MemberSays("web", "Deploymnet"), framework.MemberSays("web", "Deployment"))
}

func TestKindOfSeveralAPIGroupsNeedsItsGroup(t *testing.T) {
	f := framework.New(t)
	kind := "Twin" + f.Namespace[strings.LastIndex(f.Namespace, "-")+1:]
	first := f.InstallCRD(f.CRD(kind))
	f.StartController()
	f.Create(f.Custom(first, "twin"))
	createGroupOf(f, "lenient", v1alpha1.ObjectRef{Kind: kind, Name: "twin"})
	createGroupOf(f, "exact", v1alpha1.ObjectRef{Group: first.Spec.Group, Kind: kind, Name: "twin"})
	f.AwaitGroup("lenient", framework.IsReady)

	second := f.InstallCRD(objects.CRD(f.Namespace+".example.org", kind))
	f.AwaitGroup("lenient", entriesAre(v1alpha1.Unknown), framework.MemberSays("twin", first.Spec.Group), framework.MemberSays("twin", second.Spec.Group))
	f.AwaitGroup("exact", framework.IsReady)

	f.Delete(second)
	f.AwaitGroup("lenient", framework.IsReady)
}

func TestExactKindWinsOverALenientOne(t *testing.T) {
	f := framework.New(t)
	// The short name of one kind is the other kind's own name.
	lookalike := f.CRD("Gadget")
	lookalike.Spec.Names.ShortNames = []string{"widget"}
	exact := f.CRD("Widget")
	exact.Spec.Names.Singular = "onewidget"
	f.InstallCRD(lookalike)
	f.InstallCRD(exact)
	f.StartController()
	widget := f.Custom(exact, "thing")
	f.Create(widget, f.Custom(lookalike, "thing"))
	f.SetVerdict(widget, v1alpha1.Failed)

	f.Create(f.Group("shop", widget))
	f.AwaitGroup("shop", entriesAre(v1alpha1.Failed))
}
