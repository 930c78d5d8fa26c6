package related

import (
	"strings"
	"testing"
	"time"

	rollcallv1alpha1 "rollcall.dev/rollcall/pkg/apis/rollcall/v1alpha1"
	"rollcall.dev/rollcall/pkg/health"
)

func TestEachCauseOfEachWorkload(t *testing.T) {
	t.Parallel()
	for status, want := range map[string]string{
		cannotPull: "ImagePullBackOff: pod a1: container app cannot pull image shop:2",
		crashing:   "CrashLoopBackOff: pod a1: container app keeps crashing: exit code 1",
		strings.Replace(crashing, "exitCode: 1", "exitCode: 137, reason: OOMKilled", 1):                                                            "CrashLoopBackOff: pod a1: container app keeps crashing: OOMKilled",
		`phase: Pending, containerStatuses: [{name: app, state: {waiting: {reason: CreateContainerConfigError, message: secret "db" not found}}}]`: `CreateContainerConfigError: pod a1: container app: secret "db" not found`,
		`phase: Pending, conditions: [{type: PodScheduled, status: "False", reason: Unschedulable, message: Insufficient cpu}]`:                    "Unschedulable: pod a1: Insufficient cpu",
	} {
		for _, kind := range []string{"Deployment", "StatefulSet", "DaemonSet", "ReplicaSet", "Job"} {
			check(t, refine(t, health.NewJudge(), objectOf(t, kind, ""), now, podIn(t, "a1", 0, status), podIn(t, "a2", 0, running)), "InProgress "+want)
		}
	}
}

func TestWhichPodExplains(t *testing.T) {
	t.Parallel()
	const (
		refused = `status: {conditions: [{type: ReplicaFailure, status: "True", reason: FailedCreate, message: exceeded quota}]}`
		expired = `status: {conditions: [{type: Progressing, status: "False", reason: ProgressDeadlineExceeded}]}`
		gaveUp  = `status: {conditions: [{type: Failed, status: "True", reason: BackoffLimitExceeded, message: gave up}]}`
	)
	list := func(pods ...Object) []Object { return pods }
	oldCrashing, newUnready := podIn(t, "a1", 5*time.Minute, crashing), podIn(t, "b1", time.Minute, notReady)
	for _, tc := range []struct {
		name, kind, rest string
		pods             []Object
		want             string
	}{
		{"none has trouble", "Deployment", "", list(podIn(t, "a1", 0, creating)), "InProgress PodsNotReady"},
		{"the newest revision", "Deployment", "", list(oldCrashing, podIn(t, "a2", 0, crashing), newUnready), "InProgress ReadinessNotReached: pod b1: container app is not ready"},
		{"a rollback", "Deployment", `status: {conditions: [{type: Progressing, message: 'ReplicaSet "web-a" is progressing.'}]}`, list(oldCrashing, newUnready), "InProgress CrashLoopBackOff: pod a1"},
		{"the update revision", "StatefulSet", `status: {updateRevision: a}`, list(oldCrashing, newUnready), "InProgress CrashLoopBackOff: pod a1"},
		{"the gravest, then the oldest", "Deployment", "", list(podIn(t, "a0", time.Hour, notReady), podIn(t, "a1", 0, crashing), podIn(t, "a2", time.Minute, crashing)), "InProgress CrashLoopBackOff: pod a2"},
		{"a replaced pod", "Deployment", "", list(podIn(t, "a1", 0, exited)), "InProgress PodsNotReady"},
		{"a quota", "ReplicaSet", refused, list(newUnready), "InProgress FailedCreate: exceeded quota"},
		{"past the deadline", "Deployment", expired, list(podIn(t, "a1", 0, cannotPull)), "Failed ImagePullBackOff: pod a1: container app cannot pull image shop:2 (ProgressDeadlineExceeded)"},
		{"paused", "Deployment", `spec: {paused: true}`, list(oldCrashing), "InProgress Paused: paused before it was fully rolled out; CrashLoopBackOff: pod a1"},
		{"a job need not be ready", "Job", "", list(newUnready), "InProgress JobNotComplete"},
		{"a failed job", "Job", gaveUp, list(podIn(t, "a1", 0, exited)), "Failed BackoffLimitExceeded: gave up; pod a1: container app failed: exit code 9"},
	} {
		t.Run(tc.name, func(t *testing.T) {
			check(t, refine(t, health.NewJudge(), objectOf(t, tc.kind, tc.rest), now, tc.pods...), tc.want)
		})
	}
}

func TestWorkloadWithoutADeadlineFailsOnceStuck(t *testing.T) {
	t.Parallel()
	const why = " CrashLoopBackOff: pod a1"
	for kind, rest := range map[string]string{
		"StatefulSet": "", "DaemonSet": "", "ReplicaSet": "",
		"Deployment": `status: {conditions: [{type: Progressing, status: "True", reason: NewReplicaSetAvailable}]}`,
	} {
		obj, stuckAt := objectOf(t, kind, rest), now.Add(10*time.Minute)
		// The clock starts when the pod stopped being ready, not when it was created.
		broken := podIn(t, "a1", time.Hour, crashing+`, conditions: [{type: Ready, status: "False", lastTransitionTime: "`+now.Format(time.RFC3339)+`"}]`)
		v := refine(t, health.NewJudge(), obj, now, broken)
		check(t, v.At(stuckAt.Add(-time.Second)), "InProgress"+why)
		check(t, v.At(stuckAt), "Failed"+why)
		if later := refine(t, health.NewJudge(), obj, stuckAt, broken); later != v.At(stuckAt) {
			t.Errorf("%s: got %+v after a restart, but %+v without", kind, later, v.At(stuckAt))
		}
	}
}

func TestBeingStuckDoesNotAlwaysFail(t *testing.T) {
	t.Parallel()
	stuck := podIn(t, "a1", time.Hour, crashing)
	ruled := health.NewJudge(health.CompileRule("mine", rollcallv1alpha1.HealthRuleSpec{APIVersion: "apps/v1", Current: "false"}))
	for name, v := range map[string]health.Verdict{
		"a rollout has its deadline": refine(t, health.NewJudge(), objectOf(t, "Deployment", ""), now, podIn(t, "a1", time.Hour, cannotPull)),
		"it is paused":               refine(t, health.NewJudge(), objectOf(t, "Deployment", "spec: {paused: true}"), now, stuck),
		"a job has its limits":       refine(t, health.NewJudge(), objectOf(t, "Job", ""), now, stuck),
		"the spec has changed":       refine(t, health.NewJudge(), objectOf(t, "StatefulSet", `status: {observedGeneration: 1}`), now, stuck),
		"a user's rule decided":      refine(t, ruled, objectOf(t, "StatefulSet", ""), now, stuck),
		"a fix is starting":          refine(t, health.NewJudge(), objectOf(t, "DaemonSet", ""), now, stuck, podIn(t, "b1", 0, creating)),
		"it is only slow":            refine(t, health.NewJudge(), objectOf(t, "StatefulSet", ""), now, podIn(t, "a1", time.Hour, notReady)),
	} {
		if v.Status != health.InProgress || v.Next != nil {
			t.Errorf("%s: got %+v", name, v)
		}
	}
}
