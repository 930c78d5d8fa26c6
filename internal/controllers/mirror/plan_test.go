package mirror

import (
	"flag"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"slices"
	"testing"

	"go.uber.org/goleak"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/client-go/discovery"
	"k8s.io/client-go/rest"
	"pgregory.net/rapid"

	"rollcall.dev/rollcall/internal/aggregate"
	"rollcall.dev/rollcall/internal/groupstatus"
	"rollcall.dev/rollcall/internal/groupstore"
	"rollcall.dev/rollcall/internal/inventory"
	"rollcall.dev/rollcall/internal/kube/reflector"
	"rollcall.dev/rollcall/internal/scope"
	"rollcall.dev/rollcall/internal/typeresolver"
	kpt "rollcall.dev/rollcall/pkg/apis/kpt/v1alpha1"
)

func TestMain(m *testing.M) {
	_, _ = flag.Set("rapid.seed", "1"), flag.Set("rapid.nofailfile", "true")
	goleak.VerifyTestMain(m)
}

// servedTypes has ResourceGroups and no Argo CD, and the discovery of Flux's API fails.
func servedTypes(t testing.TB) *typeresolver.Snapshot {
	t.Helper()
	answers := map[string]string{
		"/api": `{}`,
		"/apis": `{"groups": [{"name": "kpt.dev", "versions": [{"groupVersion": "kpt.dev/v1alpha1", "version": "v1alpha1"}]},
			{"name": "kustomize.toolkit.fluxcd.io", "versions": [{"groupVersion": "kustomize.toolkit.fluxcd.io/v1", "version": "v1"}]}]}`,
		"/apis/kpt.dev/v1alpha1": `{"resources": [{"name": "resourcegroups", "kind": "ResourceGroup", "namespaced": true, "verbs": ["list", "watch"]}]}`,
	}
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		w.Header().Set("Content-Type", "application/json")
		if answers[r.URL.Path] == "" {
			w.WriteHeader(http.StatusServiceUnavailable)
		}
		_, _ = io.WriteString(w, answers[r.URL.Path])
	}))
	defer server.Close()
	snapshot, err := typeresolver.Discover(t.Context(), discovery.NewDiscoveryClientForConfigOrDie(&rest.Config{Host: server.URL}))
	if err != nil {
		t.Fatal(err)
	}
	return snapshot
}

// world is a cluster with Kustomizations, in which a change takes effect at once.
type world struct {
	locator *scope.Locator
	records records
	groups  map[types.NamespacedName]*groupstore.Group
}

func newWorld(snapshot *typeresolver.Snapshot, policy scope.Policy) *world {
	return &world{
		locator: scope.NewLocator(policy, snapshot), groups: map[types.NamespacedName]*groupstore.Group{},
		records: records{items: map[types.NamespacedName]inventory.Inventory{}, health: reflector.Health{Phase: reflector.Live}},
	}
}

func named(name string) types.NamespacedName {
	return types.NamespacedName{Namespace: "apps", Name: name}
}

func (w *world) setSource(key types.NamespacedName, members ...kpt.ObjectRef) {
	w.records.items[key] = inventory.Inventory{
		Key: key, Listed: true, Members: inventory.Sorted(members), SourceStatus: inventory.SourceStatus{Status: kpt.Current},
	}
}

func (w *world) plan() *plan {
	return newPlan([]sourceView{{Source: inventory.Flux, records: w.records}}, w.groups, w.locator)
}

func (w *world) apply(c change) {
	if c.wanted == nil {
		delete(w.groups, c.key)
		return
	}
	w.groups[c.key] = &groupstore.Group{Object: c.wanted.group(c.key, c.stored)}
}

func (w *world) settle() {
	for _, c := range w.plan().changes {
		w.apply(c)
	}
}

func (w *world) subgroupsOf(key types.NamespacedName) (keys []types.NamespacedName) {
	if group := w.groups[key]; group != nil {
		for _, ref := range group.Object.Spec.Subgroups {
			keys = append(keys, types.NamespacedName{Namespace: ref.Namespace, Name: ref.Name})
		}
	}
	return keys
}

func TestSubgroupsNeverCycleOrDangleAndIgnoreHistory(t *testing.T) {
	snapshot := servedTypes(t)
	source := rapid.Map(rapid.SampledFrom([]string{"a", "b", "c", "d", "e"}), named)
	rapid.Check(t, func(t *rapid.T) {
		w := newWorld(snapshot, scope.Policy{})
		for range 20 {
			if key := source.Draw(t, "changed"); rapid.IntRange(0, 4).Draw(t, "deleted") == 0 {
				delete(w.records.items, key)
			} else {
				w.setSource(key, rapid.SliceOfN(rapid.Map(source, inventory.Flux.Ref), 0, 3).Draw(t, "members")...)
			}
			for _, c := range w.plan().changes {
				w.apply(c)
				for key := range w.groups {
					for below := range aggregate.Reachable(key, w.subgroupsOf) {
						if below == key || w.groups[below] == nil {
							t.Fatalf("after writing %s, %s leads to itself or to the missing %s", c.key, key, below)
						}
					}
				}
			}
		}

		afresh := newWorld(snapshot, scope.Policy{})
		afresh.records = w.records
		afresh.settle()
		for key := range afresh.groups {
			if got, want := w.subgroupsOf(key), afresh.subgroupsOf(key); !slices.Equal(got, want) {
				t.Fatalf("%s has %v, but %v when made afresh", key, got, want)
			}
		}
		if left := w.plan().changes; len(left) > 0 || len(w.groups) != len(w.records.items) {
			t.Fatalf("%d groups for %d sources, and still to write: %v", len(w.groups), len(w.records.items), left)
		}
	})
}

