package direct_test

import (
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"slices"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/types"

	"rollcall.dev/rollcall/internal/cli/direct"
	"rollcall.dev/rollcall/internal/cli/query"
	"rollcall.dev/rollcall/internal/groupstatus"
	"rollcall.dev/rollcall/internal/kube/kubetest"
	"rollcall.dev/rollcall/internal/manifest"
	kpt "rollcall.dev/rollcall/pkg/apis/kpt/v1alpha1"
)

func named(name string) query.Selection {
	return query.Selection{Names: []kpt.GroupRef{{Namespace: "a", Name: name}}, Namespace: "a", Subgroups: true}
}

func manifestsOf(members ...kpt.ObjectRef) direct.Options {
	var all []manifest.Member
	for _, member := range members {
		all = append(all, manifest.Member{Ref: member})
	}
	return direct.Options{Manifests: direct.NewManifests("a", all, "")}
}

func (w *world) expect(view query.View, state groupstatus.State, texts ...string) {
	w.t.Helper()
	printed := w.printed(view) + strings.Join(view.Notes, "\n")
	if view.Loading || view.Trouble != nil || view.Trees()[0].State != state {
		w.t.Fatalf("want %s, got loading %t, trouble %v:\n%s", state, view.Loading, view.Trouble, printed)
	}
	for _, text := range texts {
		if !strings.Contains(printed, text) {
			w.t.Errorf("no %q in:\n%s", text, printed)
		}
	}
}

func (w *world) read(options direct.Options, selection query.Selection) query.View {
	w.t.Helper()
	view, err := w.reader(options).Read(w.t.Context(), selection)
	w.must(err)
	return view
}

func TestAReadTakesAsLongAsItsListsAndNoLonger(t *testing.T) {
	inWorld(t, func(t *testing.T, w *world) {
		web := w.workload("a", "web", "web:1", rolling, creating)
		w.put(`apiVersion: v1, kind: Event, metadata: {namespace: a, name: mount}, type: Warning, involvedObject: {kind: Pod, name: web-1-a},
			reason: FailedMount, message: no such volume, lastTimestamp: %q`, noon.Format(time.RFC3339))
		w.intercept = func(request *http.Request) (*http.Response, error) {
			if request.URL.Query().Has("watch") {
				t.Errorf("a read opened %s", request.URL)
			}
			if strings.HasSuffix(request.URL.Path, "/events") {
				time.Sleep(7 * time.Second)
			}
			return nil, nil
		}
		started := time.Now()
		w.expect(w.read(manifestsOf(web), named(direct.ManifestsName)), groupstatus.NotReady, "no such volume")
		// Warnings are listed, and then the pulls that may have come after them.
		if took := time.Since(started); took != 2*7*time.Second {
			t.Errorf("it took %s", took)
		}
	})
}

func TestAParentIsNeverShownOnItsSubgroupsStoredVerdict(t *testing.T) {
	inWorld(t, func(t *testing.T, w *world) {
		web := w.workload("b", "web", "web:1", timedOut, crashing)
		w.store(types.NamespacedName{Namespace: "b", Name: "child"}, func(group *kpt.ResourceGroup) {
			group.Spec.Resources = []kpt.ObjectRef{web}
			group.Status = kpt.ResourceGroupStatus{ObservedGeneration: 1, ResourceStatuses: []kpt.ResourceStatus{{ObjectRef: web, Status: kpt.Current}}}
		})
		w.store(types.NamespacedName{Namespace: "a", Name: "parent"}, func(group *kpt.ResourceGroup) {
			group.Spec.Subgroups = []kpt.GroupRef{{Namespace: "b", Name: "child"}}
		})
		w.intercept = func(request *http.Request) (*http.Response, error) {
			if strings.HasSuffix(request.URL.Path, "/deployments") {
				time.Sleep(time.Second)
			}
			return nil, nil
		}
		view := w.read(direct.Options{}, query.Selection{Namespace: "a"})
		if got := view.Groups()[0].Reading.State; got != groupstatus.Failed {
			t.Errorf("the parent's own status is %s", got)
		}
	})
}

