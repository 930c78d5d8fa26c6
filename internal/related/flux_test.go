package related

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"rollcall.dev/rollcall/internal/flux"
	"rollcall.dev/rollcall/pkg/health"
)

// fluxScene refines one member again and again, as the resource map does.
type fluxScene struct {
	*testing.T
	objects  map[Query]Object
	hidden   bool
	previous Previous
	now      time.Time
}

func newFluxScene(t *testing.T) *fluxScene {
	return &fluxScene{T: t, objects: map[Query]Object{}, now: now}
}

func (s *fluxScene) Find(query Query, _ Role) ([]Object, bool) {
	if object := s.objects[Query{Kind: query.Kind, Key: query.Key}]; object != nil && !s.hidden {
		return []Object{object}, true
	}
	return nil, !s.hidden
}

func (s *fluxScene) put(kind *Kind, body string) {
	object := keep(s.T, kind, body)
	s.objects[Query{Kind: kind, Key: object.Keys()[0]}] = object
}

func (s *fluxScene) refine(refinement Refinement, v health.Verdict, want string) {
	s.Helper()
	result := refinement.Refine(Member{Namespace: "shop", Verdict: v, Previous: s.previous, Now: s.now, Finder: s})
	s.previous = Previous{Status: result.Status, Reason: result.Reason, Message: result.Message, Memory: result.Memory}
	check(s.T, result.Verdict, want)
}

func (s *fluxScene) expect(body, want string) {
	s.Helper()
	refinement, v := refinementOf(parse(s.T, body))
	s.refine(refinement, v, want)
}

func fluxCondition(name, status string, generation int, reason, message string) string {
	return fmt.Sprintf(`{type: %s, status: %q, observedGeneration: %d, reason: %q, message: %q}`, name, status, generation, reason, message)
}

var (
	fluxReady    = fluxCondition("Ready", "True", 1, "Succeeded", "")
	fluxPassing  = fluxCondition("Ready", "Unknown", 1, "Progressing", "")
	fluxPrepares = fluxCondition("Reconciling", "True", 1, "Progressing", "Fulfilling prerequisites")
	fluxUpgrades = fluxCondition("Reconciling", "True", 1, "Progressing", "Running 'upgrade' action") + ", " + fluxPassing
)

func kustomizationAt(generation int, spec, attempted, conditions string) string {
	return fmt.Sprintf(`apiVersion: kustomize.toolkit.fluxcd.io/v1, kind: Kustomization, metadata: {namespace: shop, name: web, generation: %d},
		spec: {sourceRef: {kind: Bucket, name: files}, %s}, status: {observedGeneration: 1, lastAttemptedRevision: %s, lastAppliedRevision: a, conditions: [%s]}`,
		generation, spec, attempted, conditions)
}

func sourceAt(kind string, generation int, revision string) string {
	return fmt.Sprintf(`kind: %s, metadata: {name: files, generation: %d}, status: {observedGeneration: 1, artifact: {revision: %s}, conditions: [%s]}`,
		kind, generation, revision, fluxReady)
}

func releaseAt(version int, valuesFrom, values, conditions string) string {
	return fmt.Sprintf(`apiVersion: helm.toolkit.fluxcd.io/v2, kind: HelmRelease, metadata: {namespace: shop, name: web, generation: 1, resourceVersion: "%d"},
		spec: {values: {size: 2}, valuesFrom: [{name: values, %s}]}, status: {observedGeneration: 1, lastAttemptedConfigDigest: %q, conditions: [%s]}`,
		version, valuesFrom, flux.DigestValues([]string{values, "size: 2"}), conditions)
}

