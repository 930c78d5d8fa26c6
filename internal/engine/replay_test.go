package engine_test

import (
	"fmt"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/types"

	"rollcall.dev/rollcall/internal/engine/enginetest"
	"rollcall.dev/rollcall/internal/groupstatus"
	kpt "rollcall.dev/rollcall/pkg/apis/kpt/v1alpha1"
)

// outcome is what the status of a trace's workload must do. The outcomes are model-labelled.
type outcome struct {
	// statuses matches the statuses in order, each as its first letter, without repeats.
	statuses string
	// cause matches "Reason: message" of a status that is not Current: the first Failed one, if any.
	cause string
	// stuck is true if it turns Failed 10 minutes after the trouble began, and not before.
	stuck bool
	// mended is true for a crash loop that ends.
	mended bool
}

const (
	// beforeLoop allows for the runs before a loop is evident.
	beforeLoop = "I?(CI?)*I"
	crashes    = "CrashLoopBackOff: (pod .*: )?container app keeps crashing: exit code "
)

var (
	healthy     = outcome{statuses: "(IC)+"}
	loops       = outcome{statuses: beforeLoop + "F", cause: crashes + "1$", stuck: true}
	podLoops    = outcome{statuses: "I(CI?)*F", cause: crashes + "1$"}
	failedJob   = outcome{statuses: "IF", cause: "BackoffLimitExceeded: .*container app failed: exit code 4$"}
	notFound    = "ImagePullBackOff: .*cannot pull image .*:broken.*not found"
	mountFailed = `FailedMount: .*secret "tls" not found`
)

var outcomes = map[string]outcome{
	"healthy-rollout": healthy, "healthy-ds": healthy, "healthy-sts": healthy, "healthy-pod": healthy, "job-sidecar-ok": healthy,
	"rare-restart-pod":    healthy,
	"init-then-heal":      {statuses: "IC", cause: "init container migrate keeps crashing", mended: true},
	"crash-then-heal-pod": {statuses: "IFC", cause: crashes + "1$", mended: true},

	"image-notfound":       {statuses: "IFIC", cause: notFound, stuck: true},
	"image-invalid":        {statuses: "IF", cause: "InvalidImageName: .*must be lowercase", stuck: true},
	"image-refused-sts":    {statuses: "IFIF", cause: "ImagePullBackOff: .*connection refused", stuck: true},
	"rollout-to-bad-image": {statuses: "ICIFIC", cause: `ImagePullBackOff: .*busybox:2: not found \(ProgressDeadlineExceeded\)`},

	"crash-noprobe": loops, "crash-1s-sts": loops, "crash-45s": loops, "crash-5s-probe": loops, "crash-5s-probe-sts": loops,
	"crash-minready": loops, "rollout-to-crash": loops, "crash-5s-pod": podLoops, "crash-5s-probe-pod": podLoops,
	"crash-probe":      {statuses: "IFIC", cause: loops.cause, stuck: true, mended: true},
	"crash-probe-sts":  {statuses: "IFIF", cause: loops.cause, stuck: true},
	"crash-5s-noprobe": {statuses: beforeLoop + "FIC", cause: loops.cause, stuck: true, mended: true},
	"crash-5s-sts":     {statuses: beforeLoop + "FIFIC", cause: loops.cause, stuck: true, mended: true},
	"exit-zero":        {statuses: loops.statuses, cause: crashes + "0$", stuck: true},
	"sidecar-crash":    {statuses: loops.statuses, cause: "container proxy keeps crashing: exit code 2", stuck: true},
	"init-fail":        {statuses: "IF", cause: "init container migrate keeps crashing: exit code 3", stuck: true},
	"liveness-fail":    {statuses: loops.statuses, cause: crashes + "0: Liveness probe failed: .*refused", stuck: true},
	"startup-fail":     {statuses: "IF", cause: crashes + "0: Startup probe failed: .*refused", stuck: true},
	"startup-fail-sts": {statuses: "IF", cause: crashes + "137: Startup probe failed: .*refused", stuck: true},
	"bad-command":      {statuses: "IF", cause: "/app/server: no such file", stuck: true},
	"poststart-fail":   {statuses: "IF", cause: crashes + "0: PostStartHook failed: .*false", stuck: true},

	"readiness-fail-sts": {statuses: "I", cause: "ReadinessNotReached: .*Readiness probe failed: .*9999.*refused"},
	"init-hangs-sts":     {statuses: "I", cause: "init container wait-for-db has not finished"},
	"missing-sa-sts":     {statuses: "I", cause: `FailedCreate: .*serviceaccount "nobody" not found`},
	"secret-env":         {statuses: "IFC", cause: `CreateContainerConfigError: .*secret "db" not found`, stuck: true},
	"run-as-non-root":    {statuses: "IF", cause: "CreateContainerConfigError: .*runAsNonRoot", stuck: true},
	"configmap-volume":   {statuses: "IFC", cause: `FailedMount: .*configmap "settings" not found`, stuck: true},
	"secret-volume-sts":  {statuses: "IF", cause: mountFailed, stuck: true},
	"secret-volume-pod":  {statuses: "IF", cause: mountFailed, stuck: true},
	"unschedulable":      {statuses: "IF", cause: "Unschedulable: .*Insufficient cpu", stuck: true},
	"missing-pvc":        {statuses: "IF", cause: `ClaimNotFound: .*persistentvolumeclaim "data" not found`, stuck: true},

	"job-fail": failedJob, "job-onfailure": failedJob, "job-sidecar-fail": failedJob,
	"job-bad-command":     {statuses: "IF", cause: "/app/migrate: no such file"},
	"job-image":           {statuses: "I", cause: notFound},
	"job-deadline-image":  {statuses: "IF", cause: "DeadlineExceeded: .*cannot pull image .*not found"},
	"job-kubelet-rejects": {statuses: "IF", cause: "enough resource: cpu"},

	"node-notready": {statuses: "I?CIC", cause: "NodeNotReady: .*node node1 is not ready"},
}

