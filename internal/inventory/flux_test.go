package inventory

import (
	"fmt"
	"strings"
	"testing"
)

// kustomization is at generation 2. Its Ready condition is status/reason/message@generation.
func kustomization(spec, ready, attempted, applied string, observed int) string {
	ready, generation, _ := strings.Cut(ready, "@")
	parts := append(strings.Split(ready, "/"), "", "")
	return fmt.Sprintf(`{metadata: {generation: 2}, spec: {%s}, status: {inventory: {entries: []},
  conditions: [{type: Ready, status: %q, reason: %q, message: %q, observedGeneration: %s}],
  lastAttemptedRevision: %q, lastAppliedRevision: %q, observedGeneration: %d}}`,
		spec, parts[0], parts[1], parts[2], generation, attempted, applied, observed)
}

func TestKustomizationVerdicts(t *testing.T) {
	for name, c := range map[string]struct{ object, want string }{
		"applied":                    {kustomization("", "True@2", "a", "a", 2), "Current"},
		"new":                        {`{metadata: {generation: 1}, status: {observedGeneration: -1}}`, "InProgress NotApplied"},
		"Ready before the revision":  {kustomization("", "True@2", "b", "a", 2), "InProgress NotApplied"},
		"Ready before the inventory": {kustomization("", "True@2", "a", "a", 1), "InProgress NotApplied"},
		"Ready for an older spec":    {kustomization("", "True@1", "a", "a", 1), "InProgress NotApplied"},
		"failed for an older spec":   {kustomization("", "False/BuildFailed@1", "a", "a", 1), "InProgress NotApplied"},
		"failed for this spec":       {kustomization("", "False/BuildFailed@2", "a", "a", 1), "Failed BuildFailed"},
		"first seen reconciling":     {kustomization("", "Unknown@2", "a", "a", 2), "InProgress NotApplied"},
		"before the first artifact":  {kustomization("", "False/ArtifactFailed/Source artifact not found@2", "", "", -1), "InProgress ArtifactFailed"},
		"artifact lost":              {kustomization("", "False/ArtifactFailed/Source artifact not found@2", "a", "a", 2), "InProgress ArtifactFailed"},
		"suspended":                  {kustomization("suspend: true", "True@1", "a", "a", 1), "Current Suspended"},
		"suspended before applying":  {kustomization("suspend: true", "Unknown@1", "b", "a", 1), "InProgress Suspended"},
		"suspended after failing":    {kustomization("suspend: true", "False/BuildFailed@1", "b", "a", 1), "Failed BuildFailed"},
		"edited while suspended":     {strings.Replace(kustomization("suspend: true", "True@1", "a", "a", 3), "generation: 2", "generation: 3", 1), "InProgress Suspended"},
		"being deleted":              {`{metadata: {deletionTimestamp: "2026-01-01T00:00:00Z"}}`, "Terminating Deleting"},
		"remote":                     {kustomization("kubeConfig: {secretRef: {name: x}}", "True@2", "a", "a", 2), "Current RemoteCluster"},
		"applied without inventory":  {strings.Replace(kustomization("", "True@2", "a", "a", 2), "inventory", "snapshot", 1), "Unknown Malformed"},
		"malformed spec":             {kustomization("kubeConfig: text", "True@2", "a", "a", 2), "Unknown Malformed"},
		"too many members":           {`status: {inventory: {entries: [` + strings.Repeat(`{id: shop_`+strings.Repeat("n", 200)+`__Service},`, 5000) + `]}}`, "Unknown TooLarge"},
	} {
		if got := outcome(read(t, Flux.Records, c.object)); got != c.want {
			t.Errorf("%s: want %s, got %s", name, c.want, got)
		}
	}
}

func TestKustomizationThatReconcilesKeepsOnlyAVerdictOnTheSameThing(t *testing.T) {
	current, failed := kustomization("", "True@2", "a", "a", 2), kustomization("", "False/HealthCheckFailed@2", "a", "a", 2)
	failedNew, routine := kustomization("", "False/BuildFailed@2", "b", "a", 2), kustomization("", "Unknown@2", "a", "a", 2)
	for name, c := range map[string]struct{ before, now, want string }{
		"routine":            {current, routine, "Current"},
		"retry":              {failed, routine, "Failed HealthCheckFailed"},
		"retry of a new one": {failedNew, kustomization("", "Unknown@2", "b", "a", 2), "Failed BuildFailed"},
		"new revision":       {current, kustomization("", "Unknown@2", "b", "a", 2), "InProgress NotApplied"},
		"fix of a failure":   {failedNew, kustomization("", "Unknown@2", "c", "a", 2), "InProgress NotApplied"},
		"revert":             {failedNew, routine, "InProgress NotApplied"},
		"new spec":           {current, kustomization("", "Unknown@2", "a", "a", 1), "InProgress NotApplied"},
	} {
		before, now := read(t, Flux.Records, c.before), read(t, Flux.Records, c.now)
		// After a restart, several versions can arrive before the stored verdict is consulted.
		for _, got := range []Inventory{now.After(before), now.After(now).After(before)} {
			if outcome(got) != c.want {
				t.Errorf("%s: want %s, got %s", name, c.want, outcome(got))
			}
		}
	}
}

func TestOnlyANewCauseChangesAFailuresMessage(t *testing.T) {
	failure := func(message string) Inventory {
		return read(t, Flux.Records, kustomization("", "False/HealthCheckFailed/"+message+"@2", "a", "a", 2))
	}
	first := failure("web timed out after 30.01s")
	for message, want := range map[string]string{"web timed out after 31s": first.SourceStatus.Message, "api timed out after 31s": "api timed out after 31s"} {
		if got := failure(message).After(first).SourceStatus.Message; got != want {
			t.Errorf("want %q, got %q", want, got)
		}
	}
}

func TestOriginGoesOnlyWithItsOwnArtifact(t *testing.T) {
	const applied = `lastAppliedRevision: v1, lastAppliedOriginRevision: one, `
	for status, want := range map[string]string{
		applied + `lastAttemptedRevision: v1`: "v1,one",
		applied + `lastAttemptedRevision: v2, history: [{metadata: {revision: v1, originRevision: one}}]`: "v2",
		applied + `lastAttemptedRevision: v2, history: [{metadata: {revision: v2, originRevision: two}}]`: "v2,two",
	} {
		if got := read(t, Flux.Records, `status: {`+status+`}`).Revision; got != want {
			t.Errorf("%s: want %s, got %s", status, want, got)
		}
	}
}

func TestKustomizationMembers(t *testing.T) {
	got := read(t, Flux.Records, `status: {inventory: {entries: [{id: shop_web_apps_Deployment}, {id: shop_web__Service}, {id: shop_web__Service},
  {id: _system__shop_reader_rbac.authorization.k8s.io_ClusterRole}, {id: _shop__Namespace}]}}`)
	expectMembers(t, got, "/Namespace//shop", "rbac.authorization.k8s.io/ClusterRole//system:shop_reader", "/Service/shop/web", "apps/Deployment/shop/web")
}
