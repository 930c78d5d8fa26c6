package health_test

import (
	"strings"
	"testing"

	"rollcall.dev/rollcall/pkg/health"
)

// Flux runs each of these, though none passes CEL's type check or means the same after it.
func TestRulesRunWhatFluxRuns(t *testing.T) {
	t.Parallel()
	const (
		body      = `type: Opaque, list: [1], map: {a: b}, spec: {type: Opaque}, status: {tags: [a, b], two: 2, ready: true, end: NOW}`
		unchecked = "size(status.tags) == 2.0 && "
		tooCostly = "Unknown RuleError: rule widgets: spec.current: operation cancelled: actual cost limit exceeded"
	)
	for source, want := range map[string]string{
		"size(status.tags) == 2.0":                                                      "Current",
		"size(status.tags) == 1.0":                                                      "InProgress RuleNotMet",
		"size(status.tags) in [1.0, 2.0]":                                               "Current",
		"size(status.tags) != 'two'":                                                    "Current",
		"string(status.two) != null":                                                    "Current",
		"(status.ready ? 'yes' : 0) == 'yes'":                                           "Current",
		"status.ready ? true : null":                                                    "Current",
		"!status.ready ? true : 'no'":                                                   "Unknown RuleError: rule widgets: spec.current: gives string, want bool",
		"type == 'Opaque'":                                                              "Current",
		"type == spec.type":                                                             "Current",
		"type.startsWith('Op') && type(status.two) == int":                              "Current",
		"size(list) == 1 && map.a == 'b'":                                               "Current",
		"list != status.tags && list == [dyn(1)]":                                       "Current",
		"type(status.tags) == list":                                                     "Current",
		"optional.of(1).orValue('x') == 1":                                              "Current",
		"startsWith(kind, 'W')":                                                         "Current",
		"status.tags.map(t, size(t)).exists(n, n == 1.0)":                               "Current",
		unchecked + "sets.contains(status.tags, ['a'])":                                 "Current",
		unchecked + "status.?absent.orValue(1) == 1":                                    "Current",
		unchecked + "passed(status.end)":                                                "Current",
		unchecked + "status.absent":                                                     "InProgress RuleNotMet: the rule's current expression waits: absent is not there yet",
		unchecked + "data.absent":                                                       "InProgress RuleNotMet: the rule's current expression waits: data.absent is not there yet",
		unchecked + "size(status.tags) + 'a' == 'b'":                                    "Unknown RuleError",
		unchecked + "kind" + strings.Repeat(".replace('', 'abcdefgh')", 12) + " == ''":  tooCostly,
		unchecked + "[kind]" + strings.Repeat(".map(a, a + a)", 22) + " == []":          tooCostly,
		unchecked + strings.Repeat("[1,2,3,4,5,6,7,8,9].all(x, ", 9) + "x > 0)))))))))": tooCostly,
	} {
		checkRows(t, widgetJudge(t, spec{Current: source}), widget, []row{{source, body, want}})
	}
	checkRows(t, widgetJudge(t, spec{Current: "false", Message: "type"}), widget, []row{{"message", body, "InProgress RuleNotMet: Opaque"}})
}

func TestRulesRefuseCallsThatCannotWork(t *testing.T) {
	t.Parallel()
	for source, want := range map[string]string{
		"size(x) == 1.0 && amount(x) == 1":    "1:25: undeclared reference to 'amount'",
		"type == 'a' || x.all(y, y.isGood())": "1:33: undeclared reference to 'isGood'",
		"sets.covers(x, y)":                   "1:12: undeclared reference to 'covers'",
		"x.startsWith()":                      "1:13: wrong number of arguments for 'startsWith'",
		"lasted(x)":                           "1:7: undeclared reference to 'lasted'",
	} {
		err := health.CompileRule("typo", spec{APIVersion: "example.com/v1", Current: source}).Err()
		if err == nil || err.Error() != "spec.current: "+want {
			t.Errorf("%s: got error %v, want %s", source, err, want)
		}
	}
}