// replay gives each workload of a trace a group of its own, and returns their writes.
// Halfway through each gap of a minute or more, it calls meanwhile.
func replay(t *testing.T, trace enginetest.Trace, meanwhile func(*enginetest.Harness)) map[types.NamespacedName][]enginetest.Write {
	writes := map[types.NamespacedName][]enginetest.Write{}
	enginetest.Run(t, trace[0].At, func(_ *testing.T, h *enginetest.Harness) {
		h.Start()
		for i, event := range trace {
			if gap := event.At.Sub(h.Now()); gap >= time.Minute && meanwhile != nil {
				h.Advance(gap / 2)
				meanwhile(h)
			}
			h.Replay(trace[i : i+1])
			object := event.Object
			key := types.NamespacedName{Namespace: object.GetNamespace(), Name: object.GetName()}
			if _, listed := writes[key]; !listed && object.GetKind() != "Event" && object.GetKind() != "Node" && len(object.GetOwnerReferences()) == 0 {
				writes[key] = nil
				h.List(key, object)
			}
		}
		h.Advance(30 * time.Second)
		for key := range writes {
			writes[key] = h.Writes(key)
		}
	})
	return writes
}

func entryOf(write enginetest.Write) (kpt.Status, string) {
	entry := write.Group.Status.ResourceStatuses[0]
	why := groupstatus.Explain(entry)
	return entry.Status, why.Reason + ": " + why.Message
}

func lettersOf(writes []enginetest.Write) string {
	var letters []byte
	for _, write := range writes {
		status, _ := entryOf(write)
		letters = append(letters, status[0])
	}
	return string(slices.Compact(letters))
}

func (want outcome) check(t *testing.T, writes []enginetest.Write) {
	t.Helper()
	var story strings.Builder
	var cause string
	var troubleAt, failedAt time.Time
	late, looping := 0, false
	for _, write := range writes {
		status, why := entryOf(write)
		age := write.At.Sub(writes[0].At)
		fmt.Fprintf(&story, "%s %s %s\n", age.Round(time.Second), status, why)
		if age > 3*time.Minute {
			late++
		}
		if looping = looping || strings.HasPrefix(why, "CrashLoopBackOff"); looping && status == kpt.Current && !want.mended {
			t.Errorf("Current after %s, in an evident loop", age)
		}
		if troubleAt.IsZero() || strings.HasPrefix(why, "LatestGeneration") && failedAt.IsZero() {
			troubleAt = write.At
		}
		if failedAt.IsZero() && status == kpt.Failed {
			failedAt, cause = write.At, why
		} else if failedAt.IsZero() && regexp.MustCompile(want.cause).MatchString(why) {
			cause = why
		}
	}
	if letters := lettersOf(writes); !regexp.MustCompile("^" + want.statuses + "$").MatchString(letters) {
		t.Errorf("the statuses are %s, want %s", letters, want.statuses)
	}
	if !regexp.MustCompile(want.cause).MatchString(cause) {
		t.Errorf("the cause is %q, want %q", cause, want.cause)
	}
	if took := failedAt.Sub(troubleAt); want.stuck && (took < 10*time.Minute-10*time.Second || took > 11*time.Minute) {
		t.Errorf("Failed after %s", took)
	}
	if late > 6 {
		t.Errorf("%d writes after the first 3 minutes", late)
	}
	if t.Failed() {
		t.Log("\n" + story.String())
	}
}

