package core

import (
	"testing"

	"rollcall.dev/rollcall/e2e/framework"
	"rollcall.dev/rollcall/e2e/framework/controlplane"
	"rollcall.dev/rollcall/e2e/framework/simulator"
	"rollcall.dev/rollcall/pkg/apis/kpt/v1alpha1"
)

// This also covers a server that cannot stream lists, to save a control plane.
func TestRolloutByTheRealControllerManager(t *testing.T) {
	f := framework.NewWithCluster(t, controlplane.Options{APIServerFlags: []string{controlplane.NoStreamingLists}})
	_, err := f.Cluster.StartControllerManager("deployment", "replicaset")
	f.Must(err)
	f.StartController()
	web := f.Deployment("web", "web:1")
	web.Spec.Replicas = new(int32(2))
	f.Create(web, f.Group("shop", web))
	f.AwaitGroup("shop", framework.IsNotReady(v1alpha1.InProgress))

	f.SimulateWith(simulator.Options{KubeletOnly: true})
	f.AwaitGroup("shop", framework.IsReady)

	f.SetImage(web, "web:broken")
	f.AwaitGroup("shop", framework.MemberIs("web", v1alpha1.InProgress), framework.MemberSays("web", "ImagePullBackOff"), framework.MemberSays("web", "web:broken"))
	f.Update(web, func() { web.Spec.ProgressDeadlineSeconds = new(int32(1)) })
	f.AwaitGroup("shop", framework.IsStalled(v1alpha1.ReasonComponentFailed), framework.MemberIs("web", v1alpha1.Failed))

	f.Update(web, func() { web.Spec.ProgressDeadlineSeconds = nil })
	f.Kubectl("rollout", "undo", "deployment/web")
	f.AwaitGroup("shop", framework.IsReady, framework.IsNotStalled)
}
