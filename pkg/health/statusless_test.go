package health_test

import (
	"regexp"
	"testing"

	"rollcall.dev/rollcall/pkg/health"
)

// needsNoStatus names the types of the built-in rules that accept an object without a status.
func needsNoStatus(typeName string) bool {
	return regexp.MustCompile(`\.istio\.io/|ProviderConfig$|^operator\.victoriametrics\.com/|^configuration\.konghq\.com/|^gloo\.solo\.io/v1 Settings$`).MatchString(typeName)
}

func TestWhichKindsWaitForAStatus(t *testing.T) {
	t.Parallel()
	const waits, never = "InProgress, Current at 2m0s", "InProgress"
	promised, required := health.Facts{SchemaPromisesConditions: true}, health.Facts{StatusRequired: true}
	for _, tc := range []struct {
		typeName, status string
		facts            health.Facts
		want             string
	}{
		{"networking.istio.io/v1 VirtualService", ``, promised, "Current"},
		{"networking.istio.io/v1 ServiceEntry", `addresses: [{value: 240.240.0.1}]`, promised, "Current"},
		{"security.istio.io/v1 PeerAuthentication", ``, promised, "Current"},
		{"aws.upbound.io/v1beta1 ProviderConfig", ``, promised, "Current"},
		{"gcp.m.upbound.io/v1beta1 ClusterProviderConfig", `users: 3`, promised, "Current"},
		{"helm.crossplane.io/v1beta1 ProviderConfig", ``, promised, "Current"},
		{"operator.victoriametrics.com/v1beta1 VMRule", ``, promised, "Current"},
		{"configuration.konghq.com/v1 KongPlugin", conditions("Programmed=Unknown/Pending"), promised, "Current"},
		{"s3.aws.upbound.io/v1beta1 Bucket", ``, promised, never},
		{"cert-manager.io/v1 Issuer", ``, promised, never},
		{"flagger.app/v1beta1 Canary", ``, promised, never},
		{"example.com/v1 ProviderConfig", ``, promised, waits},
		{widget, ``, required, never},
		{widget, `url: "https://example.com"`, required, never},
		{widget, `lastBackupStatus: Succeeded`, promised, waits},
		{widget, `lastBackupStatus: Succeeded`, required, never},
		{widget, `backup: {completed: true}`, promised, waits},
		{widget, conditions("Synced=True"), promised, "Current"},
		{widget, conditions("Synced=True"), required, never},
		{widget, conditions("Synced=True", "Ready=True"), required, "Current"},
		{widget, `phase: Paused`, required, "Current"},
		{widget, `phase: Running`, required, "Current"},
		{widget, `phase: Failed`, required, "InProgress, Failed at 1m0s"},
	} {
		tc.facts.Now = now
		v := health.NewJudge().Judge(object(t, tc.typeName, `metadata: {creationTimestamp: NOW}, status: {`+tc.status+`}`), tc.facts)
		if got := future(v); got != tc.want {
			t.Errorf("%s {%s}: got %s, want %s", tc.typeName, tc.status, got, tc.want)
		}
	}
}

func TestAStatusThatIsOptionalStillCounts(t *testing.T) {
	t.Parallel()
	message := func(level string) string {
		return `validationMessages: [{level: ` + level + `, type: {code: IST0101, name: ReferencedResourceNotFound}}]`
	}
	checkStatuses(t, "networking.istio.io/v1 WorkloadEntry", map[string]string{
		conditions("Healthy=True"):                     "Current",
		conditions("Healthy=False/Refused"):            "InProgress Refused: about Healthy",
		`observedGeneration: "1"`:                      "Current",
		message("WARNING"):                             "Current",
		message("ERROR"):                               "Failed RuleFailed: IST0101 ReferencedResourceNotFound",
		`observedGeneration: "1", ` + message("ERROR"): "Current",
	})
	checkStatuses(t, "operator.victoriametrics.com/v1beta1 VMRule", map[string]string{`updateStatus: operational`: "Current", `updateStatus: failed`: "Failed"})
	checkStatuses(t, "aws.upbound.io/v1beta1 ProviderConfig", map[string]string{conditions("Ready=False/Creating"): "InProgress Creating"})
}
