package health_test

import (
	"strings"
	"testing"
	"time"

	"rollcall.dev/rollcall/pkg/health"
)

func podWith(phase, container string) string {
	return `spec: {containers: [{name: app, image: "shop:2"}]}, status: {phase: ` + phase + `,
		conditions: [{type: Ready, status: "False", lastTransitionTime: NOW}], containerStatuses: [{name: app, ` + container + `}]}`
}

func TestPod(t *testing.T) {
	t.Parallel()
	const (
		crashed  = `lastState: {terminated: {exitCode: 3, finishedAt: NOW}}, `
		crashing = "Failed CrashLoopBackOff: container app keeps crashing: exit code 3"
		unready  = "InProgress ReadinessNotReached: container app is not ready"
	)
	checkRows(t, health.NewJudge(), "v1 Pod", []row{
		{"ready", `status: {phase: Running, conditions: [{type: Ready, status: "True"}]}`, "Current"},
		{"succeeded", `status: {phase: Succeeded}`, "Current"},
		{"new", ``, "InProgress PodPending"},
		{"failed", podWith("Failed", `state: {terminated: {exitCode: 2}}`), "Failed PodFailed: container app failed: exit code 2"},
		{"evicted", `status: {phase: Failed, reason: Evicted, message: low on memory}`, "Failed Evicted: low on memory"},
		{"backing off", podWith("Running", crashed+`restartCount: 1, state: {waiting: {reason: CrashLoopBackOff, message: back-off 10s}}`), crashing},
		{"between crashes", podWith("Running", crashed+`restartCount: 2, state: {running: {}}`), crashing},
		{"crashed again", podWith("Running", crashed+`restartCount: 2, state: {terminated: {exitCode: 3}}`), crashing},
		{"restarted once", podWith("Running", crashed+`restartCount: 1, state: {running: {}}`), unready},
		{"crashed long ago", podWith("Running", `lastState: {terminated: {exitCode: 3, finishedAt: "2029-01-01T00:00:00Z"}}, restartCount: 5, state: {running: {}}`), unready},
		{"crashed after a long run", podWith("Running", `restartCount: 5, state: {terminated: {exitCode: 3, startedAt: "2029-01-01T00:00:00Z", finishedAt: NOW}}`), unready},
		{"out of memory", podWith("Running", `lastState: {terminated: {exitCode: 137, reason: OOMKilled}}, state: {waiting: {reason: CrashLoopBackOff}}`),
			"Failed CrashLoopBackOff: container app keeps crashing: OOMKilled"},
		{"init container crashes", `status: {phase: Pending, initContainerStatuses: [{name: migrate, restartCount: 1, state: {terminated: {exitCode: 1}}}]}`,
			"Failed CrashLoopBackOff: init container migrate keeps crashing: exit code 1"},
		{"init container got through at last", `status: {phase: Pending, initContainerStatuses: [{name: migrate, restartCount: 4, state: {terminated: {exitCode: 0}}}]}`,
			"InProgress PodPending"},
	})
}

func TestPodThatCannotStartFailsOnceStuck(t *testing.T) {
	t.Parallel()
	const pull = " ImagePullBackOff: container app cannot pull image shop:2"
	for _, reason := range []string{"ErrImagePull", "ImagePullBackOff"} {
		checkStuck(t, "v1 Pod", podWith("Pending", `state: {waiting: {reason: `+reason+`, message: `+reason+`}}`), "InProgress"+pull, "Failed"+pull)
	}
	checkStuck(t, "v1 Pod", `metadata: {creationTimestamp: NOW},
		status: {phase: Pending, conditions: [{type: PodScheduled, status: "False", reason: Unschedulable, message: no room}]}`,
		"InProgress Unschedulable: no room", "Failed Unschedulable: no room")
}

func TestCrashLoopEndsByRunning(t *testing.T) {
	t.Parallel()
	const crashing = "Failed CrashLoopBackOff: container app keeps crashing: exit code 3"
	unready := podWith("Running", `restartCount: 3, state: {running: {startedAt: NOW}},
		lastState: {terminated: {exitCode: 3, startedAt: "2030-01-01T11:59:15Z", finishedAt: "2030-01-01T11:59:20Z"}}`)
	checkTimeline(t, "v1 Pod", unready, health.Facts{}, 20*time.Second, crashing, "InProgress ReadinessNotReached")
	ready := strings.Replace(unready, `"False"`, `"True"`, 1)
	checkTimeline(t, "v1 Pod", ready, health.Facts{}, 20*time.Second, crashing, "Current")
	checkRows(t, health.NewJudge(), "v1 Pod", []row{
		{"a probe proves nothing", strings.Replace(ready, "image:", "readinessProbe: {}, image:", 1), crashing},
		{"restarted with no back-off", strings.Replace(ready, "11:59:20", "11:59:59", 1), crashing},
		{"restarted only once", strings.Replace(ready, "restartCount: 3", "restartCount: 1", 1), "Current"},
		{"its last run was long", strings.Replace(ready, "11:59:15", "10:00:00", 1), "Current"},
	})
}
