package engine_test

import (
	"testing"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"rollcall.dev/rollcall/internal/engine/enginetest"
	"rollcall.dev/rollcall/internal/groupstatus"
	kpt "rollcall.dev/rollcall/pkg/apis/kpt/v1alpha1"
)

const (
	withTTL         = `spec: {ttlSecondsAfterFinished: 0}, `
	migrationRuns   = `status: {active: 1}`
	migrationFailed = `status: {failed: 1, conditions: [{type: Failed, status: "True", reason: BackoffLimitExceeded, message: too many}]}`
	podFailed       = `status: {phase: Failed, containerStatuses: [{name: app, state: {terminated: {exitCode: 3, message: no such table}}}]}`

	failedWithCause = `Failed BackoffLimitExceeded: too many; pod db-0: .*no such table.*`
)

func migration(t *testing.T, rest string) *unstructured.Unstructured {
	return parse(t, `apiVersion: batch/v1, kind: Job, metadata: {namespace: shop, name: migrate}, %s`, rest)
}

// startMigration leaves a group at revision 1 with a Job whose pod has just failed.
func startMigration(t *testing.T, h *enginetest.Harness, spec string) (pod *unstructured.Unstructured) {
	pod = podOf(t, "batch/v1", "Job", "migrate", podFailed)
	h.Put(migration(t, spec+migrationRuns))
	h.List(shop, migration(t, ""))
	h.Edit(shop, revision("1"))
	h.Start()
	h.Advance(2 * time.Second)
	h.Put(pod)
	return pod
}

// expire removes a Job as the TTL controller does: in the foreground, so its pod goes first.
func expire(h *enginetest.Harness, job, pod *unstructured.Unstructured) {
	job = job.DeepCopy()
	job.SetDeletionTimestamp(new(metav1.NewTime(h.Now())))
	job.SetFinalizers([]string{metav1.FinalizerDeleteDependents})
	h.Cluster.Put(job)
	h.Cluster.Delete(pod)
	h.Cluster.Delete(job)
}

func TestARemovedJobKeepsItsFailure(t *testing.T) {
	for name, remove := range map[string]func(t *testing.T, h *enginetest.Harness, job, pod *unstructured.Unstructured){
		"after a while": func(t *testing.T, h *enginetest.Harness, job, pod *unstructured.Unstructured) {
			h.Put(job)
			h.Advance(time.Minute)
			expire(h, job, pod)
		},
		"before its failure is written": func(t *testing.T, h *enginetest.Harness, job, pod *unstructured.Unstructured) {
			h.Cluster.Put(job)
			expire(h, job, pod)
		},
		"while Jobs cannot be seen": func(t *testing.T, h *enginetest.Harness, job, pod *unstructured.Unstructured) {
			h.Put(job)
			h.Advance(time.Minute)
			h.Cluster.Forbid("jobs")
			h.Start()
			h.Advance(2 * time.Minute)
			expectEntry(t, h, "Unknown .*")
			h.Cluster.Delete(pod)
			h.Cluster.Serve(job.GroupVersionKind(), true) // Anew, with no Job.
			h.Advance(time.Minute)
		},
	} {
		t.Run(name, func(t *testing.T) {
			enginetest.Run(t, noon, func(t *testing.T, h *enginetest.Harness) {
				pod := startMigration(t, h, withTTL)
				remove(t, h, migration(t, withTTL+migrationFailed), pod)
				expectEntry(t, h, failedWithCause)
				writes := len(h.Writes(shop))

				h.Advance(time.Hour)
				h.Start()
				expectEntry(t, h, failedWithCause)
				expectState(t, h, shop, groupstatus.Failed, "BackoffLimitExceeded")
				if got := len(h.Writes(shop)); got != writes {
					t.Errorf("an hour and a restart caused %d writes", got-writes)
				}
				for _, write := range h.Writes(shop) {
					if status, why := entryOf(write); status == kpt.NotFound || status == kpt.Terminating {
						t.Errorf("on the way it was %s %s", status, why)
					}
				}
			})
		})
	}
}

func TestWhatEndsTheFailureOfARemovedJob(t *testing.T) {
	type step = func(*testing.T, *enginetest.Harness)
	edit := func(change func(*kpt.ResourceGroup)) step {
		return func(_ *testing.T, h *enginetest.Harness) { h.Edit(shop, change) }
	}
	for name, tc := range map[string]struct {
		then step
		want string
	}{
		"a new revision":     {edit(revision("2")), "NotFound .*"},
		"not another member": {edit(subgroups("other")), failedWithCause},
		"a prune": {edit(func(group *kpt.ResourceGroup) {
			group.Status.ResourceStatuses[0].Strategy, group.Status.ResourceStatuses[0].Actuation = kpt.StrategyDelete, kpt.ActuationSucceeded
		}), "NotFound .*"},
		"another run": {func(t *testing.T, h *enginetest.Harness) { h.Put(migration(t, withTTL+migrationRuns)) }, "InProgress JobNotComplete: the job has not finished"},
		"another run that is cancelled": {func(t *testing.T, h *enginetest.Harness) {
			h.Put(migration(t, withTTL+migrationRuns))
			h.Advance(2 * time.Second)
			h.Cluster.Delete(migration(t, withTTL+migrationRuns))
		}, "NotFound .*"},
		"another run that completes": {func(t *testing.T, h *enginetest.Harness) {
			done := migration(t, withTTL+`status: {conditions: [{type: Complete, status: "True"}]}`)
			h.Cluster.Put(done)
			h.Cluster.Delete(done)
		}, "Current JobCompleted.*"},
	} {
		for suffix, restarts := range map[string]bool{"": false, ", after a restart": true} {
			t.Run(name+suffix, func(t *testing.T) {
				enginetest.Run(t, noon, func(t *testing.T, h *enginetest.Harness) {
					pod := startMigration(t, h, withTTL)
					expire(h, migration(t, withTTL+migrationFailed), pod)
					if expectEntry(t, h, failedWithCause); restarts {
						h.Start()
					}
					tc.then(t, h)
					expectEntry(t, h, tc.want)
				})
			})
		}
	}
}

func TestAFailedJobWithoutATTLIsMissedWhenDeleted(t *testing.T) {
	enginetest.Run(t, noon, func(t *testing.T, h *enginetest.Harness) {
		pod, job := startMigration(t, h, ""), migration(t, migrationFailed)
		h.Put(job)
		expectEntry(t, h, failedWithCause)
		expire(h, job, pod)
		expectEntry(t, h, "NotFound .*")
	})
}
