package related

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"rollcall.dev/rollcall/pkg/health"
)

func TestRestartsLeaveTheCauseAsItIs(t *testing.T) {
	t.Parallel()
	const backOff = "waiting: {reason: CrashLoopBackOff}"
	cause := func(status string) string {
		v := refine(t, health.NewJudge(), objectOf(t, "Deployment", ""), now, podIn(t, "a1", 0, status))
		return v.Reason + v.Message
	}
	pull := func(reason, message string) string {
		return strings.Replace(cannotPull, "ImagePullBackOff, message: 'Back-off pulling image \"shop:2\"'", reason+", message: '"+message+"'", 1)
	}
	for status, variants := range map[string][]string{
		pull("ErrImagePull", `rpc error: code = NotFound desc = failed to pull and unpack image "shop:2": not found`): {
			pull("ImagePullBackOff", `Back-off pulling image "shop:2": ErrImagePull: failed to pull and unpack image "shop:2": not found`),
		},
		crashing: {
			strings.Replace(crashing, "restartCount: 2", "restartCount: 9", 1),
			strings.Replace(crashing, backOff, "running: {}", 1),
			strings.Replace(crashing, backOff, "terminated: {exitCode: 1, reason: Error}", 1),
		},
	} {
		for _, variant := range variants {
			if a, b := cause(status), cause(variant); a != b || a == cause(cannotPull) {
				t.Errorf("got %q and %q", a, b)
			}
		}
	}
}

func TestPodMetadata(t *testing.T) {
	t.Parallel()
	if kept := keep(t, pods, `metadata: {name: bare}`); kept != nil {
		t.Errorf("a pod with no owner or label is kept: %+v", kept)
	}
	owned := func(kind, name string) string {
		return `labels: {pod-template-hash: 5d9}, ownerReferences: [{kind: Node, name: x}, {kind: ` + kind + `, name: ` + name + `, controller: true}]`
	}
	for metadata, want := range map[string]string{
		owned("ReplicaSet", "web-5d9"): "[pod-template-hash=5d9 Node/x ReplicaSet/web-5d9 Deployment/web]",
		owned("ReplicaSet", "web"):     "[pod-template-hash=5d9 Node/x ReplicaSet/web]",
		owned("Job", "web-5d9"):        "[pod-template-hash=5d9 Node/x Job/web-5d9]",
	} {
		if got := fmt.Sprint(keep(t, pods, `metadata: {`+metadata+`}, status: {`+running+`}`).Keys()); got != want {
			t.Errorf("the keys of {%s} are %s, want %s", metadata, got, want)
		}
	}
	for metadata, want := range map[string]string{
		`deletionTimestamp: "2030-01-01T00:00:00Z"`:  "InProgress PodsNotReady",
		`annotations: {rollcall.dev/health: ignore}`: "InProgress CrashLoopBackOff",
	} {
		p := keep(t, pods, `metadata: {`+owned("Job", "web")+`, `+metadata+`}, status: {`+crashing+`}`)
		check(t, refine(t, health.NewJudge(), objectOf(t, "Deployment", ""), now, p), want)
	}
}

// unprobedLoop is a container without a probe, whose last run of 2 s ended a back-off ago.
// Its state and its pod's Ready condition date from now.
func unprobedLoop(restarts int, backOff time.Duration, ready, state string) string {
	stamp := func(ago time.Duration) string { return `"` + now.Add(-ago).Format(time.RFC3339) + `"` }
	return "startTime: " + stamp(12*time.Minute) + fmt.Sprintf(`, phase: Running, conditions: [{type: Ready, status: %q, lastTransitionTime: %s}],
		containerStatuses: [{name: app, ready: %[1]s, restartCount: %[3]d, state: {%s},
			lastState: {terminated: {exitCode: 1, startedAt: %s, finishedAt: %s}}}]`,
		ready, stamp(0), restarts, strings.ReplaceAll(state, "NOW", stamp(0)), stamp(backOff+2*time.Second), stamp(backOff))
}

func TestCrashLoopWithoutAProbe(t *testing.T) {
	t.Parallel()
	const why = " CrashLoopBackOff: pod a1: container app keeps crashing: exit code 1"
	verdict := func(status string) health.Verdict {
		return refine(t, health.NewJudge(), objectOf(t, "StatefulSet", ""), now, podIn(t, "a1", time.Hour, status))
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
		check(t, verdict(unprobedLoop(loop.restarts, loop.backOff, "False", `terminated: {exitCode: 1, startedAt: NOW, finishedAt: NOW}`)), loop.want+why)
		waiting := `waiting: {reason: CrashLoopBackOff, message: back-off ` + loop.backOff.String() + ` restarting}`
		check(t, verdict(unprobedLoop(loop.restarts, 0, "False", waiting)), loop.want+why)
	}
}

func TestContainerThatKeepsRunningNoLongerCrashLoops(t *testing.T) {
	t.Parallel()
	slow := podIn(t, "a1", time.Hour, unprobedLoop(3, 0, "False", `running: {startedAt: NOW}`))
	v := refine(t, health.NewJudge(), objectOf(t, "StatefulSet", ""), now, slow)
	check(t, v, "InProgress CrashLoopBackOff")
	check(t, v.At(now.Add(14*time.Second)), "InProgress ReadinessNotReached")
}
