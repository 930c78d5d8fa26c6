package health_test

import (
	"errors"
	"strings"
	"testing"

	"k8s.io/apimachinery/pkg/runtime/schema"

	rollcallv1alpha1 "rollcall.dev/rollcall/pkg/apis/rollcall/v1alpha1"
	"rollcall.dev/rollcall/pkg/health"
)

type spec = rollcallv1alpha1.HealthRuleSpec

func widgetJudge(t testing.TB, s spec) *health.Judge {
	t.Helper()
	s.APIVersion, s.Kind = "example.com/v9", "Widget"
	rule := health.CompileRule("widgets", s)
	if err := rule.Err(); err != nil {
		t.Fatal(err)
	}
	return health.NewJudge(rule)
}

func TestRuleExpressionsAreTriedInOrder(t *testing.T) {
	t.Parallel()
	judge := widgetJudge(t, spec{InProgress: "status.a", Failed: "status.b", Current: "status.c", Message: "'note ' + status.note"})
	checkRows(t, judge, widget, []row{
		{"inProgress first", `status: {a: true, b: true, c: true}`, "InProgress RuleInProgress"},
		{"then failed", `status: {a: false, b: true, c: true, note: x}`, "Failed RuleFailed: note x"},
		{"then current", `status: {a: false, b: false, c: true, note: x, phase: Failed}`, "Current"},
		{"none holds", `status: {a: false, b: false, c: false}`, "InProgress RuleNotMet"},
		{"the object's own reason", `status: {a: false, b: true, phase: Broken, note: x}`, "Failed Broken: note x"},
		{"stale", `metadata: {generation: 2}, status: {observedGeneration: 1, a: false, b: true}`, "InProgress LatestGenerationNotObserved"},
		{"no status", ``, "InProgress RuleNotMet: the rule's inProgress expression waits: status is not there yet"},
		{"null status", `status: null`, "InProgress RuleNotMet"},
		{"no field", `status: {a: false}`, "InProgress RuleNotMet: the rule's failed expression waits: b is not there yet"},
		{"not a bool", `status: {a: 1}`, "Unknown RuleError: rule widgets: spec.inProgress: gives int, want bool"},
	})
}

func TestRuleLanguage(t *testing.T) {
	t.Parallel()
	const body = `data: {key: aGk=}, status: {tags: [a, b], none: [], two: 2, nothing: null}`
	for source, want := range map[string]string{
		"status.?absent.orValue(1) == 1":                                    "Current",
		"kind.lowerAscii().split('d').size() == 2":                          "Current",
		"sets.contains(status.tags, ['a'])":                                 "Current",
		"string(base64.decode(data.key)) == 'hi'":                           "Current",
		"status.two > 1.5 && type(status.two) == int":                       "Current",
		"status.tags.exists(status, status == 'a')":                         "Current",
		"kind" + strings.Repeat(".replace('', 'abcdefgh')", 12) + " == ''":  "Unknown RuleError",
		"status.none[0] == 1":                                               "InProgress",
		"status.nothing.all(x, x)":                                          "InProgress",
		"status.tags.all(t, spec.x == t)":                                   "InProgress",
		"status.two / 0 == 1":                                               "Unknown RuleError",
		"status.two.startsWith('a')":                                        "Unknown RuleError",
		strings.Repeat("[1,2,3,4,5,6,7,8,9].all(x, ", 9) + "x > 0)))))))))": "Unknown RuleError",
	} {
		checkRows(t, widgetJudge(t, spec{Current: source}), widget, []row{{source, body, want}})
	}
}

func TestInvalidRuleMakesItsKindsUnknown(t *testing.T) {
	t.Parallel()
	for want, s := range map[string]spec{
		"spec.current: 1:16: Syntax error":           {Current: "status.ready === true"},
		"spec.failed: 2:22: undeclared reference to": {Current: "true", Failed: "true &&\nstatus.phase.beginsWi('x')"},
		"spec.current: 1:1: gives string, want bool": {Current: "'True'"},
		"spec.message: 1:1: gives int, want string":  {Current: "true", Message: "1"},
		"spec.current: an expression is required":    {Current: " "},
		"spec.inProgress: 1:1: error parsing regexp": {Current: "true", InProgress: "status.x.matches('(')"},
	} {
		s.APIVersion = "example.com/v1"
		rule := health.CompileRule("typo", s)
		if err := rule.Err(); err == nil || !strings.HasPrefix(err.Error(), want) {
			t.Errorf("got error %v, want %s", err, want)
		}
		checkRows(t, health.NewJudge(rule), widget, []row{{want, `status: {phase: Ready}`, "Unknown InvalidRule"}})
	}
	if err := health.CompileRule("bad", spec{APIVersion: "Example Com/v1", Current: "true"}).Err(); err == nil {
		t.Error("an apiVersion that names no group was accepted")
	}
}