func TestDeployedGroupThatLeadsBackIsLeftOut(t *testing.T) {
	w := newWorld(servedTypes(t), scope.Policy{})
	ref := func(name string) kpt.ObjectRef {
		return groupstatus.SubgroupID(kpt.GroupRef{Namespace: "apps", Name: name})
	}
	for name, links := range map[string][]kpt.ObjectRef{"everything": {ref("kustomization-shop")}, "harmless": nil} {
		w.groups[named(name)] = &groupstore.Group{Object: &kpt.ResourceGroup{ObjectMeta: metav1.ObjectMeta{Name: name}}, Links: links}
	}
	w.setSource(named("shop"), ref("everything"), ref("harmless"))
	w.settle()
	if got := w.groups[named("kustomization-shop")].Object.Spec.Resources; !slices.Equal(got, []kpt.ObjectRef{ref("harmless")}) {
		t.Errorf("got the members %v", got)
	}
}

func TestUntrustedSourceCannotDisplaceAnEdge(t *testing.T) {
	w := newWorld(servedTypes(t), scope.Policy{Trusted: []string{"platform"}})
	root, tenant := types.NamespacedName{Namespace: "platform", Name: "root"}, named("tenant")
	w.setSource(root, inventory.Flux.Ref(tenant))
	w.setSource(tenant, inventory.Flux.Ref(root))
	w.settle()
	if down, up := w.subgroupsOf(inventory.Flux.GroupKey(root)), w.subgroupsOf(inventory.Flux.GroupKey(tenant)); len(down) != 1 || len(up) != 0 {
		t.Errorf("the root has the subgroups %v, and the tenant %v", down, up)
	}
}

func TestOnlyCertaintyDeletesAGroup(t *testing.T) {
	snapshot := servedTypes(t)
	discovered := func(source *inventory.Source) records {
		items, health := newRecordWatch(Config{}, source.Records, "", nil).Sync(t.Context(), snapshot)
		return records{items: items, health: health}
	}
	for name, c := range map[string]struct {
		records records
		want    string
	}{
		"live watch":        {records{health: reflector.Health{Phase: reflector.Live}}, "gone"},
		"kind not served":   {discovered(inventory.ArgoCD), "gone"},
		"interrupted watch": {records{health: reflector.Health{Phase: reflector.Interrupted}}, "Current/ with 1"},
		"failing watch":     {records{health: reflector.Health{Phase: reflector.Failing, Reason: "Forbidden"}}, "Unknown/Forbidden with 1"},
		"failed discovery":  {discovered(inventory.Flux), "Unknown/DiscoveryFailed with 1"},
	} {
		w := newWorld(snapshot, scope.Policy{})
		w.setSource(named("shop"), kpt.ObjectRef{Kind: "Service", Name: "web"})
		w.settle()
		w.records = c.records
		w.settle()
		got := "gone"
		if group := w.groups[named("kustomization-shop")]; group != nil {
			source := groupstatus.SourceOf(group.Object)
			got = fmt.Sprintf("%s/%s with %d", source.Status, source.Reason, len(group.Object.Spec.Resources))
		}
		if got != c.want {
			t.Errorf("%s: want %s, got %s", name, c.want, got)
		}
	}
}

// BenchmarkPlan is the cost of any one change among 500 sources of 100 members.
func BenchmarkPlan(b *testing.B) {
	w := newWorld(servedTypes(b), scope.Policy{})
	for i := range 500 {
		members := make([]kpt.ObjectRef, 100)
		for j := range members {
			members[j] = kpt.ObjectRef{Kind: "ConfigMap", Namespace: "apps", Name: fmt.Sprint("member-", i, "-", j)}
		}
		w.setSource(named(fmt.Sprint("app-", i)), members...)
	}
	w.settle()
	for b.Loop() {
		w.plan()
	}
}

func TestRecordSeesOnlyTheInputsThatItsGroupMay(t *testing.T) {
	own, other := named("fleet"), types.NamespacedName{Namespace: "other", Name: "fleet"}
	w := newWorld(servedTypes(t), scope.Policy{Trusted: []string{}})
	w.setSource(named("shop"))
	source, kind, seen := *inventory.Flux, inventory.Flux.Inputs[0].Kind, map[types.NamespacedName]bool{}
	source.Complete = func(record inventory.Inventory, find inventory.FindInput) inventory.Inventory {
		for _, key := range []types.NamespacedName{own, other} {
			input, visible := find(kind, key)
			seen[key] = visible || input.Key == key
		}
		return record
	}
	inputs := records{items: map[types.NamespacedName]inventory.Inventory{own: {Key: own}, other: {Key: other}}, health: w.records.health}
	newPlan([]sourceView{{Source: &source, records: w.records, inputs: map[schema.GroupKind]records{kind: inputs}}}, w.groups, w.locator)
	if !seen[own] || seen[other] {
		t.Errorf("want only %s, got %v", own, seen)
	}
}
