package install

import (
	"fmt"
	"testing"

	authorizationv1 "k8s.io/api/authorization/v1"
	rbacv1 "k8s.io/api/rbac/v1"

	"rollcall.dev/rollcall/e2e/framework"
	"rollcall.dev/rollcall/internal/cli/query"
	"rollcall.dev/rollcall/internal/groupstatus"
	"rollcall.dev/rollcall/pkg/apis/kpt/v1alpha1"
)

func TestInstallInOneNamespaceHasAHeartbeatThatViewersRead(t *testing.T) {
	f := framework.New(t)
	f.Grant("viewer", f.Namespace, rbacv1.PolicyRule{APIGroups: []string{"kpt.dev"}, Resources: []string{v1alpha1.Resource}, Verbs: []string{"list"}})
	viewer := f.Cluster.User("viewer")
	f.AwaitPermission(viewer, authorizationv1.ResourceAttributes{Verb: "list", Group: "kpt.dev", Resource: v1alpha1.Resource, Namespace: f.Namespace})
	groups, err := query.NewClient(viewer)
	f.Must(err)

	// The status is right already, and names the heartbeat of an earlier install.
	earlier := f.StartController()
	expectInventoryServed(f)
	f.Must(earlier.Controller.Stop())
	written := f.GetGroup("inventory").ResourceVersion
	if output, err := runHelm(t, "install", "team", chartCopy(t), "--skip-crds", "--set=image="+installImage, "--set=singleNamespace=true",
		"--namespace="+f.Namespace, "--kubeconfig="+f.Kubeconfig(f.Cluster.Admin())); err != nil {
		t.Fatalf("helm install: %v\n%s", err, output)
	}
	runAsInstalled(f, installedDeployment(f, f.Namespace, "team-rollcall"))
	f.AwaitGroup("inventory", framework.IsReady, func(group *v1alpha1.ResourceGroup) error {
		if group.ResourceVersion == written {
			return fmt.Errorf("want a version after %s", written)
		}
		return nil
	})

	awaitReason := func(want string) {
		t.Helper()
		f.Eventually(want, func() error {
			view, err := groups.Read(f.Ctx, query.Selection{Namespace: f.Namespace})
			if err == nil && view.Trees()[0].Reason != want {
				return fmt.Errorf("it reads as %+v", view.Trees()[0])
			}
			return err
		})
	}
	f.Replicas[1].Controller.Kill()
	awaitReason(groupstatus.ReasonNotLive)
	f.Must(f.Replicas[1].Controller.Restart())
	awaitReason(v1alpha1.ReasonAllCurrent)
}

func TestInstallChartNamesTheHeartbeatsReaders(t *testing.T) {
	t.Parallel()
	all := renderChart(t, chartCopy(t), "--set=image="+installImage, "--set=heartbeatReaders={developers}")
	if subjects := all["ClusterRoleBinding/rollcall-heartbeat"].Subjects; len(subjects) != 1 || subjects[0].Kind != rbacv1.GroupKind || subjects[0].Name != "developers" {
		t.Errorf("got the subjects %+v", subjects)
	}
}
