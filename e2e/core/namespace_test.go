package core

import (
	"context"
	"testing"

	authorizationv1 "k8s.io/api/authorization/v1"
	rbacv1 "k8s.io/api/rbac/v1"

	"rollcall.dev/rollcall/e2e/framework"
	"rollcall.dev/rollcall/e2e/framework/objects"
	"rollcall.dev/rollcall/pkg/apis/kpt/v1alpha1"
)

// startWithOnlyARole runs a controller that may read its namespace and write
// the status of groups there, and nothing else.
func startWithOnlyARole(f *framework.Fixture) {
	f.T.Helper()
	user := f.Namespace
	f.Grant(user, f.Namespace,
		rbacv1.PolicyRule{APIGroups: []string{"*"}, Resources: []string{"*"}, Verbs: []string{"get", "list", "watch"}},
		rbacv1.PolicyRule{APIGroups: []string{"kpt.dev"}, Resources: []string{"resourcegroups/status"}, Verbs: []string{"update", "patch"}})
	identity := f.Cluster.User(user)
	f.AwaitPermission(identity, authorizationv1.ResourceAttributes{Namespace: f.Namespace, Verb: "list", Resource: "configmaps"})
	f.StartControllerWith(framework.ControllerSetup{Identity: identity, Unfiltered: true, Flags: []string{"--namespace=" + f.Namespace}})
}

func TestOneNamespaceWithOnlyARole(t *testing.T) {
	f := framework.New(t)
	other := f.NewNamespace()
	here, elsewhere := f.ConfigMap("here"), objects.ConfigMap(other, "elsewhere")
	foreign := objects.Group(other, "foreign")
	f.Create(here, elsewhere, foreign)
	t.Cleanup(func() { f.Must(f.Client.Delete(context.Background(), foreign)) })
	startWithOnlyARole(f)

	reaching := f.Group("reaching", here, elsewhere, objects.Namespace(other))
	reaching.Spec.Subgroups = []v1alpha1.GroupRef{{Namespace: other, Name: "foreign"}}
	f.Create(f.Group("local", here), reaching)
	f.AwaitGroup("local", framework.IsReady)
	f.AwaitGroup("reaching", framework.IsNotReady(v1alpha1.Unknown), framework.MemberIs("here", v1alpha1.Current),
		framework.MemberIs("elsewhere", v1alpha1.Unknown), framework.MemberIs(other, v1alpha1.Unknown), framework.SubgroupIs("foreign", v1alpha1.Unknown))

	f.Delete(here)
	f.AwaitGroup("local", framework.MemberIs("here", v1alpha1.NotFound))
	if unserved := f.GetGroup(other + "/foreign"); len(unserved.Status.Conditions) > 0 {
		t.Errorf("a group in another namespace was served: %s", framework.DescribeGroup(unserved))
	}
}

func TestLateCRDIsFoundWithoutWatchingCRDs(t *testing.T) {
	f := framework.New(t)
	startWithOnlyARole(f)
	crd := f.CRD("Widget")
	widget := f.Custom(crd, "widget")
	f.Create(f.Group("shop", widget))
	f.AwaitGroup("shop", framework.MemberIs("widget", v1alpha1.NotFound))

	f.InstallCRD(crd)
	f.Create(widget)
	f.AwaitGroup("shop", framework.IsReady)
}