func TestWhichRuleDecides(t *testing.T) {
	t.Parallel()
	rule := func(name, apiVersion, kind string) *health.Rule {
		return health.CompileRule(name, spec{APIVersion: apiVersion, Kind: kind, Current: "false"})
	}
	group, kind, rival := rule("a", "example.com", ""), rule("b", "example.com/v1", "Widget"), rule("c", "example.com/v2", "Widget")
	core, secret := rule("core", "v1", ""), rule("secret", "v1", "Secret")
	if !errors.Is(secret.Err(), health.ErrMetadataOnly) {
		t.Errorf("a rule for Secrets has error %v", secret.Err())
	}
	for _, judge := range []*health.Judge{health.NewJudge(group, kind, rival, core, secret), health.NewJudge(secret, core, rival, kind, group)} {
		for gk, want := range map[string]*health.Rule{
			"Widget.example.com": kind, "Gadget.example.com": group, "Widget.other.com": nil, "Service": core, "Secret": nil, "ConfigMap": nil,
		} {
			if got := judge.RuleFor(schema.ParseGroupKind(gk)); got != want {
				t.Errorf("the rule for %s is %v, want %v", gk, got, want)
			}
		}
	}
}

func TestStepsInOrder(t *testing.T) {
	t.Parallel()
	never := spec{APIVersion: "v1", Current: "false"}
	flux := spec{APIVersion: "source.toolkit.fluxcd.io/v1", Current: "true"}
	judge := health.NewJudge(health.CompileRule("core", never), health.CompileRule("flux", flux))
	const ignored = `annotations: {rollcall.dev/health: ignore}`
	for _, tc := range []struct{ typeName, body, want, by string }{
		{"v1 Pod", `metadata: {deletionTimestamp: NOW, ` + ignored + `}`, "Terminating", "deletion"},
		{"v1 Pod", `metadata: {` + ignored + `}, status: {phase: Failed}`, "Current", "annotation"},
		{"v1 Service", ``, "InProgress", "HealthRule/core"},
		{"source.toolkit.fluxcd.io/v1 Bucket", ``, "Current", "HealthRule/flux"},
		{"v1 Secret", ``, "Current", "kubernetes"},
		{"v1 Secret", `metadata: {deletionTimestamp: NOW}`, "Terminating", "deletion"},
		{"batch/v1 Job", ``, "InProgress", "kubernetes"},
		{"helm.toolkit.fluxcd.io/v2 HelmRelease", ``, "InProgress", "built-in/flux"},
		{widget, ``, "Current", "conventions"},
	} {
		obj := object(t, tc.typeName, tc.body)
		v := judge.Judge(obj, health.Facts{Now: now})
		checkVerdict(t, v, tc.want)
		if v.DecidedBy != tc.by {
			t.Errorf("%s {%s} was decided by %s, want %s", tc.typeName, tc.body, v.DecidedBy, tc.by)
		}
		if obj.GetKind() == "Secret" && health.JudgeMetadata(obj) != v {
			t.Errorf("JudgeMetadata gives %+v, Judge %+v", health.JudgeMetadata(obj), v)
		}
	}
}

func TestRuleWaitsForAGenerationThatIsAhead(t *testing.T) {
	t.Parallel()
	checkRows(t, widgetJudge(t, spec{Current: "true"}), widget, []row{
		{"restored with its old status", `metadata: {generation: 1}, status: {observedGeneration: 7}`, "InProgress LatestGenerationNotObserved"},
		{"a hash", `metadata: {generation: 1}, status: {observedGeneration: "7586"}`, "Current"},
		{"a manifest", `status: {observedGeneration: 7}`, "Current"},
	})
}

func TestRuleRunsOnceReadyIsFresh(t *testing.T) {
	t.Parallel()
	judge := widgetJudge(t, spec{Failed: "status.conditions.exists(c, c.status == 'False')", Current: "true"})
	checkRows(t, judge, widget, []row{
		{"fresh", `metadata: {generation: 2}, status: {observedGeneration: 1, ` + conditions("Ready=False@2") + `}`, "Failed"},
		{"stale", `metadata: {generation: 2}, status: {observedGeneration: 1, ` + conditions("Ready=False@1") + `}`, "InProgress LatestGenerationNotObserved"},
	})
}

func TestRuleSeesOnlyWhatIsFreshInAStatusThatLags(t *testing.T) {
	t.Parallel()
	const (
		stale   = "InProgress LatestGenerationNotObserved"
		ready   = "status.conditions.exists(c, c.type == 'Ready' && c.status == 'True')"
		stalled = "status.conditions.exists(c, c.type == 'Stalled')"
	)
	for _, tc := range []struct {
		name         string
		rule         spec
		status, want string
	}{
		{"an old phase", spec{Current: "status.phase == 'Up'"}, `phase: Up, ` + conditions("Ready=False/BuildFailed@2"), stale},
		{"an old failed phase", spec{Failed: "status.phase == 'Down'", Current: ready}, `phase: Down, ` + conditions("Ready=False/Building@2"), stale},
		{"no error yet", spec{Current: "!has(status.error)"}, conditions("Ready=Unknown@2"), stale},
		{"an old Stalled", spec{Failed: stalled, Current: ready}, conditions("Ready=False/Building@2", "Stalled=True@1"), stale},
		{"a new Stalled", spec{Failed: stalled, Current: ready}, conditions("Ready=False/BuildFailed@2", "Stalled=True@2"), "Failed"},
		{"ready", spec{Failed: stalled, Current: ready}, conditions("Ready=True@2", "Stalled=True@1"), "Current"},
		{"a rule that asks for the generation", spec{Current: "status.observedGeneration == metadata.generation"}, conditions("Ready=True@2"), stale},
	} {
		checkRows(t, widgetJudge(t, tc.rule), widget, []row{{tc.name, `metadata: {generation: 2}, status: {observedGeneration: 1, ` + tc.status + `}`, tc.want}})
	}
}