func TestKustomizationCountsOnlyForWhatItsSourceHolds(t *testing.T) {
	t.Parallel()
	s, failure := newFluxScene(t), fluxCondition("Ready", "False", 1, "BuildFailed", "stat /tmp/1")
	s.put(fluxSources, sourceAt("Bucket", 1, "a"))
	s.expect(kustomizationAt(1, "", "a", fluxReady), "Current")
	s.expect(kustomizationAt(1, "", "a", fluxPassing), "Current")
	s.expect(kustomizationAt(1, "", "a", fluxCondition("Ready", "False", 1, "DependencyNotReady", "")), "Current")
	s.put(fluxSources, sourceAt("Bucket", 2, "a"))
	s.expect(kustomizationAt(1, "", "a", fluxReady), "InProgress SourceChanged: Bucket shop/files has not yet fetched")
	s.put(fluxSources, sourceAt("Bucket", 1, "b"))
	s.expect(kustomizationAt(1, "", "a", fluxReady), "InProgress SourceChanged: Flux has not yet applied b")
	s.expect(kustomizationAt(1, "", "b", fluxPassing), "InProgress Progressing")
	s.expect(kustomizationAt(1, "", "b", failure), "Failed BuildFailed: stat /tmp/1")
	s.expect(kustomizationAt(1, "", "b", fluxPassing), "Failed BuildFailed")
	s.expect(kustomizationAt(1, "", "b", strings.Replace(failure, "tmp/1", "tmp/2", 1)), "Failed BuildFailed: stat /tmp/1")
	s.put(fluxSources, sourceAt("Bucket", 1, "c"))
	s.expect(kustomizationAt(1, "", "b", failure), "InProgress SourceChanged")

	s.hidden = true
	s.expect(kustomizationAt(1, "", "a", fluxReady), "Current")
	s.expect(kustomizationAt(1, "", "a", fluxCondition("Ready", "False", 1, "DependencyNotReady", "")), "InProgress DependencyNotReady")
}

func TestSuspensionCoversNoOtherEdit(t *testing.T) {
	t.Parallel()
	s := newFluxScene(t)
	s.expect(kustomizationAt(1, "path: x", "a", fluxReady), "Current")
	s.expect(kustomizationAt(2, "path: z, suspend: true", "a", fluxReady), "InProgress Suspended")
	restarted := *s
	restarted.previous.Memory = nil
	restarted.expect(kustomizationAt(2, "path: z, suspend: true", "a", fluxReady), "InProgress Suspended")
	s.put(fluxSources, sourceAt("Bucket", 1, "b"))
	s.expect(kustomizationAt(3, "path: x, suspend: true", "a", fluxReady), "Current Suspended")
}

func TestValuesInAConfigMapAreComparedByDigest(t *testing.T) {
	t.Parallel()
	s := newFluxScene(t)
	release := releaseAt(10, "kind: ConfigMap, valuesKey: web", "image: a", fluxReady)
	s.put(valuesConfigMaps, `metadata: {name: values, resourceVersion: "11"}, data: {web: "image: a # and a comment", api: other}`)
	s.expect(release, "Current")
	s.put(valuesConfigMaps, `metadata: {name: values, resourceVersion: "12"}, data: {web: "image: b"}`)
	s.expect(release, "InProgress ValuesChanged")
	s.expect(releaseAt(13, "kind: ConfigMap, valuesKey: web", "image: b", fluxReady), "Current")
	s.put(valuesConfigMaps, `metadata: {name: values, resourceVersion: "14"}, data: {web: "{"}`)
	s.expect(release, "InProgress ValuesChanged")
	s.expect(releaseAt(15, "kind: ConfigMap, valuesKey: web", "image: b", fluxPrepares+", "+fluxCondition("Ready", "False", 1, "ValuesError", "")), "Failed ValuesError")
}

func TestDigestOfAnotherAlgorithmIsNotCompared(t *testing.T) {
	t.Parallel()
	s := newFluxScene(t)
	release := strings.Replace(releaseAt(10, "kind: ConfigMap", "image: a", fluxReady), "sha256:", "blake3:", 1)
	s.put(valuesConfigMaps, `metadata: {name: values, resourceVersion: "9"}, data: {values.yaml: "image: a"}`)
	s.expect(release, "Current")
	s.put(valuesConfigMaps, `metadata: {name: values, resourceVersion: "11"}, data: {values.yaml: "image: b"}`)
	s.expect(release, "InProgress ValuesChanged")
}

