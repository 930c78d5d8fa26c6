package core

import (
	"cmp"
	"errors"
	"testing"

	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"rollcall.dev/rollcall/e2e/framework"
	"rollcall.dev/rollcall/e2e/framework/objects"
	"rollcall.dev/rollcall/pkg/apis/kpt/v1alpha1"
)

func TestCRDComesLateLeavesAndReturns(t *testing.T) {
	f := framework.New(t)
	f.StartController()
	crd := f.CRD("Widget")
	f.Create(f.Group("shop", f.Custom(crd, "widget")))
	f.AwaitGroup("shop", framework.MemberIs("widget", v1alpha1.NotFound), framework.MemberSays("widget", "Widget"))

	f.InstallCRD(crd)
	f.Create(f.Custom(crd, "widget"))
	f.AwaitGroup("shop", framework.IsReady)

	removeCRD(f, crd)
	f.AwaitGroup("shop", framework.MemberIs("widget", v1alpha1.NotFound), framework.MemberSays("widget", "Widget"))

	// It returns with another scope, so that nothing of the old kind may be reused.
	f.Client = f.ClientFor(f.Cluster.Admin()) // The shared client remembers the old scope.
	crd = f.CRD("Widget")
	crd.Spec.Scope = apiextensionsv1.ClusterScoped
	widget := f.Custom(f.InstallCRD(crd), "widget")
	f.Create(widget)
	f.SetVerdict(widget, v1alpha1.Failed)
	f.AwaitGroup("shop", framework.MemberIs("widget", v1alpha1.Failed))
}

func TestCRDChangesItsServedVersion(t *testing.T) {
	f := framework.New(t)
	crd := f.InstallCRD(f.CRD("Widget"))
	f.StartController()
	f.Create(f.Custom(crd, "widget"), f.Group("shop", f.Custom(crd, "widget")))
	f.AwaitGroup("shop", framework.IsReady)
	history := f.Record("shop")

	f.Update(crd, func() {
		crd.Spec.Versions[0].Served, crd.Spec.Versions[0].Storage = false, false
		crd.Spec.Versions = append(crd.Spec.Versions, objects.CRDVersion("v2"))
	})
	f.Must(f.Cluster.AwaitCRD(f.Ctx, crd.Name))
	widget := f.Custom(crd, "widget")
	f.SetVerdict(widget, v1alpha1.Failed)
	f.AwaitGroup("shop", framework.MemberIs("widget", v1alpha1.Failed))
	f.SetVerdict(widget, v1alpha1.Current)
	f.AwaitGroup("shop", framework.IsReady)

	history.Never("NotFound for a member that exists", framework.MemberIs("widget", v1alpha1.NotFound))
}

func removeCRD(f *framework.Fixture, crd *apiextensionsv1.CustomResourceDefinition) {
	f.T.Helper()
	f.Delete(crd)
	f.Eventually("the CRD to go", func() error {
		err := f.Client.Get(f.Ctx, client.ObjectKeyFromObject(crd), &apiextensionsv1.CustomResourceDefinition{})
		if apierrors.IsNotFound(err) {
			return nil
		}
		return cmp.Or(err, errors.New("it still exists"))
	})
}
