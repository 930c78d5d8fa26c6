package inventory

import (
	"testing"

	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/types"
)

func TestKustomizationIsComparedWithItsSource(t *testing.T) {
	const ref = "sourceRef: {kind: GitRepository, name: fleet}"
	current, failed := kustomization(ref, "True@2", "a", "a", 2), kustomization(ref, "False/BuildFailed@2", "a", "a", 2)
	depends := kustomization(ref, "False/DependencyNotReady@2", "a", "a", 2)
	ended := `{spec: {` + ref + `}, status: {inventory: {}, lastAppliedRevision: a, conditions: [{type: Ready, status: "True", lastTransitionTime: "2030-01-01T12:00:00Z"}]}}`
	repository := func(artifact, ready string) string {
		return `{metadata: {generation: 2}, status: {observedGeneration: 2, artifact: {revision: ` + artifact + `}, conditions: [{type: Ready, ` + ready + `}]}}`
	}
	for name, c := range map[string]struct{ object, source, want string }{
		"same":                      {current, repository("a", `status: "True"`), "Current"},
		"moved":                     {current, repository("b", `status: "True"`), "InProgress SourceChanged"},
		"moved after a failure":     {failed, repository("b", `status: "True"`), "InProgress SourceChanged"},
		"has a new spec":            {failed, repository("a", `status: "True", observedGeneration: 1`), "InProgress SourceChanged"},
		"cannot fetch":              {current, repository("a", `status: "False"`), "Current"},
		"suspended":                 {kustomization(ref+", suspend: true", "True@1", "a", "a", 2), repository("b", `status: "True"`), "Current Suspended"},
		"moved during the pass":     {ended, repository(`b, lastUpdateTime: "2030-01-01T11:59:00Z"`, `status: "True"`), "Current"},
		"moved after the pass":      {ended, repository(`b, lastUpdateTime: "2030-01-01T12:00:00Z"`, `status: "True"`), "InProgress SourceChanged"},
		"dependency, nothing new":   {depends, repository("a", `status: "True"`), "Current"},
		"dependency, something new": {depends, repository("b", `status: "True"`), "InProgress SourceChanged"},
		"dependency, hidden source": {depends, "", "InProgress DependencyNotReady"},
		"hidden source":             {current, "", "Current"},
	} {
		got := Flux.Complete(read(t, Flux.Records, c.object).After(read(t, Flux.Records, current)), func(schema.GroupKind, types.NamespacedName) (Inventory, bool) {
			if c.source == "" {
				return Inventory{}, false
			}
			return read(t, Flux.Inputs[0], c.source), true
		})
		if outcome(got) != c.want {
			t.Errorf("%s: want %s, got %s", name, c.want, outcome(got))
		}
	}
}
