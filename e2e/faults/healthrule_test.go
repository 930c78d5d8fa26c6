package faults

import (
	"net/http"
	"testing"

	"rollcall.dev/rollcall/e2e/framework"
	"rollcall.dev/rollcall/e2e/framework/proxy"
	"rollcall.dev/rollcall/pkg/apis/kpt/v1alpha1"
)

func TestUnreadableRulesMakeOnlyTheKindsThatNeedThemUnknown(t *testing.T) {
	f := framework.New(t)
	widget, settings := f.Custom(f.InstallCRD(f.CRD("Widget")), "widget"), f.ConfigMap("settings")
	f.Create(widget, settings, f.Group("shop", widget, settings))
	var heal func()
	f.StartControllerWith(framework.ControllerSetup{Prepare: func(p *proxy.Proxy) {
		heal = p.Fail(proxy.For("healthrules"), proxy.Answer{Code: http.StatusInternalServerError})
	}})
	f.AwaitGroup("shop", framework.MemberIs("settings", v1alpha1.Current), framework.MemberIs("widget", v1alpha1.Unknown), framework.MemberSays("widget", "health rules"))
	heal()
	f.AwaitGroup("shop", framework.IsReady)
}
