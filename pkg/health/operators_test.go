package health_test

import (
	"os"
	"strings"
	"testing"

	"rollcall.dev/rollcall/pkg/health"
)

func TestOperators(t *testing.T) {
	t.Parallel()
	cases := readOperators(t, "testdata/operators.txt")
	t.Run("conventions alone", func(t *testing.T) {
		scoreOn(t, cases, health.NewJudgeWithoutBuiltInRules()).mustMeet(t, score{95, 2, 12})
	})
	for _, c := range cases {
		if v := c.verdict(health.NewJudge()); v.Status != c.Want && (!c.unproven || v.Status != health.Unknown) {
			t.Errorf("%s: got %s %s: %s (by %s), want %s", c.where, v.Status, v.Reason, v.Message, v.DecidedBy, c.Want)
		}
	}
}

// readOperators reads a table whose head describes its format.
func readOperators(t *testing.T, path string) []labelled {
	t.Helper()
	data, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	var cases []labelled
	var typeName string
	for line := range strings.Lines(string(data)) {
		switch text := strings.TrimSpace(line); {
		case text == "", text[0] == '#':
		case line[0] != ' ':
			typeName = text
		default:
			cases = append(cases, operatorCase(t, typeName, text))
		}
	}
	return cases
}

func operatorCase(t *testing.T, typeName, row string) labelled {
	t.Helper()
	head, rest, _ := strings.Cut(row, "|")
	status, spec, _ := strings.Cut(rest, "|")
	words := strings.Fields(head)
	if len(words) > 1 {
		status = conditions(words[1:]...) + "," + status
	}
	obj := object(t, typeName, `metadata: {generation: 2}, spec: {`+spec+`}, status: {`+status+`}`)
	want, unproven := strings.CutSuffix(words[0], "?")
	return labelled{Want: health.Status(want), Object: obj.Object, unproven: unproven, where: typeName + " " + row}
}
