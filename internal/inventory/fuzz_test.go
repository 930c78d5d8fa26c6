package inventory

import (
	"bytes"
	"encoding/json"
	"slices"
	"testing"
	"unicode/utf8"

	kjson "sigs.k8s.io/json"
	"sigs.k8s.io/yaml"

	"rollcall.dev/rollcall/internal/groupstatus"
	kpt "rollcall.dev/rollcall/pkg/apis/kpt/v1alpha1"
)

// checkRecord checks what must hold of any record, whatever it was read from.
func checkRecord(t *testing.T, read func() Inventory) Inventory {
	t.Helper()
	got := read()
	status := got.SourceStatus
	switch {
	case !got.Equal(read()):
		t.Error("a second read differs")
	case got.Absent:
	case status.Status != kpt.Current && groupstatus.Severity(status.Status) == 0:
		t.Errorf("the status is %q", status.Status)
	case status.Status == kpt.Current && !got.Listed && !status.Remote:
		t.Errorf("it is applied, and its members are not known: %+v", got)
	case len(status.Message) > groupstatus.MaxMessageBytes:
		t.Errorf("the message has %d bytes", len(status.Message))
	case !slices.Equal(got.Members, Sorted(slices.Clone(got.Members))):
		t.Errorf("the members are not sorted, or repeat: %v", got.Members)
	case slices.ContainsFunc(got.Members, func(ref kpt.ObjectRef) bool { return ref.Kind == "" || ref.Name == "" }):
		t.Errorf("a member lacks its kind or name: %v", got.Members)
	}
	// What JSON changes would never equal what is stored, and be written again for ever.
	texts := []string{got.Revision, status.Reason, status.Message}
	for _, ref := range got.Members {
		texts = append(texts, ref.Group, ref.Kind, ref.Namespace, ref.Name)
	}
	if i := slices.IndexFunc(texts, func(text string) bool { return !utf8.ValidString(text) }); i >= 0 {
		t.Errorf("%q is not UTF-8", texts[i])
	}
	return got
}

func FuzzHelmPayload(f *testing.F) {
	const objects = "---\n# Source: a\napiVersion: apps/v1\nkind: Deployment\nmetadata:\n  name: web\nspec:\n  a: |\n    b\n" +
		"---\nkind: ServiceList\nitems:\n- spec: {}\n  metadata: &m {name: \"\\u00e9\"}\n- <<: {metadata: *m}\n"
	withHooks, err := yaml.YAMLToJSON([]byte("{name: shop, " + withHook("Rollback to 1", "pre-install", "Failed", "09:01", "delete_policies: [hook-failed]") + "}"))
	if err != nil {
		f.Fatal(err)
	}
	for _, payload := range [][]byte{
		releaseJSON(f, objects), gzipped(f, releaseJSON(f, objects)), withHooks, []byte(objects),
		[]byte(`{"name": "shop", "manifest": "kind: A\u000ametadata: {name: \ud83d\ude00\ud83d\/}"}`),
	} {
		f.Add(payload)
	}
	f.Fuzz(func(t *testing.T, payload []byte) {
		for _, status := range []string{"deployed", "failed", "pending-install"} {
			got := checkRecord(t, func() Inventory { return readRelease("1", status, payload) })
			if status != "deployed" && got.SourceStatus.Status == kpt.Current {
				t.Errorf("a revision that is %s counts as applied", status)
			}
		}
		checkRecord(t, func() Inventory { return readRelease("1", "deployed", releaseJSON(t, string(payload))) })

		var want struct {
			Manifest string `json:"manifest"`
		}
		if got, err := decode[release]("release", bytes.Clone(payload)); err == nil && utf8.Valid(payload) {
			if kjson.UnmarshalCaseSensitivePreserveInts(payload, &want) == nil && string(got.Manifest) != want.Manifest {
				t.Errorf("want the manifest %q, got %q", want.Manifest, got.Manifest)
			}
		}
	})
}

func fuzzReader(f *testing.F, reader Reader, seeds ...string) {
	for _, seed := range seeds {
		encoded, err := yaml.YAMLToJSON([]byte(seed))
		if err != nil {
			f.Fatal(err)
		}
		f.Add(encoded)
	}
	f.Fuzz(func(t *testing.T, encoded []byte) {
		var object Object
		if json.Unmarshal(encoded, &object) != nil {
			t.Skip("the API server sends no such object")
		}
		got := checkRecord(t, func() Inventory { return reader.Read(&object) })
		if again := got.After(got); !again.Equal(again.After(again)) {
			t.Errorf("the same record keeps changing the status: %+v", again)
		}
	})
}

func FuzzFluxInventory(f *testing.F) {
	fuzzReader(f, Flux.Records,
		kustomization("suspend: true", "False/BuildFailed/no such path@1", "b", "a", 1), kustomization("kubeConfig: {}", "Unknown@2", "a", "a", 2),
		`{metadata: {generation: 1}, status: {observedGeneration: 1, lastAppliedRevision: "main@sha1:a", lastAttemptedRevision: "main@sha1:a",
  conditions: [{type: Ready, status: "True", observedGeneration: 1}], history: [{metadata: {revision: "main@sha1:a", originRevision: b}}],
  inventory: {entries: [{id: shop_web_apps_Deployment}, {id: _system__view_rbac.authorization.k8s.io_ClusterRole}]}}}`)
}

func FuzzArgoCDInventory(f *testing.F) {
	const resources = `resources: [{kind: ConfigMap, namespace: shop, name: conf, status: Synced}, {kind: Job, name: migrate, hook: true}]`
	fuzzReader(f, ArgoCD.Records,
		app{status: synced("Succeeded", commitA, `finishedAt: "2030-01-01T00:00:00Z"`, configured) + `reconciledAt: "2030-01-01T00:00:01Z", ` + resources}.String(),
		app{sync: "OutOfSync", status: synced("Failed", commitA, partial, rejected, preSyncFails) + resources, top: dry}.String(),
		app{destination: "name: far", spec: `sources: [{repoURL: r}, {repoURL: s, chart: c}]`, revision: "[" + commitB + `, "1.0"]`}.String())
}
