package health_test

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"rollcall.dev/rollcall/pkg/health"
)

// in is a time, as a fixture spells it.
func in(d time.Duration) string { return "'" + now.Add(d).Format(time.RFC3339Nano) + "'" }

// future spells a verdict and all that time makes of it, as "InProgress, Failed at 1m0s".
func future(v health.Verdict) string {
	text := string(v.Status)
	for ; v.Next != nil; v = v.Next.Verdict {
		text += fmt.Sprintf(", %s at %s", v.Next.Verdict.Status, v.Next.At.Sub(now))
	}
	return text
}

func TestRulesCarryTheMomentsThatChangeThem(t *testing.T) {
	t.Parallel()
	const notReady = `status.conditions.exists(c, c.status == 'False' && `
	created := `metadata: {creationTimestamp: ` + in(-20*time.Second) + `}, `
	down := `status: {conditions: [{type: Up, status: "False", lastTransitionTime: ` + in(-10*time.Second) + `}]}`
	for _, tc := range []struct{ failed, body, want string }{
		{"passed(status.end)", `status: {end: ` + in(time.Hour+time.Nanosecond) + `}`, "Current, Failed at 1h0m0.000000001s"},
		{"passed(status.end)", `status: {end: NOW}`, "Failed"},
		{"passed(status.end)", `status: {}`, "InProgress"},
		{"passed(status.?end)", created + `status: {}`, "Current"},
		{"passed(status.end)", `status: {end: null}`, "Current"},
		{"passed(status.end)", `status: {end: '0001-01-01T00:00:00Z'}`, "Current"},
		{"passed(status.end)", `status: {end: tomorrow}`, "Unknown"},
		{"passed(status.end)", `status: {end: 7}`, "Unknown"},
		{"passed(timestamp(status.end) - duration('10m'))", `status: {end: ` + in(time.Hour) + `}`, "Current, Failed at 50m0s"},
		{"passed(status.a) && !passed(status.b)", `status: {a: ` + in(time.Minute) + `, b: ` + in(time.Hour) + `}`, "Current, Failed at 1m0s, Current at 1h0m0s"},
		{"passed(status.a) && passed(status.b)", `status: {a: ` + in(time.Minute) + `, b: ` + in(time.Hour) + `}`, "Current, Failed at 1h0m0s"},
		{"passed(status.a) && false", `status: {a: ` + in(time.Minute) + `}`, "Current"},
		{notReady + "lasted(c, '1m'))", created + down, "Current, Failed at 50s"},
		{notReady + "lasted(c, duration('10s')))", down, "Failed"},
		{notReady + "lasted(c, 'soon'))", down, "Unknown"},
		{notReady + "lasted(c, 60))", down, "Unknown"},
		{notReady + "lasted(c, '1m'))", created + `status: {conditions: [{status: "False"}]}`, "Current, Failed at 40s"},
		{notReady + "lasted(c, '1m'))", `status: {conditions: [{status: "False"}]}`, "Current"},
		{notReady + "stuck(c))", down, "Current, Failed at 4m50s"},
		{notReady + "stuck(c))", `metadata: {annotations: {rollcall.dev/stuck-after: 1h}}, ` + down, "Current, Failed at 59m50s"},
		{"stuck(status.?since)", created + `status: {}`, "Current, Failed at 4m40s"},
		{"now == 1 && passed == 2 && stuck == 3 && lasted == 4", `now: 1, passed: 2, stuck: 3, lasted: 4`, "Failed"},
		{"now == 1", ``, "InProgress"},
		{"passed(passed)", `passed: ` + in(time.Minute) + `, '@clock': 1`, "Current, Failed at 1m0s"},
	} {
		judge, obj := widgetJudge(t, spec{Failed: tc.failed, Current: "true"}), object(t, widget, tc.body)
		v := judge.Judge(obj, health.Facts{Now: now, StuckAfter: 5 * time.Minute})
		if got := future(v); got != tc.want {
			t.Errorf("%s on {%s}: got %s (%s), want %s", tc.failed, tc.body, got, v.Message, tc.want)
		}
		for next := v.Next; next != nil; next = next.Verdict.Next {
			for _, at := range []time.Time{next.At.Add(-time.Nanosecond), next.At} {
				if got, want := judge.Judge(obj, health.Facts{Now: at, StuckAfter: 5 * time.Minute}), v.At(at); future(got) != future(want) {
					t.Errorf("%s at %s: got %s, but %s was foretold", tc.failed, at, future(got), future(want))
				}
			}
		}
	}
}

func TestRuleNamesABadTime(t *testing.T) {
	t.Parallel()
	checkRows(t, widgetJudge(t, spec{Failed: "stuck(status.since)", Current: "false", Message: "'down'"}), widget, []row{
		{"text", `status: {since: yesterday}`, `Unknown RuleError: rule widgets: spec.failed: "yesterday" is not a time such as '2030-01-31T12:00:00Z'`},
	})
	obj := object(t, widget, `metadata: {annotations: {rollcall.dev/stuck-after: soon}}, status: {since: NOW}`)
	v := widgetJudge(t, spec{Failed: "stuck(status.since)", Current: "false"}).Judge(obj, health.Facts{Now: now})
	if future(v) != "InProgress, Failed at 10m0s" || !strings.Contains(v.Message, "stuck-after") {
		t.Errorf("with a bad annotation: got %s: %s", future(v), v.Message)
	}
}

func TestRuleLooksABoundedWayAhead(t *testing.T) {
	t.Parallel()
	var ends []string
	for i := range 100 {
		ends = append(ends, in(time.Duration(i+1)*time.Minute))
	}
	obj := object(t, widget, `status: {ends: [`+strings.Join(ends, ",")+`]}`)
	v := widgetJudge(t, spec{Failed: "status.ends.all(e, passed(e))", Current: "true"}).Judge(obj, health.Facts{Now: now})
	if got, want := future(v), "Current, Unknown at 1h4m0s"; got != want {
		t.Errorf("got %s, want %s", got, want)
	}
}
