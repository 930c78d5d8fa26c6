package direct_test

import (
	"bytes"
	"compress/gzip"
	"encoding/base64"
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"net/http"
	"strings"
	"testing"
	"time"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/yaml"

	"rollcall.dev/rollcall/internal/cli/direct"
	"rollcall.dev/rollcall/internal/cli/query"
	"rollcall.dev/rollcall/internal/engine/enginetest"
	"rollcall.dev/rollcall/internal/kube/kubetest"
	kpt "rollcall.dev/rollcall/pkg/apis/kpt/v1alpha1"
)

// noon is the cluster's time. The plugin's own clock, the bubble's, is thirty years behind.
var noon = time.Date(2030, 1, 1, 12, 0, 0, 0, time.UTC)

const (
	available = `replicas: 1, updatedReplicas: 1, readyReplicas: 1, availableReplicas: 1, conditions: [{type: Available, status: "True"}]`
	rolling   = `replicas: 1`
	timedOut  = `conditions: [{type: Progressing, status: "False", reason: ProgressDeadlineExceeded}]`

	running  = `phase: Running, conditions: [{type: Ready, status: "True"}], containerStatuses: [{name: app, ready: true, state: {running: {}}}]`
	creating = `phase: Pending, containerStatuses: [{name: app, state: {waiting: {reason: ContainerCreating}}}]`
	noImage  = `phase: Pending, containerStatuses: [{name: app, image: web, state: {waiting: {reason: ImagePullBackOff, message: not found}}}]`
	crashing = `phase: Running, containerStatuses: [{name: app, restartCount: 2, state: {waiting: {reason: CrashLoopBackOff}}, lastState: {terminated: {exitCode: 1}}}]`
)

// world fills a cluster in memory.
type world struct {
	*enginetest.Harness
	t *testing.T
	// intercept, if set, may answer a request of the plugin in the cluster's place.
	intercept kubetest.Server
}

func inWorld(t *testing.T, test func(*testing.T, *world)) {
	enginetest.Run(t, noon, func(t *testing.T, h *enginetest.Harness) {
		h.Cluster.Serve(schema.FromAPIVersionAndKind("kustomize.toolkit.fluxcd.io/v1", "Kustomization"), true)
		h.Cluster.Serve(schema.FromAPIVersionAndKind("source.toolkit.fluxcd.io/v1", "GitRepository"), true)
		h.Cluster.Serve(schema.FromAPIVersionAndKind("helm.toolkit.fluxcd.io/v2", "HelmRelease"), true)
		test(t, &world{Harness: h, t: t})
	})
}

func (w *world) reader(options direct.Options) *direct.Reader {
	client, err := query.NewClient(kubetest.Server(func(request *http.Request) (response *http.Response, err error) {
		if request.Method != http.MethodGet {
			w.t.Errorf("the plugin sent %s %s", request.Method, request.URL)
		}
		if w.intercept != nil {
			response, err = w.intercept(request)
		}
		if response == nil && err == nil {
			response, err = w.Cluster.Server(request)
		}
		if err == nil {
			response.Header.Set("Date", w.Now().UTC().Format(http.TimeFormat))
		}
		return response, err
	}).Config())
	w.must(err)
	return direct.NewReader(client, options)
}

// follow returns a function that gives the last view.
func (w *world) follow(reader query.Reader, selection query.Selection) func() query.View {
	views, asks := reader.Follow(w.t.Context(), selection), make(chan query.View)
	go func() {
		for last := (query.View{Loading: true}); ; {
			select {
			case view, open := <-views:
				if last = view; !open {
					return
				}
			case asks <- last:
			}
		}
	}()
	return func() query.View {
		w.Advance(0)
		return <-asks
	}
}

func (w *world) must(err error) {
	w.t.Helper()
	if err != nil {
		w.t.Fatal(err)
	}
}

// put takes an object in YAML's flow style, without its outer braces.
func (w *world) put(format string, args ...any) kpt.ObjectRef {
	w.t.Helper()
	text, err := yaml.YAMLToJSON(fmt.Appendf(nil, "{"+format+"}", args...))
	w.must(err)
	object := &unstructured.Unstructured{}
	w.must(object.UnmarshalJSON(text))
	w.Cluster.Put(object)
	return kpt.ObjectRef{Group: object.GroupVersionKind().Group, Kind: object.GetKind(), Namespace: object.GetNamespace(), Name: object.GetName()}
}

