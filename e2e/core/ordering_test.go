package core

import (
	"errors"
	"testing"

	appsv1 "k8s.io/api/apps/v1"

	"rollcall.dev/rollcall/e2e/framework"
	"rollcall.dev/rollcall/e2e/framework/proxy"
	"rollcall.dev/rollcall/pkg/apis/kpt/v1alpha1"
)

// Watches of different kinds are not ordered, so a group's new revision can
// reach the controller before the change to a member that came first.

func TestNewGenerationIsNotReadyOnAHeldKindsOldState(t *testing.T) {
	t.Parallel()
	cases := map[string]struct {
		change func(*framework.Fixture, *appsv1.Deployment)
		want   v1alpha1.Status
	}{
		"changed": {func(f *framework.Fixture, web *appsv1.Deployment) { f.SetImage(web, "web:broken") }, v1alpha1.InProgress},
		"deleted": {func(f *framework.Fixture, web *appsv1.Deployment) { f.Delete(web) }, v1alpha1.NotFound},
		"replaced": {func(f *framework.Fixture, web *appsv1.Deployment) {
			f.Delete(web)
			f.Create(f.Deployment("web", "web:broken"))
		}, v1alpha1.InProgress},
	}
	for name, c := range cases {
		t.Run(name, func(t *testing.T) {
			f := framework.New(t)
			group, web := readyWebShop(f)
			history := f.Record("shop")

			release := f.Proxy.Hold("deployments")
			c.change(f, web)
			reviseAndAwaitConfirmation(f, group)
			release()

			f.AwaitGroup("shop", framework.IsNotReady(c.want))
			history.Never("Ready at the new generation", framework.GenerationAtLeast(group.Generation), framework.IsObserved, framework.IsReady)
		})
	}
}

func TestNewGenerationIsReadyOnceTheHeldKindCatchesUp(t *testing.T) {
	f := framework.New(t)
	group, web := readyWebShop(f)
	history := f.Record("shop")

	release := f.Proxy.Hold("deployments")
	f.SetImage(web, "web:2")
	reviseAndAwaitConfirmation(f, group)
	history.Never("Ready while the rollout is unseen", framework.GenerationAtLeast(group.Generation), framework.IsObserved, framework.IsReady)
	release()

	f.AwaitGroup("shop", framework.IsReady)
}

func TestNewGenerationIsReadyIfTheHeldKindDidNotChange(t *testing.T) {
	f := framework.New(t)
	group, _ := readyWebShop(f)

	defer f.Proxy.Hold("deployments")()
	reviseAndAwaitConfirmation(f, group)

	f.AwaitGroup("shop", framework.IsReady)
}

func TestAParentsNewGenerationIsNotReadyOnTheOldStateOfItsSubtree(t *testing.T) {
	f := framework.New(t)
	_, web := readyWebShop(f)
	f.Create(f.Parent("region", "shop"), f.Parent("fleet", "region"))
	fleet := f.AwaitGroup("fleet", framework.IsReady)
	history := f.Record("fleet")

	release := f.Proxy.Hold("deployments")
	f.SetImage(web, "web:broken")
	reviseAndAwaitConfirmation(f, fleet)
	release()

	f.AwaitGroup("fleet", framework.IsNotReady(v1alpha1.InProgress))
	history.Never("Ready at the new generation", framework.GenerationAtLeast(fleet.Generation), framework.IsObserved, framework.IsReady)
}

func readyWebShop(f *framework.Fixture) (*v1alpha1.ResourceGroup, *appsv1.Deployment) {
	f.T.Helper()
	f.Simulate()
	f.StartController()
	web := f.Deployment("web", "web:1")
	f.Create(web, f.Group("shop", web))
	return f.AwaitGroup("shop", framework.IsReady), web
}

// reviseAndAwaitConfirmation gives the group a new generation, and returns once
// the controller has asked the server about Deployments and acted on the answer.
func reviseAndAwaitConfirmation(f *framework.Fixture, group *v1alpha1.ResourceGroup) {
	f.T.Helper()
	mark := f.Proxy.Mark()
	f.Update(group, func() { group.Spec.Descriptor = &v1alpha1.Descriptor{Revision: "2"} })
	f.Eventually("the controller to confirm what it knows", func() error {
		for _, r := range f.Proxy.Since(mark).Where(proxy.For("deployments", "list")) {
			if r.MetadataOnly && r.Code != 0 {
				return nil
			}
		}
		return errors.New("it has not listed the metadata of Deployments")
	})
	f.Settle()
}
