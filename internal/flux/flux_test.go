package flux

import (
	"fmt"
	"strings"
	"testing"

	"sigs.k8s.io/yaml"

	"rollcall.dev/rollcall/internal/field"
)

func object(t *testing.T, body string) field.Object {
	t.Helper()
	var content map[string]any
	if err := yaml.Unmarshal([]byte("{metadata: {namespace: shop, generation: 2}, "+body+"}"), &content); err != nil {
		t.Fatal(err)
	}
	return field.ObjectOf(content)
}

// conditions takes each as Type=Status@generation/Reason/message.
func conditions(items ...string) string {
	for i, item := range items {
		parts := append(strings.SplitN(item, "/", 3), "", "")
		name, rest, _ := strings.Cut(parts[0], "=")
		status, generation, _ := strings.Cut(rest, "@")
		items[i] = fmt.Sprintf("{type: %s, status: %q, observedGeneration: %s, reason: %q, message: %q}", name, status, generation, parts[1], parts[2])
	}
	return "conditions: [" + strings.Join(items, ", ") + "]"
}

func TestReleaseAlone(t *testing.T) {
	const chart = "Ready=False@2/SourceNotReady/HelmChart 'shop-web' is not ready: "
	for name, c := range map[string]struct{ spec, conditions, want string }{
		"new":                    {"", conditions(), "InProgress NoStatus"},
		"template error":         {"", conditions("Reconciling=True@2/Progressing/Running 'install'", "Ready=False@2/InstallFailed/bad"), "Failed InstallFailed: bad"},
		"values missing":         {"", conditions("Ready=False@2/ValuesError/no Secret"), "Failed ValuesError: no Secret"},
		"failure of an old spec": {"", conditions("Reconciling=True@2", "Ready=False@1/UpgradeFailed"), "InProgress LatestGenerationNotObserved"},
		"gave up on a new spec":  {"", conditions("Stalled=True@2/RetriesExceeded", "Ready=False@1/UpgradeFailed/bad"), "Failed UpgradeFailed: bad"},
		"rolled back":            {"", conditions("Ready=False@2/RollbackSucceeded/undone", "Released=False@2/UpgradeFailed/bad"), "Failed RollbackSucceeded: bad; undone"},
		"no such version":        {"", conditions(chart + "invalid chart reference"), "Failed SourceNotReady"},
		"chart is pulled":        {"", conditions(chart + "latest generation of object has not been reconciled"), "InProgress SourceNotReady"},
		"repository is new":      {"", conditions(chart + "no artifact available for HelmRepository source 'charts'"), "InProgress SourceNotReady"},
		"chart is not served":    {"", conditions("Ready=False@2/ArtifactFailed/Could not load chart: failed to download chart"), "InProgress ArtifactFailed"},
		"chart is broken":        {"", conditions("Ready=False@2/ArtifactFailed/Could not load chart: Chart.yaml file is missing"), "Failed ArtifactFailed"},
		"tests run":              {"", conditions("Reconciling=True@2/Progressing/Running 'test' action", "Ready=True@2"), "InProgress Progressing"},
		"suspended":              {"suspend: true", conditions("Ready=True@1"), "Current Suspended"},
		"suspended, failed":      {"suspend: true", conditions("Ready=False@1/InstallFailed"), "Failed InstallFailed"},
		"created suspended":      {"suspend: true", conditions(), "InProgress Suspended"},
	} {
		v := ReadConsumer(HelmRelease, object(t, "spec: {"+c.spec+"}, status: {observedGeneration: -1, "+c.conditions+"}")).Judge(Spec{})
		if got := fmt.Sprintf("%s %s: %s", v.Status, v.Reason, v.Message); !strings.HasPrefix(got, c.want) {
			t.Errorf("%s: want %s, got %s", name, c.want, got)
		}
	}
}

func TestReleaseIsComparedWithEachKindOfSource(t *testing.T) {
	const oci = `lastAttemptedRevision: 1.0.0+aa, lastAttemptedRevisionDigest: "sha256:aa"`
	for _, c := range []struct {
		kind, attempted, ready, revision string
		behind                           bool
	}{
		{"HelmChart", "lastAttemptedRevision: 1.0.0+b", "True@2", "v1.0.0_b", false},
		{"HelmChart", "lastAttemptedRevision: 1.0.0", "True@2", "1.1.0", true},
		{"HelmChart", "lastAttemptedRevision: 1.0.0", "False@2/UpgradeFailed", "1.1.0", true},
		{"HelmChart", "lastAttemptedRevision: 1.0.0", "False@2/SourceNotReady/no such version", "1.0.0", true},
		// It fails before it records the version, so it would be behind for ever.
		{"HelmChart", "lastAttemptedRevision: 1.0.0", "False@2/ValuesError", "1.1.0", false},
		{"OCIRepository", oci, "True@2", "1.0.0@sha256:aa", false},
		{"OCIRepository", oci, "True@2", "1.0.0@sha256:bb", true},
		{"OCIRepository", `lastAttemptedRevision: 1.0.0+aa, lastAttemptedRevisionDigest: "latest@sha256:aa"`, "True@2", "latest@sha256:aa", false},
		{"ExternalArtifact", oci, "True@2", "sha256:bb", true},
		{"ExternalArtifact", "lastAttemptedRevision: 1.0.0", "True@2", "1.1.0", true},
		{"ExternalArtifact", "lastAttemptedRevision: 1.0.0", "True@2", "nightly", false},
	} {
		release := ReadConsumer(HelmRelease, object(t, fmt.Sprintf("spec: {chartRef: {kind: %s, name: web}}, status: {%s, %s}", c.kind, c.attempted, conditions("Ready="+c.ready))))
		source := ReadSource(c.kind, object(t, fmt.Sprintf("status: {artifact: {revision: %q}, %s}", c.revision, conditions("Ready=True@2"))))
		if _, behind := release.Behind(source); behind != c.behind {
			t.Errorf("%+v: got %v", c, behind)
		}
	}
}

func TestBranchOfARepository(t *testing.T) {
	for ref, want := range map[string]string{
		"": "master", "branch: main": "main", "name: refs/heads/main, tag: v1": "main",
		"branch: main, tag: v1": "", "branch: main, commit: abc": "", "semver: 1.x": "", "name: refs/tags/v1": "",
	} {
		if got := ReadSource("GitRepository", object(t, "spec: {ref: {"+ref+"}}")).Branch; got != want {
			t.Errorf("{%s}: want %q, got %q", ref, want, got)
		}
	}
}

func TestDigestIsTheOneThatFluxRecords(t *testing.T) {
	for want, documents := range map[string][]string{
		"sha256:e3b0c44298fc1c149afbf4c8996fb92427ae41e4649b934ca495991b7852b855": {"# none", "null"},
		"sha256:c5fd590474a0ca2f79fa5fd876bbfe0d8fdd501270785051dc6dac6f5e54b751": {"image: v1", `{"image":"v3"}`},
		"sha256:d20b9c7e4841c0cdd39db3af607e58fafa1bf0dee51ff64ed2d9cc2094d4ea54": {
			"z: {b: 1, a10: [{y: 1.5, x: null}], a9: yes}\nflat: {a: 1}\nbig: 12345678901234567890\ntext: |\n  two\n  lines\n",
			"z: {b: '1', B: 1000000}\nflat: 3", `{"z":{"c":{}},"n":9007199254740993}`,
		},
		"": {"- a list"},
	} {
		if got := DigestValues(documents); got != want {
			t.Errorf("%q: want %s, got %s", documents, want, got)
		}
	}
}