func (w *world) workload(namespace, name, image, status, pod string) kpt.ObjectRef {
	w.put(`apiVersion: v1, kind: Pod, metadata: {namespace: %s, name: %s-1-a, labels: {app: %[2]s, pod-template-hash: "1"}, creationTimestamp: %q,
		ownerReferences: [{apiVersion: apps/v1, kind: ReplicaSet, name: %[2]s-1, controller: true}]}, status: {%[4]s}`, namespace, name, noon.Add(-time.Hour).Format(time.RFC3339), pod)
	w.Advance(time.Millisecond) // A failure keeps its first message, so every observer must see the two in one order.
	return w.put(`apiVersion: apps/v1, kind: Deployment, metadata: {namespace: %s, name: %s, generation: 1},
		spec: {template: {metadata: {labels: {app: %[2]s}}, spec: {containers: [{name: app, image: %q}]}}}, status: {observedGeneration: 1, %s}`, namespace, name, image, status)
}

func (w *world) release(namespace, name string, version int, status string, members ...kpt.ObjectRef) {
	manifest := ""
	for _, m := range members {
		manifest += fmt.Sprintf("---\n{apiVersion: %s, kind: %s, metadata: {namespace: %s, name: %s}}\n", strings.TrimPrefix(m.Group+"/v1", "/"), m.Kind, m.Namespace, m.Name)
	}
	var packed bytes.Buffer
	packer := gzip.NewWriter(&packed)
	w.must(json.NewEncoder(packer).Encode(map[string]any{"name": name, "namespace": namespace, "version": version, "manifest": manifest}))
	w.must(packer.Close())
	w.put(`apiVersion: v1, kind: Secret, type: helm.sh/release.v1, metadata: {namespace: %s, name: sh.helm.release.v1.%s.v%d,
		labels: {owner: helm, name: %[2]s, version: "%[3]d", status: %s}}, data: {release: %s}`,
		namespace, name, version, status, base64.StdEncoding.EncodeToString(base64.StdEncoding.AppendEncode(nil, packed.Bytes())))
}

func (w *world) helmRelease(namespace, name, storageNamespace string) kpt.ObjectRef {
	return w.put(`apiVersion: helm.toolkit.fluxcd.io/v2, kind: HelmRelease, metadata: {namespace: %s, name: %s, generation: 1},
		status: {observedGeneration: 1, storageNamespace: %s, history: [{name: %[2]s}], conditions: [{type: Ready, status: "True", observedGeneration: 1}]}`, namespace, name, storageNamespace)
}

func (w *world) kustomization(namespace, name, sourceNamespace string, members ...kpt.ObjectRef) kpt.ObjectRef {
	var entries []string
	for _, m := range members {
		entries = append(entries, fmt.Sprintf(`{id: "%s_%s_%s_%s"}`, m.Namespace, m.Name, m.Group, m.Kind))
	}
	return w.put(`apiVersion: kustomize.toolkit.fluxcd.io/v1, kind: Kustomization, metadata: {namespace: %s, name: %s, generation: 1},
		spec: {sourceRef: {kind: GitRepository, namespace: %s, name: repo}}, status: {observedGeneration: 1, lastAppliedRevision: r1, lastAttemptedRevision: r1,
		conditions: [{type: Ready, status: "True", reason: ReconciliationSucceeded, observedGeneration: 1}], inventory: {entries: [%s]}}`,
		namespace, name, sourceNamespace, strings.Join(entries, ","))
}

// store gives a group to the controller, and to the cluster that the plugin reads. No status of the controller's reaches that.
func (w *world) store(key types.NamespacedName, edit func(*kpt.ResourceGroup)) {
	var stored *kpt.ResourceGroup
	w.Edit(key, func(group *kpt.ResourceGroup) {
		group.Generation++
		edit(group)
		stored = group.DeepCopy()
	})
	stored.SetGroupVersionKind(kpt.GroupVersion.WithKind(kpt.Kind))
	fields, err := runtime.DefaultUnstructuredConverter.ToUnstructured(stored)
	w.must(err)
	w.Cluster.Put(&unstructured.Unstructured{Object: fields})
}

func pick[T any](random *rand.Rand, among ...T) T { return among[random.IntN(len(among))] }

func some[T any](random *rand.Rand, among []T) (picked []T) {
	for _, i := range random.Perm(len(among))[:random.IntN(min(len(among), 3)+1)] {
		picked = append(picked, among[i])
	}
	return picked
}

