package health_test

import (
	"strings"
	"testing"
	"time"

	"rollcall.dev/rollcall/pkg/health"
)

// dated writes conditions that changed at the fake clock's time.
func dated(items ...string) string {
	return strings.ReplaceAll(conditions(items...), "{type:", "{lastTransitionTime: NOW, type:")
}

const (
	newObject = `metadata: {generation: 2, creationTimestamp: NOW}, `
	oldObject = `metadata: {generation: 2, creationTimestamp: "2029-01-01T00:00:00Z"}, `
)

func TestInferredFailureMustLastAMinute(t *testing.T) {
	t.Parallel()
	for body, reason := range map[string]string{
		oldObject + `status: {` + dated("Ready=False/UpdateFailed") + `}`:             "UpdateFailed",
		oldObject + `status: {` + dated("Ready=True", "Synced=False") + `}`:           "NotSynced",
		oldObject + `status: {` + dated("Available=True", "Degraded=True") + `}`:      "Degraded",
		oldObject + `status: {phase: Error, lastTransitionTime: NOW}`:                 "Error",
		oldObject + `status: {phase: Error, ` + dated("Ready=False") + `}`:            "Error",
		newObject + `status: {` + conditions("Ready=False/UpdateFailed") + `}`:        "UpdateFailed",
		newObject + `status: {phase: Failed}`:                                         "Failed",
		newObject + `status: {errorMessage: no route}`:                                "Error",
		newObject + `spec: {paused: true}, status: {members: [{state: Unreachable}]}`: "Unreachable",
	} {
		checkTimeline(t, widget, body, health.Facts{}, time.Minute, "InProgress "+reason, "Failed "+reason)
	}
	checkTimeline(t, "sql.cnrm.cloud.google.com/v1beta1 SQLInstance", oldObject+`status: {`+dated("Ready=False/UpdateFailed")+`}`,
		health.Facts{}, time.Minute, "InProgress UpdateFailed", "Failed UpdateFailed")
	checkTimeline(t, "external-secrets.io/v1 ExternalSecret", oldObject+`status: {syncedResourceVersion: 1-a, `+dated("Ready=False/SecretSyncedError")+`}`,
		health.Facts{}, time.Minute, "InProgress SecretSyncedError", "Failed SecretSyncedError")
}

func TestFinalWordCountsAtOnce(t *testing.T) {
	t.Parallel()
	for typeName, items := range map[string][]string{
		widget:                             {"Ready=False/Error", "Stalled=True/BadSpec"},
		"example.com/v1 TrainingJob":       {"Failed=True/BadSpec"},
		"s3.aws.upbound.io/v1beta1 Bucket": {"Ready=True", "Stalled=True/BadSpec"},
		"serving.knative.dev/v1 Service":   {"Ready=False/BadSpec"},
	} {
		checkRows(t, health.NewJudge(), typeName, []row{{typeName, newObject + `status: {` + dated(items...) + `}`, "Failed BadSpec"}})
	}
}

func TestUnknownConditionIsNoFailure(t *testing.T) {
	t.Parallel()
	checkStatuses(t, widget, map[string]string{
		conditions("Ready=Unknown/ProbeFailed"):                              "InProgress ProbeFailed",
		conditions("Accepted=Unknown/Invalid"):                               "InProgress Invalid",
		conditions("Ready=True", "Synced=Unknown"):                           "InProgress",
		conditions("Quux=Unknown/CouldNotCheck"):                             "InProgress CouldNotCheck",
		conditions("Stalled=Unknown/Error"):                                  "InProgress",
		`conditions: [{type: Ready, status: Unknown, severity: Error}]`:      "InProgress",
		`conditions: [{type: Ready, status: Unknown, message: "it failed"}]`: "InProgress",
	})
}

func TestPassingStatesFailOnceStuck(t *testing.T) {
	t.Parallel()
	for typeName, tc := range map[string]struct{ status, reason string }{
		"monitoring.coreos.com/v1 Alertmanager": {dated("Available=Degraded/SomePodsNotReady", "Reconciled=True"), "SomePodsNotReady"},
		"monitoring.coreos.com/v1 Prometheus":   {dated("Available=False/NoPodReady", "Reconciled=True"), "NoPodReady"},
		"cluster.x-k8s.io/v1beta2 Cluster":      {`phase: Provisioning, ` + dated("RemoteConnectionProbe=False/ProbeFailed"), "ProbeFailed"},
		"pkg.crossplane.io/v1 Function":         {dated("Installed=True", "Healthy=False/UnhealthyPackageRevision"), "UnhealthyPackageRevision"},
		"kyverno.io/v1 Policy":                  {dated("Ready=False/Failed"), "Failed"},
		"s3.aws.upbound.io/v1beta1 Bucket": {
			`conditions: [{type: Synced, status: "False", reason: ReconcileError, message: "cannot resolve references: empty", lastTransitionTime: NOW}]`, "ReconcileError",
		},
	} {
		body, before, after := oldObject+`status: {`+tc.status+`}`, "InProgress "+tc.reason, "Failed "+tc.reason
		checkTimeline(t, typeName, body, health.Facts{}, 10*time.Minute, before, after)
		checkTimeline(t, typeName, body, health.Facts{StuckAfter: time.Hour}, time.Hour, before, after)
	}
}

func TestRuleThatNamesFailuresIsNotOverruled(t *testing.T) {
	t.Parallel()
	checkStatuses(t, "serving.knative.dev/v1 Service", map[string]string{
		`error: no route, ` + conditions("Ready=Unknown"): "InProgress",
		conditions("Ready=True", "Synced=False"):          "Current",
	})
}
