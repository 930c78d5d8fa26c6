package health_test

import (
	"testing"

	"rollcall.dev/rollcall/pkg/health"
)

func TestSuspendedFluxObjectKeepsItsStatus(t *testing.T) {
	t.Parallel()
	status := `metadata: {generation: 2}, status: {observedGeneration: 2, ` + conditions("Ready=True@1") + `}`
	for _, typeName := range []string{"helm.toolkit.fluxcd.io/v2 HelmRelease", "source.toolkit.fluxcd.io/v1 GitRepository"} {
		checkRows(t, health.NewJudge(), typeName, []row{
			{"suspended", `spec: {suspend: true}, ` + status, "Current Suspended"},
			{"edited", status, "InProgress LatestGenerationNotObserved"},
		})
	}
}

func TestKustomizationAloneTellsAFailureFromAWait(t *testing.T) {
	t.Parallel()
	status := func(message, since string) string {
		return `metadata: {generation: 2}, status: {observedGeneration: 1, conditions: [{type: Ready, status: "False", observedGeneration: 2, reason: ArtifactFailed, message: ` + message + since + `}]}`
	}
	checkRows(t, health.NewJudge(), "kustomize.toolkit.fluxcd.io/v1 Kustomization", []row{
		{"no path", status("kustomization path not found", ""), "Failed ArtifactFailed"},
		{"no artifact", status("Source artifact not found", ""), "InProgress ArtifactFailed"},
		{"none for long", status("Source artifact not found", `, lastTransitionTime: "2020-01-01T00:00:00Z"`), "Failed ArtifactFailed"},
	})
}
