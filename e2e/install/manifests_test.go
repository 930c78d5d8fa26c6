package install

import (
	"net/http"
	"slices"
	"testing"

	appsv1 "k8s.io/api/apps/v1"
	authorizationv1 "k8s.io/api/authorization/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"rollcall.dev/rollcall/e2e/framework"
	"rollcall.dev/rollcall/e2e/framework/controlplane"
	"rollcall.dev/rollcall/e2e/framework/proxy"
	"rollcall.dev/rollcall/pkg/apis/kpt/v1alpha1"
)

func TestControllerRunsAsTheBaseManifestsInstallIt(t *testing.T) {
	const namespace = "rollcall-system"
	f := framework.NewWithCluster(t, controlplane.Options{})
	_, err := f.Cluster.Kubectl(f.Ctx, "", "apply", "--kustomize=../../manifests/base")
	f.Must(err)
	deployments := &appsv1.DeploymentList{}
	f.Must(f.Client.List(f.Ctx, deployments, client.InNamespace(namespace)))
	if len(deployments.Items) != 1 {
		t.Fatalf("want one Deployment in %s, got %d", namespace, len(deployments.Items))
	}
	pod := deployments.Items[0].Spec.Template.Spec
	identity, err := f.Cluster.ServiceAccount(f.Ctx, namespace, pod.ServiceAccountName)
	f.Must(err)
	f.AwaitPermission(identity, authorizationv1.ResourceAttributes{Verb: "list", Resource: "configmaps"})

	// Outside a pod it has no namespace of its own, and the ports are not ours to take.
	flags := append(slices.Clone(pod.Containers[0].Args), "--leader-elect-namespace="+namespace, "--metrics-addr=0", "--health-addr=0")
	f.StartControllerWith(framework.ControllerSetup{Identity: identity, Unfiltered: true, Flags: flags})
	f.Simulate()
	secret := &corev1.Secret{ObjectMeta: metav1.ObjectMeta{Namespace: f.Namespace, Name: "password"}}
	web, widget := f.Deployment("web", "web:broken"), f.Custom(f.InstallCRD(f.CRD("Widget")), "widget")
	f.Create(secret, web, widget, f.Group("shop", secret, web, widget))
	f.AwaitGroup("shop", framework.MemberSays("web", "ImagePullBackOff"), framework.MemberIs("password", v1alpha1.Current))
	f.SetImage(web, "web:1")
	f.AwaitGroup("shop", framework.IsReady)
	f.Must(f.Controller.Stop())

	if denied := f.Proxy.Requests().Where(func(r proxy.Request) bool { return r.Code == http.StatusForbidden }); len(denied) > 0 {
		t.Errorf("RBAC denied:\n%s", denied)
	}
	for _, action := range []authorizationv1.ResourceAttributes{
		{Verb: "update", Group: "apps", Resource: "deployments", Namespace: namespace},
		{Verb: "create", Resource: "secrets", Namespace: namespace},
		{Verb: "delete", Group: "kpt.dev", Resource: "resourcegroups", Namespace: f.Namespace},
		{Verb: "update", Group: "coordination.k8s.io", Resource: "leases", Namespace: f.Namespace},
	} {
		if f.May(identity, action) {
			t.Errorf("the controller may %s %s in %s", action.Verb, action.Resource, action.Namespace)
		}
	}

	f.Kubectl("label", "namespace", f.Namespace, "pod-security.kubernetes.io/enforce=restricted")
	if err := f.Client.Create(f.Ctx, &corev1.Pod{ObjectMeta: metav1.ObjectMeta{Namespace: f.Namespace, Name: "rollcall"}, Spec: pod}); err != nil {
		t.Errorf("the pod is not admitted under the restricted profile: %v", err)
	}
}
