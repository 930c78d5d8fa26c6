package engine_test

import (
	"fmt"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"rollcall.dev/rollcall/internal/engine/enginetest"
)

func TestACronJobsWarningStaysThroughItsRuns(t *testing.T) {
	const cannotPull = "Current RunCannotStart: its run cannot start: container app cannot pull image localhost:5000/shop/report:broken: "
	for name, want := range map[string][]string{
		"fail":  {"Current : ", "Current LastRunFailed: its last run failed: container app failed: exit code 1"},
		"image": {"Current : ", cannotPull + "localhost:5000/shop/report:broken: not found"},
	} {
		trace := enginetest.ReadTrace(t, "testdata/cronjobs/"+name+".jsonl.gz")
		for restarts, meanwhile := range map[string]func(*enginetest.Harness){"undisturbed": func(*enginetest.Harness) {}, "restarted": func(h *enginetest.Harness) { h.Start() }} {
			t.Run(name+"/"+restarts, func(t *testing.T) {
				enginetest.Run(t, trace[0].At, func(t *testing.T, h *enginetest.Harness) {
					h.Start()
					h.Replay(trace[:1])
					h.List(shop, trace[0].Object)
					for i := 1; i < len(trace); i += 25 {
						h.Replay(trace[i:min(i+25, len(trace))])
						meanwhile(h)
					}
					if diff := cmp.Diff(want, storyOf(h.Writes(shop))); diff != "" {
						t.Errorf("the writes (-want +got):\n%s", diff)
					}
				})
			})
		}
	}
}

// schedule plays the controllers of a CronJob that runs each minute from noon.
type schedule struct {
	t         *testing.T
	h         *enginetest.Harness
	run       int
	succeeded string
}

const (
	jobFailed   = `conditions: [{type: Failed, status: "True", message: Job was active longer than specified deadline}]`
	jobComplete = `conditions: [{type: Complete, status: "True"}]`
	cannotPull  = `status: {phase: Pending, containerStatuses: [{name: app, image: "report:2", state: {waiting: {reason: ImagePullBackOff}}}]}`
	podRuns     = `status: {phase: Running, conditions: [{type: Ready, status: "True"}]}`
)

func exitedWith(code int, words string) string {
	return fmt.Sprintf(`status: {phase: Failed, containerStatuses: [{name: app, state: {terminated: {exitCode: %d, message: %q}}}]}`, code, words)
}

func playSchedule(t *testing.T, test func(*testing.T, *schedule)) {
	enginetest.Run(t, noon, func(t *testing.T, h *enginetest.Harness) {
		cronJob := inShop(t, "batch/v1", "CronJob", "report", "")
		h.Put(cronJob)
		h.Start()
		h.List(shop, cronJob)
		test(t, &schedule{t: t, h: h})
	})
}

func (s *schedule) owned(object *unstructured.Unstructured, kind, owner string) *unstructured.Unstructured {
	object.SetOwnerReferences([]metav1.OwnerReference{{Kind: kind, Name: owner}})
	object.SetCreationTimestamp(metav1.NewTime(noon.Add(time.Duration(s.run) * time.Minute)))
	return object
}

func (s *schedule) job(status string) *unstructured.Unstructured {
	return s.owned(inShop(s.t, "batch/v1", "Job", fmt.Sprint("report-", s.run), "status: {"+status+"}"), "CronJob", "report")
}

func (s *schedule) pod(rest string) *unstructured.Unstructured {
	return s.owned(inShop(s.t, "v1", "Pod", fmt.Sprint("report-", s.run, "-x"), rest), "Job", fmt.Sprint("report-", s.run))
}

func (s *schedule) report(active string) {
	s.h.Put(inShop(s.t, "batch/v1", "CronJob", "report", fmt.Sprintf(`status: {active: [%s], lastScheduleTime: %q, lastSuccessfulTime: %q}`, active, minutesPastNoon(s.run), s.succeeded)))
	s.h.Advance(5 * time.Second)
}

func (s *schedule) start(pod string) {
	s.run++
	s.h.Advance(noon.Add(time.Duration(s.run) * time.Minute).Sub(s.h.Now()))
	s.h.Put(s.job("active: 1"), s.pod(pod))
	s.report("{}")
}

// end removes the Job too unless it is kept, as a history limit of zero does.
func (s *schedule) end(status string, kept bool) {
	if s.h.Put(s.job(status)); status == jobComplete {
		s.succeeded = s.h.Now().Format(time.RFC3339)
	}
	if !kept {
		s.h.Cluster.Delete(s.pod(""))
		s.h.Cluster.Delete(s.job(status))
	}
	s.report("")
}

func (s *schedule) expectStory(want ...string) {
	s.t.Helper()
	if diff := cmp.Diff(want, storyOf(s.h.Writes(shop))); diff != "" {
		s.t.Errorf("the writes (-want +got):\n%s", diff)
	}
}

