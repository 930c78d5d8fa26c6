package health_test

import (
	"testing"

	"rollcall.dev/rollcall/pkg/health"
)

// These are the branches of rules that neither table in testdata reaches.
func TestWhatIsTrueOfOneProject(t *testing.T) {
	t.Parallel()
	const (
		stale   = "InProgress LatestGenerationNotObserved"
		healthy = "phase: Cluster in healthy state, instances: 2, "
	)
	status := func(fields string, items ...string) string {
		return `status: {` + fields + conditions(items...) + `}`
	}
	syncedOnce := status("syncedResourceVersion: 1-a, ", "Ready=True")
	for typeName, wants := range map[string]map[string]string{
		"external-secrets.io/v1 ExternalSecret": {
			status("syncedResourceVersion: 2-a, ", "Ready=True"): "Current",
			syncedOnce: stale,
			`spec: {refreshInterval: 0s}, ` + syncedOnce:                          "Current",
			`spec: {refreshInterval: 0s, refreshPolicy: OnChange}, ` + syncedOnce: stale,
			`spec: {target: {immutable: true}}, ` + syncedOnce:                    "Current",
		},
		"gateway.networking.k8s.io/v1 Gateway": {
			status("", "Accepted=True"):                    "InProgress",
			status("", "Accepted=False/InvalidParameters"): "Failed InvalidParameters",
			`status: {observedGeneration: 2}`:              "InProgress NoStatus",
		},
		"gateway.networking.k8s.io/v1 GatewayClass": {status("", "Accepted=False/UnsupportedVersion"): "Failed UnsupportedVersion"},
		"gateway.envoyproxy.io/v1alpha1 SecurityPolicy": {
			`status: {ancestors: [{controllerName: c, ` + conditions("Accepted=False@1") + `}, {controllerName: c, ` + conditions("Accepted=True@2") + `}]}`: "Current",
			`status: {ancestors: [{controllerName: b, ` + conditions("Accepted=True@1") + `}, {controllerName: c, ` + conditions("Accepted=True@2") + `}]}`:  stale,
		},
		"keda.sh/v1alpha1 ScaledObject": {
			status("", "Ready=False/HPAMetricsUnavailable"):   "InProgress HPAMetricsUnavailable",
			status("", "Ready=False/ScaledObjectCheckFailed"): "Failed ScaledObjectCheckFailed",
			status("", "Ready=True", "Fallback=True"):         "Failed",
		},
		"cluster.x-k8s.io/v1beta1 Cluster": {
			`status: {phase: Provisioning, v1beta2: {` + conditions("RemoteConnectionProbe=False/ProbeFailed") + `}}`: "InProgress",
			status("phase: Failed, ", "RemoteConnectionProbe=False"):                                                  "Failed",
		},
		"kafka.strimzi.io/v1beta2 KafkaNodePool": {`status: {replicas: 3, conditions: []}`: "Current"},
		"postgresql.cnpg.io/v1 Cluster": {
			status(healthy+"readyInstances: 2, ", "Ready=True"):                                                         "Current",
			`spec: {instances: 2}, ` + status(healthy, "Ready=True"):                                                    "InProgress RuleInProgress: not all instances are ready",
			status(healthy+"readyInstances: 1, ", "Ready=True"):                                                         "InProgress",
			status(healthy+"readyInstances: 2, ", "Ready=True", "ContinuousArchiving=False/ContinuousArchivingFailing"): "Failed ContinuousArchivingFailing",
			`status: {phase: Unable to create required cluster objects}`:                                                "Failed",
		},
		"postgresql.cnpg.io/v1 Database": {
			`status: {applied: true, observedGeneration: 1}`:                    stale,
			`status: {applied: false, observedGeneration: 1, message: no role}`: "Failed NotReady: no role",
		},
		"opentelemetry.io/v1beta1 OpenTelemetryCollector": {
			`spec: {mode: sidecar}, status: {version: "1"}`:                            "Current",
			`status: {scale: {statusReplicas: 1/2}, ` + conditions("Ready=True") + `}`: "InProgress RuleNotMet: 1/2 pods are ready",
			`status: {scale: {statusReplicas: 0/0}}`:                                   "InProgress",
			`spec: {replicas: 0}, status: {scale: {statusReplicas: 0/0}}`:              "Current",
		},
		"helm.cattle.io/v1 HelmChart":     {status("", "JobCreated=True", "Failed=True"): "Failed", `status: {jobName: a}`: "Current"},
		"eventing.knative.dev/v1 Trigger": {status("", "Ready=False/BrokerDoesNotExist"): "Failed BrokerDoesNotExist"},
	} {
		for body, want := range wants {
			checkRows(t, health.NewJudge(), typeName, []row{{typeName, `metadata: {generation: 2}, ` + body, want}})
		}
	}
}
