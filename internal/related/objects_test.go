package related

import (
	"fmt"
	"reflect"
	"slices"
	"strings"
	"testing"
	"time"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/util/yaml"

	"rollcall.dev/rollcall/internal/field"
	"rollcall.dev/rollcall/pkg/health"
)

var now = time.Date(2030, 1, 1, 12, 0, 0, 0, time.UTC)

// The insides of a pod's status.
const (
	running    = `phase: Running, conditions: [{type: Ready, status: "True"}]`
	creating   = `phase: Pending, containerStatuses: [{name: app, state: {waiting: {reason: ContainerCreating}}}]`
	notReady   = `phase: Running, containerStatuses: [{name: app, state: {running: {}}}]`
	cannotPull = `phase: Pending, containerStatuses: [{name: app, image: "shop:2", state: {waiting: {reason: ImagePullBackOff, message: 'Back-off pulling image "shop:2"'}}}]`
	crashing   = `phase: Running, containerStatuses: [{name: app, restartCount: 2, state: {waiting: {reason: CrashLoopBackOff}}, lastState: {terminated: {exitCode: 1}}}]`
	exited     = `phase: Failed, containerStatuses: [{name: app, state: {terminated: {exitCode: 9}}}]`
)

func parse(t *testing.T, body string) *unstructured.Unstructured {
	t.Helper()
	obj := &unstructured.Unstructured{}
	if err := yaml.Unmarshal([]byte("{"+strings.ReplaceAll(body, "\t", " ")+"}"), &obj.Object); err != nil {
		t.Fatalf("fixture: %v", err)
	}
	return obj
}

// podIn is of the revision that its name starts with, and was created age ago.
func podIn(t *testing.T, name string, age time.Duration, status string) Object {
	t.Helper()
	return keep(t, pods, fmt.Sprintf(`kind: Pod, metadata: {name: %s, labels: {controller-revision-hash: %c}, creationTimestamp: %q,
		ownerReferences: [{kind: Job, name: web}]}, status: {%s}`, name, name[0], now.Add(-age).Format(time.RFC3339), status))
}

func keep(t *testing.T, kind *Kind, body string) Object {
	t.Helper()
	return kind.Keep(field.ObjectOf(parse(t, body).Object), now)
}

func objectOf(t *testing.T, kind, rest string) *unstructured.Unstructured {
	t.Helper()
	apiVersion := "apps/v1"
	if kind == "Job" {
		apiVersion = "batch/v1"
	}
	return parse(t, `apiVersion: `+apiVersion+`, kind: `+kind+`, metadata: {name: web, generation: 2}, `+rest)
}

// answer is a Finder that gives the same objects for any query of their kind.
type answer map[*Kind][]Object

func (a answer) Find(query Query, _ Role) ([]Object, bool) { return a[query.Kind], true }

// refine chains every later change into the verdict's Next. It also checks that
// the order of pods makes no difference.
func refine(t *testing.T, judge *health.Judge, obj *unstructured.Unstructured, at time.Time, owned ...Object) health.Verdict {
	t.Helper()
	v := judge.Judge(obj, health.Facts{Now: at})
	member := Member{Namespace: "shop", Verdict: v, Now: at, Finder: answer{pods: owned}}
	refined := For(obj, v, at).Refine(member)
	slices.Reverse(owned)
	if reversed := For(obj, v, at).Refine(member); !reflect.DeepEqual(reversed, refined) {
		t.Errorf("got %+v, but %+v in another order", refined, reversed)
	}
	if !refined.Next.IsZero() {
		refined.Verdict.Next = &health.Change{At: refined.Next, Verdict: refine(t, judge, obj, refined.Next, owned...)}
	}
	return refined.Verdict
}

func check(t *testing.T, v health.Verdict, want string) {
	t.Helper()
	if got := fmt.Sprintf("%s %s: %s", v.Status, v.Reason, v.Message); !strings.HasPrefix(got, want) {
		t.Errorf("got %s, want %s", got, want)
	}
}
