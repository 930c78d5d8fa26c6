package engine_test

import (
	"fmt"
	"regexp"
	"testing"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"rollcall.dev/rollcall/internal/engine/enginetest"
)

// The insides of a pod.
const (
	creating = `status: {phase: Pending, containerStatuses: [{name: app, state: {waiting: {reason: ContainerCreating}}}]}`
	unready  = `status: {phase: Running, containerStatuses: [{name: app, state: {running: {}}}]}`
	crashing = `status: {phase: Running, containerStatuses: [{name: app, restartCount: 2, state: {waiting: {reason: CrashLoopBackOff}},
		lastState: {terminated: {exitCode: 1, message: "no config\n\e[2Jat all"}}}]}`
	usesClaim = `spec: {volumes: [{persistentVolumeClaim: {claimName: data}}]},
		status: {phase: Pending, conditions: [{type: PodScheduled, status: "False", reason: Unschedulable, message: unbound claims}]}`
)

func statefulSet(t *testing.T, annotations string) *unstructured.Unstructured {
	return parse(t, `apiVersion: apps/v1, kind: StatefulSet, metadata: {namespace: shop, name: db, annotations: {%s}}`, annotations)
}

func podOf(t *testing.T, apiVersion, kind, owner, rest string) *unstructured.Unstructured {
	return parse(t, `apiVersion: v1, kind: Pod, metadata: {namespace: shop, name: db-0, creationTimestamp: %q,
		ownerReferences: [{apiVersion: %s, kind: %s, name: %s}]}, %s`, noon.Format(time.RFC3339), apiVersion, kind, owner, rest)
}

// warning is about "KIND, name: NAME", and was reported from one second after noon to another.
func warning(t *testing.T, about, reason, message string, first, last int) *unstructured.Unstructured {
	at := func(seconds int) string { return noon.Add(time.Duration(seconds) * time.Second).Format(time.RFC3339) }
	return parse(t, `apiVersion: v1, kind: Event, metadata: {namespace: shop, name: "%s%d"}, type: Warning, involvedObject: {kind: %s},
		reason: %[1]s, message: %[4]q, firstTimestamp: %q, lastTimestamp: %q`, reason, first, about, message, at(first), at(last))
}

