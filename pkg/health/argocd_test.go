package health_test

import (
	"testing"

	"rollcall.dev/rollcall/pkg/health"
)

func TestApplicationThatLooksWellCanHaveFailed(t *testing.T) {
	const (
		typeName = "argoproj.io/v1alpha1 Application"
		well     = `status: {health: {status: Healthy}, sync: {status: Synced}, `
	)
	failedIn := func(hook string) string {
		return well + `operationState: {phase: Failed, syncResult: {resources: [{kind: Service}, {hookType: ` + hook + `, hookPhase: Failed}]}}}`
	}
	checkRows(t, health.NewJudge(), typeName, []row{
		{"PostSync", failedIn("PostSync"), "Failed"},
		{"PreSync, and then reverted", failedIn("PreSync"), "Current"},
		{"hydration failed", well + `sourceHydrator: {currentOperation: {phase: Failed}}}`, "Failed"},
		{"hydrating", well + `sourceHydrator: {currentOperation: {phase: Hydrating}}}`, "InProgress"},
		{"no hydrator", well + `sourceHydrator: {}}`, "Current"},
		{"error", well + `conditions: [{type: InvalidSpecError, message: no such project}]}`, "Failed InvalidSpecError: no such project"},
		{"warning", well + `conditions: [{type: OrphanedResourceWarning}]}`, "Current"},
	})
}