func forEachTrace(t *testing.T, names []string, test func(*testing.T, enginetest.Trace, outcome)) {
	for _, name := range names {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			want, labelled := outcomes[name]
			if !labelled {
				t.Fatal("it has no outcome")
			}
			test(t, enginetest.ReadTrace(t, "testdata/node/"+name+".jsonl.gz"), want)
		})
	}
}

func TestTracesOfARealNode(t *testing.T) {
	names, _ := filepath.Glob("testdata/node/*.jsonl.gz")
	if len(names) != len(outcomes) {
		t.Errorf("%d traces, but %d outcomes", len(names), len(outcomes))
	}
	for i := range names {
		names[i] = strings.TrimSuffix(filepath.Base(names[i]), ".jsonl.gz")
	}
	forEachTrace(t, names, func(t *testing.T, trace enginetest.Trace, want outcome) {
		for _, writes := range replay(t, trace, nil) {
			want.check(t, writes)
		}
	})
}

// Each of these depends on a node's timestamps, or on what only the stored status remembers.
var delicate = []string{
	"crash-5s-noprobe", "crash-45s", "crash-minready", "crash-5s-pod", "crash-then-heal-pod", "rare-restart-pod",
	"liveness-fail", "poststart-fail", "image-refused-sts", "secret-volume-sts", "missing-sa-sts", "readiness-fail-sts",
}

func storyOf(writes []enginetest.Write) (story []string) {
	for _, write := range writes {
		status, why := entryOf(write)
		story = append(story, fmt.Sprint(status, " ", why))
	}
	return story
}

func TestARestartAfterEventsHaveExpiredCausesNoWrite(t *testing.T) {
	forEachTrace(t, delicate, func(t *testing.T, trace enginetest.Trace, _ outcome) {
		restarted := replay(t, trace, func(h *enginetest.Harness) {
			for _, event := range trace {
				if event.Object.GetKind() == "Event" && event.At.Before(h.Now()) {
					h.Cluster.Delete(event.Object)
				}
			}
			h.Start()
		})
		for key, writes := range replay(t, trace, nil) {
			if diff := cmp.Diff(storyOf(writes), storyOf(restarted[key])); diff != "" {
				t.Errorf("(-undisturbed +restarted):\n%s", diff)
			}
		}
	})
}

// withNodeClock shifts each time that a kubelet wrote.
func withNodeClock(trace enginetest.Trace, shift time.Duration) enginetest.Trace {
	var shiftAll func(value any)
	shiftAll = func(value any) {
		switch value := value.(type) {
		case []any:
			for _, item := range value {
				shiftAll(item)
			}
		case map[string]any:
			for key, item := range value {
				if at, err := time.Parse(time.RFC3339, fmt.Sprint(item)); err == nil && at.Unix() > 0 && value["type"] != "PodScheduled" {
					value[key] = at.Add(shift).Format(time.RFC3339)
				} else if key != "metadata" {
					shiftAll(item)
				}
			}
		}
	}
	shifted := slices.Clone(trace)
	for i, event := range shifted {
		reporter, _, _ := unstructured.NestedString(event.Object.Object, "source", "component")
		if event.Object.GetKind() == "Pod" || reporter == "kubelet" {
			shifted[i].Object = event.Object.DeepCopy()
			shiftAll(shifted[i].Object.Object)
		}
	}
	return shifted
}

func TestANodeWhoseClockIsAnHourOffChangesNoVerdict(t *testing.T) {
	forEachTrace(t, delicate, func(t *testing.T, trace enginetest.Trace, want outcome) {
		for _, shift := range []time.Duration{-time.Hour, time.Hour} {
			for _, writes := range replay(t, withNodeClock(trace, shift), nil) {
				want.check(t, writes)
			}
		}
	})
}
