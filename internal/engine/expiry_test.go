package engine_test

import (
	"testing"
	"time"

	"rollcall.dev/rollcall/internal/engine/enginetest"
	rollcall "rollcall.dev/rollcall/pkg/apis/rollcall/v1alpha1"
	"rollcall.dev/rollcall/pkg/health"
)

func TestARuleChangesTheStatusWhenItsTimeComes(t *testing.T) {
	own := rollcall.HealthRuleSpec{APIVersion: "cert-manager.io/v1", Failed: "passed(status.notAfter)", Current: "true"}
	for name, rules := range map[string][]*health.Rule{"built in": nil, "a user's": {health.CompileRule("expiry", own)}} {
		t.Run(name, func(t *testing.T) {
			enginetest.Run(t, noon, func(t *testing.T, h *enginetest.Harness) {
				end := noon.Add(3 * time.Hour)
				certificate := parse(t, `apiVersion: cert-manager.io/v1, kind: Certificate, metadata: {namespace: shop, name: web},
					status: {notAfter: %q, conditions: [{type: Ready, status: "True"}]}`, end.Format(time.RFC3339))
				h.Cluster.Serve(certificate.GroupVersionKind(), true)
				h.Put(certificate)
				h.List(shop, certificate)
				h.Start(rules...)
				h.Advance(4 * time.Hour)

				writes := h.Writes(shop)
				if got := lettersOf(writes); got != "CF" || len(writes) != 2 || !writes[1].At.Equal(end) {
					t.Errorf("got %q in %d writes, the last at %s; want Current, and Failed at %s", got, len(writes), writes[len(writes)-1].At, end)
				}
			})
		})
	}
}