func TestWhatCannotBeReadIsUnknown(t *testing.T) {
	inWorld(t, func(t *testing.T, w *world) {
		w.release("a", "db", 1, "deployed")
		w.kustomization("a", "apps", "a", w.helmRelease("a", "db", "a"))
		w.store(types.NamespacedName{Namespace: "a", Name: "parent"}, func(group *kpt.ResourceGroup) {
			group.Spec.Subgroups = []kpt.GroupRef{{Namespace: "a", Name: "release-cache"}}
		})
		w.Cluster.Forbid("secrets")
		const permission, advice = "list and watch secrets", "--skip-kinds Secret"

		w.expect(w.read(direct.Options{}, named("release-cache")), groupstatus.Unknown, permission, advice)
		w.expect(w.read(direct.Options{}, named("parent")), groupstatus.NotReady, `"status": "Unknown"`, permission)
		w.expect(w.read(direct.Options{}, named("kustomization-apps")), groupstatus.NotReady, `"name": "release-db"`, permission)
		w.expect(w.read(direct.Options{}, query.Selection{Namespace: "a", Selector: "team=none"}), groupstatus.Unknown, `"name": "release-*"`)
		w.expect(w.read(manifestsOf(kpt.ObjectRef{Kind: "Secret", Name: "login"}), named(direct.ManifestsName)), groupstatus.NotReady, permission, advice)
		if view := w.follow(w.reader(direct.Options{}), named("release-cache"))(); !view.Fatal || !strings.Contains(view.Trouble.Error(), advice) {
			t.Errorf("a wait goes on with %v", view.Trouble)
		}
	})
}

func TestANamespaceInASpecStaysANamespace(t *testing.T) {
	inWorld(t, func(t *testing.T, w *world) {
		w.put(`apiVersion: v1, kind: ConfigMap, metadata: {namespace: a, name: settings}`)
		w.intercept = func(request *http.Request) (*http.Response, error) {
			if request.URL.Path == "/api/v1/configmaps" {
				t.Errorf("it asked for %s", request.URL)
			}
			return nil, nil
		}
		view := w.read(manifestsOf(kpt.ObjectRef{Kind: "ConfigMap", Namespace: "..", Name: "settings"}), named(direct.ManifestsName))
		w.expect(view, groupstatus.NotReady, `"status": "NotFound"`)
	})
}

func TestOnlyHelmMayReplaceTheTemplatesOfARelease(t *testing.T) {
	inWorld(t, func(_ *testing.T, w *world) {
		web, selection := w.workload("a", "web", "web:1", available, running), named("release-shop")
		w.release("a", "shop", 1, "deployed", web)
		last := w.follow(w.reader(direct.Options{Release: selection.Names[0]}), selection)
		w.Advance(time.Second)
		w.expect(last(), groupstatus.Ready)

		w.release("a", "shop", 2, "pending-upgrade", web)
		w.Advance(time.Second)
		w.workload("a", "web", "web:2", available, running)
		w.Advance(time.Minute)
		w.expect(last(), groupstatus.NotReady, "pending-upgrade")
		w.release("a", "shop", 2, "deployed", web)
		w.Advance(time.Minute)
		w.expect(last(), groupstatus.Ready, `"revision": "2"`)

		w.workload("a", "web", "web:1", available, running)
		w.Advance(time.Minute)
		w.expect(last(), groupstatus.Failed, groupstatus.ReasonTemplateReplaced)
	})
}

func TestAReadSeesWhatASilentWatchHasMissed(t *testing.T) {
	inWorld(t, func(t *testing.T, w *world) {
		reader, selection := w.reader(manifestsOf(w.workload("a", "web", "web:1", available, running))), named(direct.ManifestsName)
		last := w.follow(reader, selection)
		w.Advance(time.Second)
		defer w.Cluster.Hold("pods")()
		w.workload("a", "web", "web:1", available, crashing)
		w.Advance(time.Second)
		w.expect(last(), groupstatus.Ready)
		fresh, err := reader.Read(t.Context(), selection)
		if w.must(err); fresh.SameVersions(last()) || fresh.Trees()[0].State == groupstatus.Ready {
			t.Errorf("the read agrees with the watch:\n%s", w.printed(fresh))
		}
	})
}

func TestAReadConfirmsATreeThatSpansSourcesAndNamespaces(t *testing.T) {
	inWorld(t, func(t *testing.T, w *world) {
		w.release("c", "db", 1, "deployed", w.workload("c", "web", "web:1", available, running))
		w.kustomization("a", "apps", "b", w.helmRelease("b", "db", "c"))
		reader, selection := w.reader(direct.Options{}), named("kustomization-apps")
		last := w.follow(reader, selection)
		w.Advance(time.Second)
		fresh, err := reader.Read(t.Context(), selection)
		if w.must(err); len(fresh.Index) != 2 || !fresh.SameVersions(last()) {
			t.Errorf("the read has other groups or versions than the watch:\n%s", w.printed(fresh))
		}
	})
}

func TestAnOutageIsTroubleUntilItEnds(t *testing.T) {
	inWorld(t, func(t *testing.T, w *world) {
		var down atomic.Bool
		w.intercept = func(*http.Request) (*http.Response, error) {
			if down.Load() {
				return nil, errors.New("no route")
			}
			return nil, nil
		}
		down.Store(true)
		reader, selection := w.reader(manifestsOf(w.workload("a", "web", "web:1", available, running))), named(direct.ManifestsName)
		last := w.follow(reader, selection)
		for range 2 {
			down.Store(true)
			w.Advance(10 * time.Second)
			if view := last(); view.Trouble == nil || view.Fatal {
				t.Fatalf("got trouble %v, fatal %t", view.Trouble, view.Fatal)
			}
			if _, err := reader.Read(t.Context(), selection); err == nil {
				t.Error("a read succeeded")
			}
			down.Store(false)
			w.Advance(10 * time.Second)
			w.expect(last(), groupstatus.Ready)
		}
	})
}