var namespaces = []string{"a", "b", "c"}

// fillWorkloads gives each its state afresh.
func (w *world) fillWorkloads(random *rand.Rand) (members []kpt.ObjectRef) {
	for _, namespace := range namespaces {
		for _, name := range []string{"web", "api"} {
			state := pick(random, [][2]string{{available, running}, {available, running}, {available, running}, {available, crashing}, {rolling, creating}, {rolling, noImage}, {timedOut, crashing}}...)
			members = append(members, w.workload(namespace, name, "web:1", state[0], state[1]))
		}
	}
	return members
}

// fill makes workloads, and groups of every origin that list them and each other, across namespaces and in cycles.
func (w *world) fill(random *rand.Rand) {
	members := w.fillWorkloads(random)
	for _, namespace := range namespaces {
		w.put(`apiVersion: v1, kind: Event, metadata: {namespace: %s, name: mount}, type: Warning, involvedObject: {kind: Pod, name: web-1-a},
			reason: FailedMount, message: no such volume, firstTimestamp: %q, lastTimestamp: %[2]q`, namespace, noon.Format(time.RFC3339))
		w.put(`apiVersion: source.toolkit.fluxcd.io/v1, kind: GitRepository, metadata: {namespace: %s, name: repo, generation: 1},
			status: {observedGeneration: 1, artifact: {revision: %s}, conditions: [{type: Ready, status: "True"}]}`, namespace, pick(random, "r1", "r1", "r2"))
		members = append(members,
			w.put(`apiVersion: v1, kind: Service, metadata: {namespace: %s, name: web}, spec: {selector: {app: %s}}`, namespace, pick(random, "web", "wbe")),
			w.put(`apiVersion: v1, kind: ConfigMap, metadata: {namespace: %s, name: settings}`, namespace))
	}
	members = append(members, kpt.ObjectRef{Kind: "ConfigMap", Namespace: "a", Name: "absent"}, kpt.ObjectRef{Group: "no.io", Kind: "Such", Namespace: "b", Name: "thing"})

	var sources []kpt.ObjectRef
	var groups []kpt.GroupRef
	for _, namespace := range namespaces {
		w.release(namespace, "db", 1, pick(random, "deployed", "deployed", "failed", "pending-upgrade"), some(random, members)...)
		sources = append(sources, w.helmRelease(namespace, "db", pick(random, namespaces...)),
			kpt.ObjectRef{Group: "kustomize.toolkit.fluxcd.io", Kind: "Kustomization", Namespace: namespace, Name: "apps"})
		groups = append(groups, kpt.GroupRef{Namespace: namespace, Name: "shop"}, kpt.GroupRef{Namespace: namespace, Name: pick(random, "release-db", "kustomization-apps", "absent")})
	}
	for _, namespace := range namespaces {
		// No cycle: which edge of one a mirror drops depends on the groups around it.
		later := sources[min(len(sources), 2*int(namespace[0]-'a')+2):]
		w.kustomization(namespace, "apps", pick(random, namespaces...), append(some(random, members), some(random, later)...)...)
		w.store(types.NamespacedName{Namespace: namespace, Name: "shop"}, func(group *kpt.ResourceGroup) {
			group.Spec.Resources, group.Spec.Subgroups = some(random, members), some(random, groups)
			addStaleStatus(random, group)
		})
	}
}

// addStaleStatus writes what a syncer, or a controller that has since died, might have left.
func addStaleStatus(random *rand.Rand, group *kpt.ResourceGroup) {
	group.Status.ObservedGeneration = pick(random, 0, group.Generation)
	if group.Labels = pick(random, nil, map[string]string{kpt.LabelManagedBy: kpt.ManagedByConfigSync}); group.Status.ObservedGeneration == 0 {
		return
	}
	for _, member := range group.Spec.Resources {
		entry := kpt.ResourceStatus{ObjectRef: member, Status: pick(random, kpt.Current, kpt.Failed, kpt.Unknown)}
		if group.Labels != nil {
			entry.Strategy, entry.Actuation = kpt.StrategyApply, pick(random, kpt.ActuationSucceeded, kpt.ActuationSucceeded, kpt.ActuationFailed, kpt.ActuationPending)
		}
		group.Status.ResourceStatuses = append(group.Status.ResourceStatuses, entry)
	}
}
