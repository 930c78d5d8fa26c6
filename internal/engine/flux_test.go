package engine_test

import (
	"fmt"
	"testing"
	"time"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"rollcall.dev/rollcall/internal/engine/enginetest"
	"rollcall.dev/rollcall/internal/flux"
	"rollcall.dev/rollcall/internal/groupstatus"
	"rollcall.dev/rollcall/internal/inventory"
	kpt "rollcall.dev/rollcall/pkg/apis/kpt/v1alpha1"
)

// fluxStage plays kustomize-controller for one Kustomization, which always has the ConfigMap "base".
type fluxStage struct {
	*testing.T
	*enginetest.Harness
	revision, entries string
}

func onFluxStage(t *testing.T, test func(*fluxStage)) {
	t.Helper()
	enginetest.Run(t, noon, func(t *testing.T, h *enginetest.Harness) {
		s := &fluxStage{T: t, Harness: h}
		h.Mirrors = []*inventory.Source{inventory.Flux}
		h.Cluster.Serve(flux.Kustomization.WithVersion("v1"), true)
		h.Put(s.configMap("base"))
		s.pass("a", "", nil)
		test(s)
	})
}

func (s *fluxStage) configMap(name string) *unstructured.Unstructured {
	return parse(s.T, `apiVersion: v1, kind: ConfigMap, metadata: {namespace: shop, name: %s}`, name)
}

func (s *fluxStage) write(attempted, ready string) *unstructured.Unstructured {
	object := parse(s.T, `apiVersion: kustomize.toolkit.fluxcd.io/v1, kind: Kustomization, metadata: {namespace: shop, name: web, generation: 1},
		spec: {sourceRef: {kind: Bucket, name: files}}, status: {observedGeneration: 1, lastAttemptedRevision: %q, lastAppliedRevision: %q,
		inventory: {entries: [{id: shop_base__ConfigMap}, %s]}, conditions: [{type: Ready, status: %q, lastTransitionTime: %q}]}`,
		attempted, s.revision, s.entries, ready, s.Now().Format(time.RFC3339))
	s.Put(object)
	return object
}

// pass applies a revision that has one more object, if id names one, and then lets a minute go by.
func (s *fluxStage) pass(revision, id string, apply func()) {
	s.write(revision, "Unknown")
	if s.Advance(time.Second); apply != nil {
		apply()
	}
	if s.revision = revision; id != "" {
		s.entries = fmt.Sprintf("{id: %s}", id)
	}
	s.write(revision, "True")
	s.Advance(time.Minute)
}

func (s *fluxStage) comesAndGoes() {
	s.Cluster.Put(s.configMap("extra"))
	s.Cluster.Delete(s.configMap("extra"))
}

func (s *fluxStage) expect(want groupstatus.State, says string) {
	s.Helper()
	expectState(s.T, s.Harness, keyOf("kustomization-web"), want, says)
}

