package health_test

import (
	"strings"
	"testing"
	"time"

	"rollcall.dev/rollcall/pkg/health"
)

func TestACertificateFailsWhenItExpires(t *testing.T) {
	t.Parallel()
	const certificate, ready = "cert-manager.io/v1 Certificate", `{type: Ready, status: "True"}`
	issuing := func(since time.Duration) string {
		return `, {type: Issuing, status: "True", message: renewing, lastTransitionTime: ` + in(since) + `}`
	}
	for _, tc := range []struct {
		end              time.Duration
		conditions, want string
	}{
		{time.Hour, ready, "Current, Failed at 1h0m0s"},
		{time.Hour, ready + issuing(-time.Hour), "Current, Failed at 1h0m0s"},
		{-time.Hour, ready, "Failed"},
		{-time.Hour, `{type: Ready, status: "False", reason: Expired}` + issuing(-time.Minute), "InProgress, Failed at 9m0s"},
	} {
		v := health.NewJudge().Judge(object(t, certificate, `status: {notAfter: `+in(tc.end)+`, conditions: [`+tc.conditions+`]}`), health.Facts{Now: now})
		if last := v.At(now.Add(24 * time.Hour)); future(v) != tc.want || !strings.HasPrefix(last.Message, "it expired at 2030-01-01T") {
			t.Errorf("%+v: got %s: %s", tc, future(v), last.Message)
		}
	}
	checkStatuses(t, certificate, map[string]string{
		conditions("Ready=True@2", "Issuing=False/Policy@2"): "Failed",
		conditions("Ready=True@2", "Issuing=False/Failed@1"): "Current",
	})
	checkStatuses(t, "cert-manager.io/v1 CertificateRequest", map[string]string{
		conditions("Approved=True", "Ready=False/Pending"): "InProgress", conditions("Denied=True"): "Failed", conditions("Ready=False/Failed"): "Failed", conditions("Ready=True"): "Current",
	})
	checkStatuses(t, "acme.cert-manager.io/v1 Order", map[string]string{`state: ready`: "InProgress", `state: valid`: "Current", `state: invalid`: "Failed"})
}
