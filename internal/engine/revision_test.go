package engine_test

import (
	"strings"
	"testing"
	"time"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"rollcall.dev/rollcall/internal/engine/enginetest"
	"rollcall.dev/rollcall/internal/field"
	"rollcall.dev/rollcall/internal/groupstatus"
	"rollcall.dev/rollcall/internal/podtemplate"
	kpt "rollcall.dev/rollcall/pkg/apis/kpt/v1alpha1"
)

// running is an available Deployment, with more fields for its spec and its template's metadata.
func running(t *testing.T, image, spec, metadata string) *unstructured.Unstructured {
	t.Helper()
	return parse(t, `apiVersion: apps/v1, kind: Deployment, metadata: {namespace: shop, name: web},
		spec: {%s template: {metadata: {%s}, spec: {containers: [{name: app, image: %q}]}}}, status: {%s}`, spec, metadata, image, available)
}

// create does what kubectl rollcall create --revision does.
func create(h *enginetest.Harness, name string, manifest *unstructured.Unstructured) {
	h.Edit(shop, func(group *kpt.ResourceGroup) {
		revision(name)(group)
		group.Spec.Resources = []kpt.ObjectRef{{Group: "apps", Kind: "Deployment", Name: "web"}}
		group.Annotations = map[string]string{podtemplate.Annotation: podtemplate.Declare([]podtemplate.Digest{podtemplate.DigestOf(field.ObjectOf(manifest.Object))})}
	})
}

func TestAReplacedPodTemplate(t *testing.T) {
	const ready, failed = groupstatus.Ready, groupstatus.Failed
	// Each step is "apply IMAGE", "create IMAGE", "recreate IMAGE" under the same revision,
	// "renumber IMAGE" under another, or one word.
	for steps, want := range map[string]groupstatus.State{
		"apply 2, create 2, apply 1":                            failed,
		"apply 2, create 2, restart controller, apply 1":        failed,
		"apply 2, create 2, apply 1, restart controller":        failed,
		"apply 2, create 2, apply 1, apply 2":                   ready,
		"apply 1, create 1, create 2, apply 99":                 failed,
		"apply 2, create 2, apply 1, renumber 2":                failed,
		"apply 2, create 2, apply 1, apply 2, renumber 2":       ready,
		"apply 2, create 2, delete, apply 1":                    failed,
		"apply 2, create 2, scale and restart":                  ready,
		"apply 2, create 2, apply 3, create 3":                  ready,
		"apply 2, create 2, apply 3, recreate 3":                ready,
		"apply mutated, create 2":                               ready,
		"apply mutated, create 2, apply 1":                      failed,
		"apply mutated, create 2, create 3":                     ready,
		"apply 1, create 2, apply 2":                            ready,
		"apply 1, create 1, create 2, apply 2":                  ready,
		"apply 1, create 1, apply 2, apply 1, create 2":         failed,
		"apply 1, create 1, hold, apply mutated, create 2":      ready,
		"apply mutated, create 1, hold, apply other, create 2":  ready,
		"apply 2, create 2, apply 1, apply 2, apply 1, apply 2": ready,
	} {
		t.Run(steps, func(t *testing.T) {
			enginetest.Run(t, noon, func(t *testing.T, h *enginetest.Harness) {
				h.Start()
				for step := range strings.SplitSeq(steps, ", ") {
					switch verb, image, _ := strings.Cut(step, " "); verb {
					case "apply":
						h.Put(running(t, image, "", ""))
					case "create":
						create(h, image, running(t, image, "", ""))
					case "recreate":
						create(h, h.Group(shop).Spec.Descriptor.Revision, running(t, image, "", ""))
					case "renumber":
						create(h, "next", running(t, image, "", ""))
					case "scale":
						h.Put(running(t, "2", "minReadySeconds: 1, replicas: 1,", "annotations: {kubectl.kubernetes.io/restartedAt: now}"))
					case "delete":
						h.Cluster.Delete(running(t, "2", "", ""))
					case "hold":
						h.Cluster.Hold("deployments")
					case "restart":
						h.Start()
					}
					h.Advance(time.Second)
				}
				h.Advance(20 * time.Second)
				expectState(t, h, shop, want, "")
				for _, write := range h.Writes(shop) {
					if want == ready && groupstatus.Read(write.Group).State == failed {
						t.Errorf("it was Failed at %s", write.At)
					}
				}
			})
		})
	}
}

