package core

import (
	"fmt"
	"strings"
	"testing"

	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"rollcall.dev/rollcall/e2e/framework"
	"rollcall.dev/rollcall/e2e/framework/controlplane"
	"rollcall.dev/rollcall/pkg/apis/kpt/v1alpha1"
	rollcall "rollcall.dev/rollcall/pkg/apis/rollcall/v1alpha1"
)

func createRule(f *framework.Fixture, suffix string, spec rollcall.HealthRuleSpec) *rollcall.HealthRule {
	f.T.Helper()
	rule := &rollcall.HealthRule{ObjectMeta: metav1.ObjectMeta{Name: f.Namespace + "-" + suffix}, Spec: spec}
	f.Create(rule)
	return rule
}

func awaitRule(f *framework.Fixture, rule *rollcall.HealthRule, reason, text string) {
	f.T.Helper()
	f.Eventually("rule "+rule.Name, func() error {
		f.Refresh(rule)
		ready := meta.FindStatusCondition(rule.Status.Conditions, rollcall.ConditionReady)
		if rule.Status.ObservedGeneration != rule.Generation || ready.Reason != reason || !strings.Contains(ready.Message, text) {
			return fmt.Errorf("want %s with %q, got %+v", reason, text, rule.Status)
		}
		return nil
	})
}

func TestHealthRulesTakeEffectAndSayWhenTheyCannot(t *testing.T) {
	// Every controller writes the status of every rule, which other tests would notice.
	f := framework.NewWithCluster(t, controlplane.Options{})
	f.StartController()
	databases := f.InstallCRD(f.CRD("Database"))
	api := databases.Spec.Group + "/v9"
	orders, settings := f.Custom(databases, "orders"), f.ConfigMap("settings")
	f.Create(orders, settings, f.Group("shop", orders, settings))
	f.UpdateStatus(orders, func() { orders.Object["status"] = map[string]any{"lag": int64(90)} })
	f.AwaitGroup("shop", framework.IsReady)

	wide := createRule(f, "group", rollcall.HealthRuleSpec{APIVersion: api, Current: "status.lag < 10"})
	awaitRule(f, wide, rollcall.ReasonAccepted, "")
	f.AwaitGroup("shop", framework.MemberIs("orders", v1alpha1.InProgress))

	narrow := createRule(f, "kind", rollcall.HealthRuleSpec{
		APIVersion: api, Kind: "Database", Failed: "status.lag > 60", Current: "true", Message: "'lag is ' + string(status.lag)",
	})
	f.AwaitGroup("shop", framework.MemberIs("orders", v1alpha1.Failed), framework.MemberSays("orders", "lag is 90"))
	awaitRule(f, createRule(f, "rival", rollcall.HealthRuleSpec{APIVersion: api, Kind: "Database", Current: "status.lag < 10"}), rollcall.ReasonShadowed, narrow.Name)
	awaitRule(f, createRule(f, "maps", rollcall.HealthRuleSpec{APIVersion: "v1", Kind: "ConfigMap", Current: "false"}), rollcall.ReasonMetadataOnly, "")

	// Judged without the rules, even for a moment, the database would be Current.
	history := f.Record("shop")
	f.ExpectNoWrites(func() { f.Must(f.Controller.Restart()) }, f.Custom(databases, framework.SentinelPrefix+"database"))

	f.Update(narrow, func() { narrow.Spec.Failed = "status.lag >> 60" })
	awaitRule(f, narrow, rollcall.ReasonInvalidRule, "1:")
	f.AwaitGroup("shop", framework.MemberIs("orders", v1alpha1.Unknown), framework.MemberSays("orders", "InvalidRule"), framework.MemberIs("settings", v1alpha1.Current))
	history.Never("Ready", framework.IsReady)

	f.Kubectl("delete", "healthrule", wide.Name, narrow.Name, f.Namespace+"-rival")
	f.AwaitGroup("shop", framework.IsReady)
}