func TestOnlyASuccessEndsACronJobsWarning(t *testing.T) {
	const fine, failed = "Current : ", "Current LastRunFailed: its last run failed: container app failed: exit code "
	for _, kept := range []bool{true, false} {
		t.Run(fmt.Sprint("Jobs kept: ", kept), func(t *testing.T) {
			playSchedule(t, func(_ *testing.T, s *schedule) {
				for i, code := range []int{0, 1, 1, 2, 0, 0} {
					if s.start(podRuns); code == 0 {
						s.end(jobComplete, kept)
						continue
					}
					s.h.Put(s.pod(exitedWith(code, fmt.Sprint("no table ", string(rune('a'+i))))))
					s.end(jobFailed, kept)
				}
				s.expectStory(fine, failed+"1: no table b", failed+"2: no table d", fine)
			})
		})
	}
}

func TestRunsThatHangUntilTheirDeadlineKeepTheirCause(t *testing.T) {
	const cause = "container app cannot pull image report:2"
	playSchedule(t, func(_ *testing.T, s *schedule) {
		for range 3 {
			s.start(cannotPull)
			s.h.Cluster.Delete(s.pod(""))
			s.h.Advance(2 * time.Second)
			s.end(jobFailed, true)
		}
		s.expectStory("Current : ", "Current RunCannotStart: its run cannot start: "+cause, "Current LastRunFailed: its last run failed: "+cause)
	})
}

func TestARunThatCannotStart(t *testing.T) {
	const cannotStart = "RunCannotStart: CronJob shop/report: its run cannot start: "
	playSchedule(t, func(t *testing.T, s *schedule) {
		s.start(cannotPull)
		expectWarnings(t, s.h, shop, cannotStart+".*report:2")
		s.h.Put(s.pod(podRuns))
		expectWarnings(t, s.h, shop, "")
		s.end(jobComplete, true)

		s.h.Put(warning(t, "CronJob, name: report", "FailedCreate", "exceeded quota: jobs", 70, 70))
		expectWarnings(t, s.h, shop, cannotStart+"exceeded quota: jobs")
		s.start(podRuns)
		expectWarnings(t, s.h, shop, "")
		s.end(jobComplete, true)

		s.start(`status: {phase: Pending, conditions: [{type: PodScheduled, status: "False", reason: Unschedulable, message: no room}]}`)
		s.h.Advance(9 * time.Minute)
		expectWarnings(t, s.h, shop, "")
		s.h.Advance(time.Minute)
		expectWarnings(t, s.h, shop, cannotStart+"no room")

		s.h.Cluster.Delete(s.pod(""))
		s.h.Put(warning(t, "Job, name: report-3", "FailedCreate", `serviceaccount "nobody" not found`, 700, 700))
		expectWarnings(t, s.h, shop, cannotStart+`serviceaccount "nobody" not found`)

		s.h.Put(inShop(t, "batch/v1", "CronJob", "report", "spec: {suspend: true}"))
		expectWarnings(t, s.h, shop, "")
	})
}

func reportWith(t *testing.T, spec, lastSucceeded string) *unstructured.Unstructured {
	return inShop(t, "batch/v1", "CronJob", "report", fmt.Sprintf(`spec: {%s}, status: {lastScheduleTime: %q, lastSuccessfulTime: %q}`, spec, minutesPastNoon(-5), lastSucceeded))
}

func TestASuccessThatACronJobMayHaveMissedIsNoFailure(t *testing.T) {
	const failed = "LastRunFailed: its last run failed"
	report := func(spec string) *unstructured.Unstructured { return reportWith(t, spec, "") }
	const goneAtOnce = `jobTemplate: {spec: {ttlSecondsAfterFinished: 0}}`
	warningCases{
		"removed at once":         {just(report(goneAtOnce)), ""},
		"removed after an hour":   {just(report(`successfulJobsHistoryLimit: 0, jobTemplate: {spec: {ttlSecondsAfterFinished: 3600}}`)), failed},
		"only failures are kept":  {just(report(`successfulJobsHistoryLimit: 0, failedJobsHistoryLimit: 1`)), ""},
		"only successes are kept": {just(report(`successfulJobsHistoryLimit: 3, failedJobsHistoryLimit: 0`)), failed},
		"nothing is kept":         {just(report(`successfulJobsHistoryLimit: 0, failedJobsHistoryLimit: 0`)), failed},
	}.run(t)

	playSchedule(t, func(t *testing.T, s *schedule) {
		s.h.Put(reportWith(t, goneAtOnce, ""), s.job(jobFailed))
		s.h.Cluster.Delete(s.job(jobFailed))
		expectWarnings(t, s.h, shop, "LastRunFailed: .*specified deadline")
		s.h.Start()
		expectWarnings(t, s.h, shop, "LastRunFailed: .*specified deadline")
	})
}

func TestASuccessThatIsRecordedLateEndsTheWarning(t *testing.T) {
	playSchedule(t, func(t *testing.T, s *schedule) {
		s.h.Put(reportWith(t, "", ""))
		expectWarnings(t, s.h, shop, "LastRunFailed: .*")
		s.h.Put(reportWith(t, "", minutesPastNoon(-1)))
		expectWarnings(t, s.h, shop, "")
	})
}
