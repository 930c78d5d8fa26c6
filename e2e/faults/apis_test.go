package faults

import (
	"net/http"
	"strings"
	"testing"

	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"

	"rollcall.dev/rollcall/e2e/framework"
	"rollcall.dev/rollcall/e2e/framework/controlplane"
	"rollcall.dev/rollcall/e2e/framework/objects"
	"rollcall.dev/rollcall/pkg/apis/kpt/v1alpha1"
)

// A dead APIService shows in everyone's discovery, so these have a control plane of their own.
func TestDeadExtensionsMakeOnlyTheirOwnMembersUnknown(t *testing.T) {
	cluster := framework.NewWithCluster(t, controlplane.Options{}).Cluster
	for name, test := range map[string]func(*framework.Fixture){
		"APIService":         deadAPIService,
		"dying APIService":   dyingAPIService,
		"conversion webhook": deadConversionWebhook,
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			test(framework.On(t, cluster))
		})
	}
}

func deadAPIService(f *framework.Fixture) {
	api, settings := registerAggregatedAPI(f), f.ConfigMap("settings")
	typo := f.Group("typo")
	typo.Spec.Resources = []v1alpha1.ObjectRef{{Group: "apps", Kind: "Deploymnet", Name: "web"}}
	f.Create(settings, f.Group("shop", api.meter, settings), typo)
	history := f.Record("shop")
	address := f.Address()
	f.StartController("--metrics-addr=" + address)
	series := `rollcall_kind_failing{kind="*.` + api.meter.GroupVersionKind().Group + `",reason="DiscoveryFailed"} 1`
	alerts := func() bool { return strings.Contains(f.AwaitHTTP("http://"+address+"/metrics", http.StatusOK), series) }
	f.AwaitGroup("shop", framework.IsNotReady(v1alpha1.Unknown), framework.MemberIs("settings", v1alpha1.Current),
		framework.MemberIs("meter", v1alpha1.Unknown), framework.MemberSays("meter", api.meter.GetAPIVersion()+" is unavailable"))
	f.AwaitGroup("typo", framework.MemberIs("web", v1alpha1.NotFound))
	f.ExpectNoWrites(func() {})
	if !alerts() {
		f.T.Errorf("want the series %s", series)
	}

	serveAggregatedAPI(f, api)
	f.AwaitGroup("shop", framework.IsReady)
	history.Never("NotFound", framework.MemberIs("meter", v1alpha1.NotFound))
	if alerts() {
		f.T.Errorf("the series %s outlasts the fault", series)
	}
}

func dyingAPIService(f *framework.Fixture) {
	api := registerAggregatedAPI(f)
	stop := serveAggregatedAPI(f, api)
	f.Create(f.Group("shop", api.meter))
	f.StartController()
	f.AwaitGroup("shop", framework.IsReady)
	history := f.Record("shop")

	stop()
	f.Settle()
	f.AwaitGroup("shop", framework.IsNotReady(v1alpha1.Unknown), framework.MemberSays("meter", "APIUnavailable"))
	f.Settle()

	serveAggregatedAPI(f, api)
	f.AwaitGroup("shop", framework.IsReady)
	history.Never("NotFound", framework.MemberIs("meter", v1alpha1.NotFound))
	f.ExpectLogged(`resource="meters.`, "Cannot watch", "Watching again")
}

func deadConversionWebhook(f *framework.Fixture) {
	crd := f.InstallCRD(f.CRD("Dial"))
	dial, settings, webhook := f.Custom(crd, "dial"), f.ConfigMap("settings"), newExtensionServer(f)
	f.Create(dial, settings, f.Group("shop", dial, settings))
	f.Update(crd, func() {
		preferred := objects.CRDVersion("v2")
		preferred.Storage = false
		crd.Spec.Versions = append(crd.Spec.Versions, preferred)
		crd.Spec.Conversion = &apiextensionsv1.CustomResourceConversion{
			Strategy: apiextensionsv1.WebhookConverter,
			Webhook: &apiextensionsv1.WebhookConversion{
				ConversionReviewVersions: []string{"v1"},
				ClientConfig:             &apiextensionsv1.WebhookClientConfig{URL: new("https://" + webhook.address), CABundle: webhook.certPEM},
			},
		}
	})
	f.Must(f.Cluster.AwaitCRD(f.Ctx, crd.Name))
	history := f.Record("shop")
	f.StartController()
	unknown := framework.AllOf(framework.IsNotReady(v1alpha1.Unknown), framework.MemberIs("settings", v1alpha1.Current),
		framework.MemberSays("dial", "ConversionFailed"), framework.MemberSays("dial", "conversion webhook"))
	f.AwaitGroup("shop", unknown)
	f.ExpectNoWrites(func() {})

	stop := serveExtension(f, webhook, convertByRenaming)
	f.AwaitGroup("shop", framework.IsReady)

	// The API server calls the webhook, and so loses it, only when an object changes.
	stop()
	f.SetVerdict(dial, v1alpha1.Failed)
	f.AwaitGroup("shop", unknown)
	serveExtension(f, webhook, convertByRenaming)
	f.AwaitGroup("shop", framework.MemberIs("dial", v1alpha1.Failed))
	history.Never("NotFound", framework.MemberIs("dial", v1alpha1.NotFound))
	f.ExpectLogged(`resource="dials.`, "Cannot watch", "Watching again", "Cannot watch", "Watching again")
}