func TestOnlyWhatFluxLeftAbsentPassesAsSkipped(t *testing.T) {
	const extra, web = "shop_extra__ConfigMap", "shop_web_apps_Deployment"
	for name, test := range map[string]func(*fluxStage){
		"skipped, also of a new kind": func(s *fluxStage) {
			s.Start()
			s.pass("b", extra, nil)
			s.expect(groupstatus.Ready, "2/2")
			s.pass("c", web, nil)
			s.expect(groupstatus.Ready, "2/2")
			writes := len(s.History())
			s.pass("c", web, nil)
			s.Start()
			s.pass("c", web, nil)
			if more := len(s.History()) - writes; more > 0 {
				s.Errorf("routine passes and a restart caused %d writes", more)
			}
		},
		"skipped, of a kind without namespaces": func(s *fluxStage) {
			s.Start()
			s.pass("b", "_edge__Node", nil)
			s.expect(groupstatus.Ready, "2/2")
		},
		"deleted before the inventory lists it, and after each pass": func(s *fluxStage) {
			s.Start()
			for range 3 {
				s.pass("b", extra, s.comesAndGoes)
				s.expect(groupstatus.NotReady, "NotFound")
			}
			s.pass("c", extra, nil)
			s.expect(groupstatus.Ready, "2/2")
		},
		"no longer skipped, and then deleted": func(s *fluxStage) {
			s.Start()
			s.pass("b", extra, nil)
			s.pass("c", extra, s.comesAndGoes)
			s.expect(groupstatus.NotReady, "NotFound")
		},
		"deleted while Rollcall was down": func(s *fluxStage) {
			s.Start()
			s.Advance(time.Minute)
			s.Cluster.Hold("kustomizations")
			release := s.Cluster.Hold("configmaps")
			s.pass("b", extra, func() { s.Put(s.configMap("extra")) })
			s.Cluster.Delete(s.configMap("extra"))
			s.Start()
			release()
			s.Cluster.Hold("kustomizations")()
			s.Advance(time.Minute)
			s.expect(groupstatus.NotReady, "NotFound")
		},
		"deleted before the group is created": func(s *fluxStage) {
			s.pass("b", extra, nil)
			s.comesAndGoes()
			s.Start()
			s.Advance(time.Minute)
			s.expect(groupstatus.NotReady, "NotFound")
			s.pass("b", extra, nil)
			s.expect(groupstatus.Ready, "2/2")
		},
		"restored behind a watch that lags": func(s *fluxStage) {
			s.Start()
			s.pass("b", web, func() { s.Put(deployment(s.T, 1, available)) })
			s.Cluster.Delete(deployment(s.T, 1, available))
			s.Advance(time.Minute)
			s.Cluster.Hold("deployments")
			s.pass("b", web, func() { s.Put(deployment(s.T, 1, rolling)) })
			s.expect(groupstatus.NotReady, "1/2")
		},
		"a Job": func(s *fluxStage) {
			s.Start()
			s.pass("b", "shop_migrate_batch_Job", nil)
			s.expect(groupstatus.NotReady, "NotFound")
		},
		"of a kind that is not served": func(s *fluxStage) {
			s.Start()
			s.pass("b", "shop_web_example.com_Widget", nil)
			s.pass("b", "", nil)
			s.expect(groupstatus.NotReady, "KindNotServed")
		},
	} {
		t.Run(name, func(t *testing.T) { onFluxStage(t, test) })
	}
}

func TestRelatedKindIsWatchedOnceItIsServed(t *testing.T) {
	onFluxStage(t, func(s *fluxStage) {
		s.List(shop, s.write("a", "True"))
		s.List(keyOf("synced"), s.configMap("base"))
		s.Edit(keyOf("synced"), func(group *kpt.ResourceGroup) {
			byConfigSync(kpt.ActuationSucceeded)(group)
			group.Labels[groupstatus.LabelSyncKind], group.Labels[groupstatus.LabelSyncName] = groupstatus.KindRepoSync, "synced"
		})
		s.Start()
		s.Advance(time.Hour)
		expectState(s.T, s.Harness, shop, groupstatus.Ready, "1/1")
		expectState(s.T, s.Harness, keyOf("synced"), groupstatus.Ready, "")

		for _, late := range []*unstructured.Unstructured{
			parse(s.T, `apiVersion: source.toolkit.fluxcd.io/v1, kind: Bucket, metadata: {namespace: shop, name: files}, status: {artifact: {revision: b}}`),
			parse(s.T, `apiVersion: configsync.gke.io/v1beta1, kind: RepoSync, metadata: {namespace: shop, name: synced}, status: {conditions: [{type: Stalled, status: "True"}]}`),
		} {
			s.Cluster.Serve(late.GroupVersionKind(), true)
			s.Put(late)
		}
		s.Engine.Types.Refresh()
		s.Advance(time.Second)
		expectState(s.T, s.Harness, shop, groupstatus.NotReady, "SourceChanged")
		s.Advance(time.Minute)
		expectState(s.T, s.Harness, keyOf("synced"), groupstatus.Failed, "Stalled")
	})
}