func TestValuesInASecretAreComparedByOrder(t *testing.T) {
	t.Parallel()
	s := newFluxScene(t)
	write := func(version int, data string) {
		s.put(valuesSecrets, fmt.Sprintf(`kind: Secret, metadata: {name: values, resourceVersion: "%d"}, data: {values.yaml: %s, other: v%[1]d}`, version, data))
	}
	expect := func(version int, values, conditions, want string) {
		t.Helper()
		s.expect(releaseAt(version, "kind: Secret", "image: "+values, conditions), want)
	}
	write(1, "a")
	expect(2, "a", fluxReady, "Current")
	expect(3, "a", fluxPrepares+", "+fluxReady, "Current")
	write(4, "a with a comment")
	expect(5, "a", fluxPrepares+", "+fluxReady, "InProgress ValuesChanged")
	expect(6, "a", fluxReady, "Current")
	write(7, "b")
	expect(6, "a", fluxReady, "InProgress ValuesChanged")
	expect(8, "b", fluxUpgrades, "InProgress")
	write(9, "c")
	expect(8, "b", fluxUpgrades, "InProgress ValuesChanged")
	expect(10, "b", fluxReady, "InProgress ValuesChanged")
	expect(11, "c", fluxReady, "Current")

	// A write that leaves the values, and a change that is taken back, are no news.
	write(12, "c")
	expect(11, "c", fluxReady, "Current")
	write(13, "d")
	expect(11, "c", fluxReady, "InProgress ValuesChanged")
	write(14, "c")
	expect(11, "c", fluxReady, "Current")

	// Neither a pass that began before the write nor a new label on the release has read it.
	expect(15, "c", fluxPrepares+", "+fluxReady, "Current")
	write(16, "hunter2")
	expect(15, "c", fluxPrepares+", "+fluxReady, "InProgress ValuesChanged")
	expect(17, "c", fluxReady, "InProgress ValuesChanged")
	expect(18, "c", fluxReady, "InProgress ValuesChanged")
	if kept := fmt.Sprint(s.objects[Query{Kind: valuesSecrets, Key: "values"}], s.previous); strings.Contains(kept, "hunter2") {
		t.Errorf("a Secret's value is kept: %s", kept)
	}
	s.hidden = true
	expect(18, "c", fluxReady, "Current")
}

func TestChartFromGitIsComparedWithItsRepository(t *testing.T) {
	t.Parallel()
	s := newFluxScene(t)
	release := `apiVersion: helm.toolkit.fluxcd.io/v2, kind: HelmRelease, metadata: {namespace: shop, generation: 1},
		status: {observedGeneration: 1, helmChart: shop/chart, lastAttemptedRevision: 1.0.0, conditions: [` + fluxReady + `]}`
	chart := func(spec, builtFrom, version string) {
		s.put(fluxSources, fmt.Sprintf(`kind: HelmChart, metadata: {namespace: shop, name: chart, generation: 1}, spec: {%s},
			status: {observedGeneration: 1, observedSourceArtifactRevision: %s, artifact: {revision: %s}, conditions: [%s]}`, spec, builtFrom, version, fluxReady))
	}
	const fromGit = "sourceRef: {kind: GitRepository, name: files}"
	chart(fromGit, "a", "1.0.0")
	s.expect(release, "Current")
	s.put(fluxSources, sourceAt("GitRepository", 1, "a"))
	s.expect(release, "Current")
	s.put(fluxSources, sourceAt("GitRepository", 2, "a"))
	s.expect(release, "InProgress SourceChanged: GitRepository shop/files has not yet fetched")
	s.put(fluxSources, sourceAt("GitRepository", 1, "b"))
	s.expect(release, "InProgress SourceChanged: Flux has not yet applied b from GitRepository shop/files")
	chart(fromGit+", suspend: true", "a", "1.0.0")
	s.expect(release, "Current")
	chart(fromGit, "b", "1.0.0")
	s.expect(release, "Current")
	chart(fromGit, "b", "1.1.0")
	s.expect(release, "InProgress SourceChanged: Flux has not yet applied 1.1.0 from HelmChart shop/chart")
}

func TestFailureCopiedFromAChartIsDoubtedForANewSpec(t *testing.T) {
	t.Parallel()
	release := func(generation int) string {
		return fmt.Sprintf(`apiVersion: helm.toolkit.fluxcd.io/v2, kind: HelmRelease, metadata: {generation: %d}, status: {helmChart: shop/files, conditions: [%s]}`,
			generation, fluxCondition("Ready", "False", generation, "SourceNotReady", "no such version"))
	}
	s := newFluxScene(t)
	s.expect(release(1), "Failed SourceNotReady")
	s.expect(release(2), "InProgress SourceNotReady: no such version")
	s.now = now.Add(copiedFailureWait)
	s.expect(release(2), "Failed SourceNotReady")
	s.put(fluxSources, sourceAt("HelmChart", 2, "1.0.0"))
	s.expect(release(2), "InProgress SourceChanged")
}