func TestAGroupHasItsLabelsDescriptionAndLinks(t *testing.T) {
	inWorld(t, func(_ *testing.T, w *world) {
		w.intercept = func(request *http.Request) (*http.Response, error) {
			if request.URL.Path == "/api/v1/namespaces/a" {
				return kubetest.OK(json.RawMessage(`{"metadata": {"name": "a", "labels": {"team": "payments"}}}`))
			}
			return nil, nil
		}
		w.release("a", "db", 1, "deployed")
		w.store(types.NamespacedName{Namespace: "a", Name: "release-db"}, func(group *kpt.ResourceGroup) {
			group.Labels = map[string]string{kpt.LabelManagedBy: kpt.ManagedByRollcall}
			group.Spec.Descriptor = &kpt.Descriptor{Description: "the orders", Links: []kpt.Link{{URL: "https://example.com/runbook"}}}
		})
		fromElsewhere := named("release-db")
		fromElsewhere.Namespace = "b"
		view := w.read(direct.Options{Labels: []string{"team"}}, fromElsewhere)
		if w.expect(view, groupstatus.Ready, "the orders", "example.com/runbook", `"revision": "1"`); view.Groups()[0].Labels["team"] != "payments" {
			w.t.Errorf("its labels are %v", view.Groups()[0].Labels)
		}
	})
}

func TestASelectorNeverHidesAGroupWhoseLabelsAreUnread(t *testing.T) {
	inWorld(t, func(t *testing.T, w *world) {
		w.Cluster.Serve(schema.GroupVersionKind{Version: "v1", Kind: "Namespace"}, false)
		w.intercept = func(request *http.Request) (*http.Response, error) {
			if path := request.URL.Path; path == "/api/v1/namespaces" || path == "/api/v1/namespaces/a" {
				return kubetest.Fail(apierrors.NewForbidden(schema.GroupResource{Resource: "namespaces"}, "", errors.New("no permission")))
			}
			return nil, nil
		}
		w.store(types.NamespacedName{Namespace: "a", Name: "shop"}, func(group *kpt.ResourceGroup) { group.Labels = map[string]string{"team": "payments"} })
		const note = "cannot read the labels that groups inherit"
		selection := query.Selection{Namespace: "a", Selector: "team=payments", Subgroups: true}
		w.expect(w.follow(w.reader(direct.Options{}), selection)(), groupstatus.Ready, note)

		w.release("a", "db", 1, "failed")
		for _, selection.Namespace = range []string{"a", ""} {
			if trees := w.read(direct.Options{}, selection).Trees(); len(trees) != 2 || trees[1].State != groupstatus.Unknown {
				t.Errorf("the list in %q looks complete", selection.Namespace)
			}
			if view := w.follow(w.reader(direct.Options{}), selection)(); !view.Fatal || !strings.Contains(view.Trouble.Error(), note) {
				t.Errorf("a wait in %q goes on with %v", selection.Namespace, view.Trouble)
			}
		}
	})
}

func TestChangesOfManyGroupsShareViews(t *testing.T) {
	inWorld(t, func(t *testing.T, w *world) {
		const count, interval = 100, 10 * time.Millisecond
		w.put(`apiVersion: v1, kind: ConfigMap, metadata: {namespace: a, name: other}`)
		for i := range count {
			w.store(types.NamespacedName{Namespace: "a", Name: fmt.Sprint("app-", i)}, func(group *kpt.ResourceGroup) {
				group.Spec.Resources = []kpt.ObjectRef{{Kind: "ConfigMap", Namespace: "a", Name: group.Name}}
			})
		}
		views := w.reader(direct.Options{}).Follow(t.Context(), query.Selection{Namespace: "a"})
		var shown, ready atomic.Int64
		go func() {
			for view := range views {
				shown.Add(1)
				ready.Store(int64(len(slices.DeleteFunc(view.Trees(), func(n *groupstatus.Node) bool { return n.State != groupstatus.Ready }))))
			}
		}()
		w.Advance(time.Second)
		for i := range count {
			w.put(`apiVersion: v1, kind: ConfigMap, metadata: {namespace: a, name: app-%d}`, i)
			w.Advance(interval)
		}
		if w.Advance(time.Second); ready.Load() != count || shown.Load() > 15 {
			t.Errorf("%d groups are Ready after %d views", ready.Load(), shown.Load())
		}
	})
}
