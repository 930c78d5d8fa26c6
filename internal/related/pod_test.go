package related

import (
	"fmt"
	"reflect"
	"strings"
	"testing"
	"time"

	"rollcall.dev/rollcall/pkg/health"
)

func TestRestartsLeaveAPodEqual(t *testing.T) {
	t.Parallel()
	const backOff = "waiting: {reason: CrashLoopBackOff}"
	for status, variants := range map[string][]string{
		cannotPull: {strings.Replace(cannotPull, "ImagePullBackOff, message: backing off", "ErrImagePull, message: not found", 1)},
		crashing: {
			strings.Replace(crashing, "restartCount: 2", "restartCount: 9", 1),
			strings.Replace(crashing, backOff, "running: {}", 1),
			strings.Replace(crashing, backOff, "terminated: {exitCode: 1, reason: Error}", 1),
		},
	} {
		for _, variant := range variants {
			if a, b := podOf(t, "a1", 0, status), podOf(t, "a1", 0, variant); !reflect.DeepEqual(a, b) {
				t.Errorf("%+v differs from %+v", a, b)
			}
		}
	}
	if reflect.DeepEqual(podOf(t, "a1", 0, crashing), podOf(t, "a1", 0, cannotPull)) {
		t.Error("pods with different causes are equal")
	}
}

func TestPodMetadata(t *testing.T) {
	t.Parallel()
	if kept := keepPod(parse(t, `metadata: {name: bare}`)); kept != nil {
		t.Errorf("a pod with no owner is kept: %+v", kept)
	}
	owned := func(kind, name string) string {
		return `labels: {pod-template-hash: 5d9}, ownerReferences: [{kind: Node, name: x}, {kind: ` + kind + `, name: ` + name + `, controller: true}]`
	}
	for metadata, want := range map[string]string{
		owned("ReplicaSet", "web-5d9"): "[ReplicaSet/web-5d9 Deployment/web]",
		owned("ReplicaSet", "web"):     "[ReplicaSet/web]",
		owned("Job", "web-5d9"):        "[Job/web-5d9]",
	} {
		if got := fmt.Sprint(keepPod(parse(t, `metadata: {`+metadata+`}`)).Keys()); got != want {
			t.Errorf("the owners of {%s} are %s, want %s", metadata, got, want)
		}
	}
	for metadata, want := range map[string]string{
		`deletionTimestamp: "2030-01-01T00:00:00Z"`:  "InProgress PodsNotReady",
		`annotations: {rollcall.dev/health: ignore}`: "InProgress CrashLoopBackOff",
	} {
		p := keepPod(parse(t, `metadata: {`+owned("Job", "web")+`, `+metadata+`}, status: {`+crashing+`}`))
		check(t, refine(t, health.NewJudge(), objectOf(t, "Deployment", ""), now, p), want)
	}
}

// unprobedLoop is a container without a probe, whose last run of 2 s ended a back-off ago.
// Its state and its pod's Ready condition date from now.
func unprobedLoop(restarts int, backOff time.Duration, ready, state string) string {
	stamp := func(ago time.Duration) string { return `"` + now.Add(-ago).Format(time.RFC3339) + `"` }
	return fmt.Sprintf(`phase: Running, conditions: [{type: Ready, status: %q, lastTransitionTime: %s}],
		containerStatuses: [{name: app, ready: %[1]s, restartCount: %[3]d, state: {%s},
			lastState: {terminated: {exitCode: 1, startedAt: %s, finishedAt: %s}}}]`,
		ready, stamp(0), restarts, strings.ReplaceAll(state, "NOW", stamp(0)), stamp(backOff+2*time.Second), stamp(backOff))
}

func TestCrashLoopWithoutAProbe(t *testing.T) {
	t.Parallel()
	const why = " CrashLoopBackOff: pod a1: container app keeps crashing: exit code 1"
	verdict := func(status string) health.Verdict {
		return refine(t, health.NewJudge(), objectOf(t, "StatefulSet", ""), now, podOf(t, "a1", time.Hour, status))
	}
	for _, loop := range []struct {
		restarts int
		backOff  time.Duration
		want     string
	}{{3, 40 * time.Second, "InProgress"}, {30, 40 * time.Second, "InProgress"}, {7, 5 * time.Minute, "Failed"}} {
		ready := verdict(unprobedLoop(loop.restarts, loop.backOff, "True", `running: {startedAt: NOW}`))
		check(t, ready, loop.want+why)
		check(t, ready.At(now.Add(13*time.Second)), loop.want+why)
		check(t, ready.At(now.Add(14*time.Second)), "InProgress PodsNotReady")
		check(t, ready.At(now.Add(time.Hour)), "InProgress PodsNotReady")
		check(t, verdict(unprobedLoop(loop.restarts, loop.backOff, "False", `terminated: {exitCode: 1, startedAt: NOW}`)), loop.want+why)
		waiting := `waiting: {reason: CrashLoopBackOff, message: back-off ` + loop.backOff.String() + ` restarting}`
		check(t, verdict(unprobedLoop(loop.restarts, 0, "False", waiting)), loop.want+why)
	}
}

func TestContainerThatKeepsRunningNoLongerCrashLoops(t *testing.T) {
	t.Parallel()
	slow := podOf(t, "a1", time.Hour, unprobedLoop(3, 0, "False", `running: {startedAt: NOW}`))
	v := refine(t, health.NewJudge(), objectOf(t, "StatefulSet", ""), now, slow)
	check(t, v, "InProgress CrashLoopBackOff")
	check(t, v.At(now.Add(10*time.Minute)), "InProgress ReadinessNotReached")
}
