package cli

import (
	"fmt"
	"strings"
	"testing"
)

func TestCheckSaysWhenTimeChangesAVerdict(t *testing.T) {
	const certificate = `{apiVersion: cert-manager.io/v1, kind: Certificate, metadata: {name: web},
  status: {notAfter: "%d-01-01T00:00:00Z", conditions: [{type: Ready, status: "True"}]}}`
	check := func(year int) (string, int) {
		var out strings.Builder
		code := Run([]string{"kubectl-rollcall", "check", "-f", "-", "-o", "yaml"}, strings.NewReader(fmt.Sprintf(certificate, year)), &out, &out)
		return out.String(), code
	}
	if out, code := check(2200); code != 0 || !strings.Contains(out, `at: "2200-01-01T00:00:00Z"`) || !strings.Contains(out, "    status: Failed") {
		t.Errorf("in date: exit %d\n%s", code, out)
	}
	if out, code := check(2020); code != exitFailed || strings.Contains(out, "next:") || !strings.Contains(out, "it expired at 2020") {
		t.Errorf("expired: exit %d\n%s", code, out)
	}
}