func TestAFailureOlderThanTheRevisionIsMarked(t *testing.T) {
	enginetest.Run(t, noon, func(t *testing.T, h *enginetest.Harness) {
		expect := func(what string, want bool) {
			t.Helper()
			h.Advance(5 * time.Second)
			expectState(t, h, shop, groupstatus.Failed, "")
			if got := kpt.FindCondition(h.Group(shop).Status.ResourceStatuses[0].Conditions, groupstatus.ConditionFailedBefore) != nil; got != want {
				t.Errorf("%s: marked = %t", what, got)
			}
		}
		chain(t, h, 0, rolling)
		h.Edit(shop, revision("1"))
		h.Put(deployment(t, 1, timedOut))
		expect("a new failure", false)
		h.Start()
		expect("the same after a restart", false)
		h.Edit(shop, revision("2"))
		expect("at the next revision", true)
		h.Put(deployment(t, 1, rolling))
		h.Put(deployment(t, 1, timedOut))
		expect("a failure after progress", false)

		stale := deployment(t, 1, timedOut)
		stale.SetGeneration(2)
		h.Put(stale)
		h.Edit(shop, revision("3"))
		h.Advance(5 * time.Second)
		h.Put(deployment(t, 2, timedOut))
		expect("through a new spec that changes nothing", true)
	})
}

func TestADeadlineThatNamesAnOldReplicaSetIsNoFailure(t *testing.T) {
	for rollout, want := range map[string]groupstatus.State{"2": groupstatus.Failed, "3": groupstatus.NotReady} {
		enginetest.Run(t, noon, func(t *testing.T, h *enginetest.Harness) {
			const annotation = "deployment.kubernetes.io/revision"
			web := deployment(t, 3, `conditions: [{type: Progressing, status: "False", reason: ProgressDeadlineExceeded, message: 'ReplicaSet "web-bad" has timed out progressing.'}]`)
			web.SetAnnotations(map[string]string{annotation: rollout})
			h.Put(web, parse(t, `apiVersion: apps/v1, kind: ReplicaSet, metadata: {namespace: shop, name: web-bad, annotations: {%s: "2"}}`, annotation))
			h.List(shop, web)
			h.Start()
			h.Advance(5 * time.Second)
			if expectState(t, h, shop, want, ""); len(h.Writes(shop)) != 1 {
				t.Errorf("%d writes", len(h.Writes(shop)))
			}
		})
	}
}

func TestAStartIsRecordedAndGrowsOldWithoutAWrite(t *testing.T) {
	enginetest.Run(t, noon, func(t *testing.T, h *enginetest.Harness) {
		start := func(want time.Time, writes int) {
			t.Helper()
			h.Advance(time.Minute)
			if got := groupstatus.NewGroup(h.Group(shop)); len(h.Writes(shop)) != writes || !(groupstatus.Index{got.Ref(): {Group: got}}).Tree(got.Ref()).Members[0].StartedAt.Equal(want) {
				t.Errorf("%d writes, and the entry %+v", len(h.Writes(shop)), got.Entries[0])
			}
		}
		run := func(at time.Time) {
			h.Put(podOf(t, "apps/v1", "Deployment", "web", `status: {phase: Running, conditions: [{type: Ready, status: "True"}], startTime: "`+noon.Format(time.RFC3339)+`",
				containerStatuses: [{name: app, state: {running: {startedAt: "`+at.Format(time.RFC3339)+`"}}}]}`))
		}
		web := deployment(t, 1, available)
		h.Put(web)
		run(noon)
		h.List(shop, web)
		h.Start()
		start(noon, 1)
		run(noon.Add(time.Minute))
		start(noon.Add(time.Minute), 2)
		h.Edit(shop, revision("2"))
		start(time.Time{}, 3)
	})
}