func expectEntry(t *testing.T, h *enginetest.Harness, want string) {
	t.Helper()
	h.Advance(2 * time.Second)
	status, why := entryOf(enginetest.Write{Group: h.Group(shop)})
	if got := fmt.Sprint(status, " ", why); !regexp.MustCompile("^" + want + "$").MatchString(got) {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestCauses(t *testing.T) {
	const aboutPod, aboutClaim = "Pod, name: db-0", "PersistentVolumeClaim, name: data"
	type objects = []*unstructured.Unstructured
	db, pod := statefulSet(t, ""), func(rest string) *unstructured.Unstructured { return podOf(t, "apps/v1", "StatefulSet", "db", rest) }
	claim := parse(t, `apiVersion: v1, kind: PersistentVolumeClaim, metadata: {namespace: shop, name: data}, spec: {storageClassName: fast}`)
	class := parse(t, `apiVersion: storage.k8s.io/v1, kind: StorageClass, metadata: {name: fast}`)
	noDisk := warning(t, aboutClaim, "ProvisioningFailed", "quota of disks exceeded", 0, 0)
	notMounted := warning(t, aboutPod, "FailedMount", "cache not synced", 0, 0)
	pulling := warning(t, aboutPod, "Pulling", "Pulling image", 1, 1)
	pulling.Object["type"] = "Normal"
	cluster := func(phase string) *unstructured.Unstructured {
		return parse(t, `apiVersion: db.io/v1, kind: Cluster, metadata: {namespace: shop, name: main}, status: {conditions: [{type: Ready, status: %q, reason: Creating, message: not yet}]}`, phase)
	}
	ownedBy := func(object, owner string) *unstructured.Unstructured {
		return parse(t, `%s, ownerReferences: [{%s}]}`, object, owner)
	}
	chain := objects{
		ownedBy(`apiVersion: db.io/v1, kind: Shard, metadata: {namespace: shop, name: a`, `apiVersion: db.io/v1, kind: Cluster, name: main`),
		ownedBy(`apiVersion: apps/v1, kind: StatefulSet, metadata: {namespace: shop, name: db`, `apiVersion: db.io/v1, kind: Shard, name: a`), pod(crashing),
	}

	// The first object is the member.
	for name, c := range map[string]struct {
		objects objects
		want    string
	}{
		"a termination message": {objects{db, pod(crashing)}, `InProgress CrashLoopBackOff: pod db-0: .*exit code 1: no config  \[2Jat all`},
		"a scheduling gate": {objects{db, pod(`spec: {schedulingGates: [{name: quota}]}, status: {conditions: [{type: PodScheduled, status: "False", reason: SchedulingGated}]}`)},
			"InProgress SchedulingGated: pod db-0: .*gates: quota"},
		"a volume that cannot be attached": {objects{db, pod(creating), warning(t, aboutPod, "FailedAttachVolume", "Multi-Attach error", 0, 0),
			warning(t, aboutPod, "FailedMount", "Unable to attach or mount volumes: timed out", 120, 240)}, "InProgress FailedAttachVolume: .*Multi-Attach error"},
		"a mount that worked in the end": {objects{db, pod(creating), notMounted, pulling}, "InProgress PodsNotReady: .*"},
		"an Event of an earlier pod":     {objects{db, withUID(pod(creating)), warning(t, aboutPod+", uid: old", "FailedMount", "no", 0, 0)}, "InProgress PodsNotReady: .*"},
		"a pull that only an Event explains": {objects{db, pod(`status: {containerStatuses: [{name: app, image: db, state: {waiting: {reason: ImagePullBackOff, message: 'Back-off pulling image "db"'}}}]}`),
			warning(t, aboutPod, "Failed", `Failed to pull image "db": 401 Unauthorized`, 0, 0)}, "InProgress ImagePullBackOff: .*image db: 401 Unauthorized"},
		"a claim without its class":        {objects{claim}, "InProgress StorageClassNotFound: StorageClass fast does not exist"},
		"a claim that gets no volume":      {objects{claim, class, noDisk}, "InProgress ProvisioningFailed: quota of disks exceeded"},
		"a pod's claim without a class":    {objects{db, pod(usesClaim), claim}, "InProgress StorageClassNotFound: pod db-0: .*claim data.*fast does not exist"},
		"a pod's claim without a volume":   {objects{db, pod(usesClaim), claim, class, noDisk}, "InProgress ProvisioningFailed: pod db-0: .*disks exceeded"},
		"a pod's claim that is on its way": {objects{db, pod(usesClaim), claim, class}, "InProgress Unschedulable: pod db-0: unbound claims"},
		"a Job whose pods are refused": {objects{parse(t, `apiVersion: batch/v1, kind: Job, metadata: {namespace: shop, name: db}`),
			warning(t, "Job, name: db", "FailedCreate", "exceeded quota", 0, 0)}, "InProgress FailedCreate: exceeded quota"},
		"finalizers": {objects{parse(t, `apiVersion: v1, kind: Secret, metadata: {namespace: shop, name: db, deletionTimestamp: "2030-01-01T00:00:00Z", finalizers: [a.io/x, b.io/y]}`)},
			"Terminating Terminating: .*a.io/x, b.io/y"},
		"an operator's pods":          {append(objects{cluster("False")}, chain...), "InProgress CrashLoopBackOff: not yet; pod db-0: .*keeps crashing.*"},
		"an operator that is content": {append(objects{cluster("True")}, chain...), "Current : "},
		"another operator's pods":     {objects{cluster("False"), db, pod(crashing)}, "InProgress Creating: not yet"},
		"an owner that is made up":    {objects{cluster("False"), podOf(t, "no.io/v1", "Such", "thing", crashing)}, "InProgress Creating: not yet"},
	} {
		t.Run(name, func(t *testing.T) {
			enginetest.Run(t, noon, func(t *testing.T, h *enginetest.Harness) {
				h.Cluster.Serve(schema.FromAPIVersionAndKind("db.io/v1", "Cluster"), true)
				h.Cluster.Serve(schema.FromAPIVersionAndKind("db.io/v1", "Shard"), true)
				h.Put(c.objects...)
				h.List(shop, c.objects[0])
				h.Start()
				expectEntry(t, h, c.want)
				h.Start()
				if expectEntry(t, h, c.want); len(h.Writes(shop)) != 1 {
					t.Errorf("%d writes", len(h.Writes(shop)))
				}
			})
		})
	}
}

func withUID(object *unstructured.Unstructured) *unstructured.Unstructured {
	object.SetUID("new")
	return object
}

func TestACauseFollowsItsEventsOnlyWhenTheySaySomethingNew(t *testing.T) {
	enginetest.Run(t, noon, func(t *testing.T, h *enginetest.Harness) {
		probe := func(words string, first, last int) {
			h.Put(warning(t, "Pod, name: db-0", "Unhealthy", "Readiness probe failed: "+words, first, last))
		}
		db := statefulSet(t, "")
		h.Put(db, podOf(t, "apps/v1", "StatefulSet", "db", unready))
		probe("read tcp 10.0.0.1:50001: reset", 0, 10)
		h.List(shop, db)
		h.Start()
		probe("read tcp 10.0.0.1:50002: reset", 11, 20)
		probe("timeout", 15, 25)
		expectEntry(t, h, ".*50001: reset")
		probe("statuscode: 503", 30, 40)
		expectEntry(t, h, ".*503")
		probe("statuscode: 404", 50, 60)
		if expectEntry(t, h, ".*404"); len(h.Writes(shop)) != 3 {
			t.Errorf("%d writes", len(h.Writes(shop)))
		}
	})
}

func TestEventsAreWatchedOnlyWhileSomethingIsNotCurrentAndMayBeForbidden(t *testing.T) {
	enginetest.Run(t, noon, func(t *testing.T, h *enginetest.Harness) {
		readyShop(t, h)
		if h.Cluster.Watches("events") > 0 {
			t.Error("Events are watched for a healthy group")
		}
		db := statefulSet(t, "")
		h.Cluster.Forbid("events")
		h.Put(db, podOf(t, "apps/v1", "StatefulSet", "db", creating), warning(t, "Pod, name: db-0", "FailedMount", "no", 0, 0))
		h.List(shop, db)
		expectEntry(t, h, "InProgress PodsNotReady: .*")
	})
}

func TestWhenTroubleIsStuck(t *testing.T) {
	for annotation, want := range map[string]time.Duration{"": time.Minute, "30s": 30 * time.Second, "1H 30m": 90 * time.Minute, "30": time.Minute, "-5m": time.Minute} {
		enginetest.Run(t, noon, func(t *testing.T, h *enginetest.Harness) {
			db, end := statefulSet(t, fmt.Sprintf("rollcall.dev/stuck-after: %q", annotation)), "at all"
			if annotation != "" && want == time.Minute {
				end += "; its annotation rollcall.dev/stuck-after is ignored.*"
			}
			h.Config.StuckAfter = time.Minute
			h.Put(db, podOf(t, "apps/v1", "StatefulSet", "db", crashing))
			h.List(shop, db)
			h.Start()
			h.Advance(want - 3*time.Second)
			expectEntry(t, h, "InProgress .*"+end)
			expectEntry(t, h, "Failed .*"+end)
		})
	}
}

func TestARefusalEndsWhenAPodIsAccepted(t *testing.T) {
	// The refusal came before the pod, or in the same second.
	for refusedAt, status := range map[int]string{-5: "", 0: "active: 1"} {
		enginetest.Run(t, noon, func(t *testing.T, h *enginetest.Harness) {
			const job = `apiVersion: batch/v1, kind: Job, metadata: {namespace: shop, name: db}, status: {%s}`
			h.Put(parse(t, job, ""), warning(t, "Job, name: db", "FailedCreate", "exceeded quota", refusedAt, refusedAt))
			h.List(shop, parse(t, job, ""))
			h.Start()
			expectEntry(t, h, "InProgress FailedCreate: .*")
			h.Put(parse(t, job, status), podOf(t, "batch/v1", "Job", "db", `status: {phase: Running, conditions: [{type: Ready, status: "True"}]}`))
			expectEntry(t, h, "InProgress JobNotComplete: .*")
		})
	}
}

func TestTimeThatWasNoTroubleDoesNotCountAsStuck(t *testing.T) {
	at := func(ago time.Duration) string { return `"` + noon.Add(-ago).Format(time.RFC3339) + `"` }
	for name, c := range map[string]struct{ metadata, rest, want string }{
		"a second restart after a day": {"", `status: {phase: Running, startTime: ` + at(24*time.Hour) + `, conditions: [{type: Ready, status: "True"}],
			containerStatuses: [{name: app, ready: true, restartCount: 2, state: {running: {startedAt: ` + at(0) + `}},
			lastState: {terminated: {exitCode: 1, startedAt: ` + at(330*time.Second) + `, finishedAt: ` + at(0) + `}}}]}`, "CrashLoopBackOff"},
		"a slow first init container": {"", `status: {phase: Pending, initContainerStatuses: [{name: a, state: {terminated: {exitCode: 0, finishedAt: ` + at(0) + `}}},
			{name: b, state: {waiting: {reason: ErrImagePull}}}], startTime: ` + at(24*time.Hour) + `}`, "ImagePullBackOff"},
		"a gate that was just lifted": {`generation: 2, managedFields: [{time: ` + at(0) + `}],`,
			`status: {conditions: [{type: PodScheduled, status: "False", reason: Unschedulable}]}`, "Unschedulable"},
	} {
		t.Run(name, func(t *testing.T) {
			enginetest.Run(t, noon, func(t *testing.T, h *enginetest.Harness) {
				db := statefulSet(t, "")
				h.Put(db, parse(t, `apiVersion: v1, kind: Pod, metadata: {%s namespace: shop, name: db-0, creationTimestamp: %s,
					ownerReferences: [{kind: StatefulSet, name: db}]}, %s`, c.metadata, at(24*time.Hour), c.rest))
				h.List(shop, db)
				h.Start()
				h.Advance(9 * time.Minute)
				expectEntry(t, h, "InProgress "+c.want+": .*")
			})
		})
	}
}

func TestOldPodsFailARolloutOnlyIfItWaitsForThem(t *testing.T) {
	for policy, want := range map[string]string{"Parallel": "InProgress RollingOut: .*", "OrderedReady": "Failed CrashLoopBackOff: .*"} {
		enginetest.Run(t, noon.Add(time.Hour), func(t *testing.T, h *enginetest.Harness) {
			db := parse(t, `apiVersion: apps/v1, kind: StatefulSet, metadata: {namespace: shop, name: db},
				spec: {replicas: 2, podManagementPolicy: %s}, status: {replicas: 2, currentRevision: old, updateRevision: new}`, policy)
			h.Put(db, podOf(t, "apps/v1", "StatefulSet", "db", crashing))
			h.List(shop, db)
			h.Start()
			expectEntry(t, h, want)
		})
	}
}

func TestAnOldRefusalIsNotBlamedForARollout(t *testing.T) {
	enginetest.Run(t, noon, func(t *testing.T, h *enginetest.Harness) {
		db, leaving := statefulSet(t, ""), podOf(t, "apps/v1", "StatefulSet", "db", unready)
		leaving.SetDeletionTimestamp(&metav1.Time{Time: noon})
		h.Put(db, leaving, warning(t, "StatefulSet, name: db", "FailedCreate", "exceeded quota", -60, -30))
		h.List(shop, db)
		h.Start()
		expectEntry(t, h, "InProgress PodsNotReady: .*")
	})
}
