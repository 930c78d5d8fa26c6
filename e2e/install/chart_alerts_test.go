package install

import (
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"rollcall.dev/rollcall/e2e/tools"
)

type alertRule struct{ Alert, Expr, For string }

func alertRules(t *testing.T, all installation) []alertRule {
	t.Helper()
	var spec struct{ Groups []struct{ Rules []alertRule } }
	if err := json.Unmarshal(all["PrometheusRule/rollcall"].Spec, &spec); err != nil {
		t.Fatal(err)
	}
	return spec.Groups[0].Rules
}

func TestInstallChartHasASwitchAndAThresholdForEachAlert(t *testing.T) {
	t.Parallel()
	chart, base := chartCopy(t), "--set=monitoring.enabled=true,image="+installImage
	readme, err := os.ReadFile(filepath.Join(chart, "README.md"))
	if err != nil {
		t.Fatal(err)
	}
	slower, off := base, base
	for _, rule := range alertRules(t, renderChart(t, chart, base)) {
		value := "monitoring.alerts." + rule.Alert
		slower, off = slower+","+value+".minutes=77", off+","+value+".enabled=false"
		if !strings.Contains(string(readme), "`"+value+"`") {
			t.Errorf("the chart does not list %s", value)
		}
	}
	for _, rule := range alertRules(t, renderChart(t, chart, slower)) {
		if rule.For != "77m" && (!strings.Contains(rule.Expr, ">= 77 * 60") || strings.Contains(rule.Expr, "5 * 60")) {
			t.Errorf("%s does not wait for 77 minutes: %+v", rule.Alert, rule)
		}
	}
	if _, found := renderChart(t, chart, off)["PrometheusRule/rollcall"]; found {
		t.Error("there are rules though every alert is off")
	}
}

// failedGroups has a stalled group and one whose apply failed, both since the start. It wants the alerts of minute 20.
const failedGroups = `
rule_files: [rules.json]
tests:
- interval: 1m
  input_series:
  - {series: 'rollcall_group_ready{resourcegroup="a/stalled"}', values: "0x20"}
  - {series: 'rollcall_group_ready{resourcegroup="a/unapplied"}', values: "0x20"}
  - {series: 'rollcall_group_ready_transition_timestamp_seconds{resourcegroup="a/stalled"}', values: "0x20"}
  - {series: 'rollcall_group_ready_transition_timestamp_seconds{resourcegroup="a/unapplied"}', values: "0x20"}
  - {series: 'rollcall_group_failed{resourcegroup="a/stalled"}', values: "1x20"}
  - {series: 'rollcall_group_failed{resourcegroup="a/unapplied"}', values: "1x20"}
  - {series: 'rollcall_group_stalled{resourcegroup="a/stalled"}', values: "1x20"}
  - {series: 'rollcall_group_stalled{resourcegroup="a/unapplied"}', values: "0x20"}
  - {series: 'rollcall_group_stalled_transition_timestamp_seconds{resourcegroup="a/stalled"}', values: "0x20"}
  promql_expr_test:
  - eval_time: 20m
    expr: count by (alertname, resourcegroup) (ALERTS{resourcegroup!=""})
    exp_samples:
    - {labels: '{alertname="%s", resourcegroup="a/stalled"}', value: 1}
    - {labels: '{alertname="%s", resourcegroup="a/unapplied"}', value: 1}
`

func TestInstallChartKeepsOneAlertForAFailedGroup(t *testing.T) {
	t.Parallel()
	const stalled, applyFailed, notReady = "RollcallGroupStalled", "RollcallApplyFailed", "RollcallGroupNotReady"
	promtool, err := tools.Promtool.Path()
	if err != nil {
		t.Fatal(err)
	}
	chart, dir := chartCopy(t), t.TempDir()
	for _, c := range []struct{ value, ofStalled, ofUnapplied string }{
		{stalled + ".minutes=10", stalled, applyFailed},
		{stalled + ".minutes=30", notReady, applyFailed},
		{stalled + ".enabled=false", notReady, applyFailed},
		{applyFailed + ".enabled=false", stalled, notReady},
	} {
		all := renderChart(t, chart, "--set=image="+installImage, "--set=monitoring.enabled=true,monitoring.alerts."+c.value)
		if err := errors.Join(
			os.WriteFile(filepath.Join(dir, "rules.json"), all["PrometheusRule/rollcall"].Spec, 0o600),
			os.WriteFile(filepath.Join(dir, "tests.yaml"), fmt.Appendf(nil, failedGroups, c.ofStalled, c.ofUnapplied), 0o600),
		); err != nil {
			t.Fatal(err)
		}
		if output, err := exec.Command(promtool, "test", "rules", filepath.Join(dir, "tests.yaml")).CombinedOutput(); err != nil {
			t.Errorf("with %s: %v\n%s", c.value, err, output)
		}
	}
}
