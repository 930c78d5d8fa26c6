package replay

import (
	"slices"
	"strings"
	"testing"
	"time"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"rollcall.dev/rollcall/internal/engine/enginetest"
	"rollcall.dev/rollcall/internal/groupstatus"
)

// rewritten replaces text throughout a recording.
func rewritten(t *testing.T, oldAndNew ...string) func(*scenario) {
	return func(s *scenario) {
		s.edit = func(recorded trace) trace {
			for _, c := range recorded {
				text, err := c.Object.MarshalJSON()
				if err == nil {
					err = c.Object.UnmarshalJSON([]byte(strings.NewReplacer(oldAndNew...).Replace(string(text))))
				}
				if err != nil {
					t.Fatal(err)
				}
			}
			return recorded
		}
	}
}

// thenTheRootSync adds a last write of the RootSync, which sets some fields of its status.
func thenTheRootSync(t *testing.T, at time.Duration, fields string) func(*scenario) {
	return func(s *scenario) {
		s.edit = func(recorded trace) trace {
			syncs := slices.DeleteFunc(slices.Clone(recorded), func(c change) bool { return !isSync(c) })
			object := syncs[len(syncs)-1].Object.DeepCopy()
			for name, value := range parse(t, strings.ReplaceAll(fields, "COMMIT", `"`+commitOf(syncs[len(syncs)-1])+`"`)).Object {
				if err := unstructured.SetNestedField(object.Object, value, "status", name); err != nil {
					t.Fatal(err)
				}
			}
			return append(recorded, change{At: at, Object: object})
		}
	}
}

func TestARepoSyncIsReadLikeARootSync(t *testing.T) {
	for name, want := range map[string]exit{"02-good-commit": passes, "06-does-not-parse": fails, "21-typo-in-apiversion": fails} {
		run := playSync(t, name, rewritten(t, "RootSync", "RepoSync", "config-management-system", "shop"))
		run.expectExit(run.wait, want)
	}
}

func TestAnImagesDigestIsARevision(t *testing.T) {
	for name, want := range map[string]exit{"02-good-commit": passes, "07-unknown-kind": fails} {
		commit := playSync(t, name, asRecorded).wait.Revision
		digest := commit + strings.Repeat("0", 24)
		run := playSync(t, name, rewritten(t, commit, digest))
		for _, run.wait.Revision = range []string{digest, "sha256:" + digest, digest[:12]} {
			run.expectExit(run.wait, want)
		}
		run.wait.Revision = commit + strings.Repeat("1", 24)
		run.expectExit(run.wait, timesOut)
	}
}

func TestAnErrorThatClearsIsNotYetAnApply(t *testing.T) {
	// The missing kind has been installed, so its object is about to join the inventory.
	for _, stage := range []string{"Source", "Sync"} {
		run := playSync(t, "07-unknown-kind", thenTheRootSync(t, time.Minute, `source: {commit: COMMIT}, conditions: [{type: Syncing, status: "True", reason: `+stage+`}]`))
		if stage == "Sync" {
			run.wait.until = time.Minute + 4*time.Second
		}
		run.expectNever(run.wait, groupstatus.Ready)
	}
}

func TestAFailureDuringTheApplyCountsAtOnce(t *testing.T) {
	for name, failsAt := range map[string]time.Duration{"08-deployment-never-ready": 11 * time.Second, "25-helm-version-shares-seven-characters": 8 * time.Second} {
		for variant, alter := range map[string]func(*scenario){
			"as recorded": asRecorded, "with a restart": func(s *scenario) { s.restarts = []time.Duration{5 * time.Second} },
		} {
			t.Run(name+"/"+variant, func(t *testing.T) {
				run := playSync(t, name, alter)
				for _, run.wait.from = range []time.Duration{0, 30 * time.Second} {
					if got := run.expectExit(run.wait, fails); got.at > max(failsAt, run.wait.from) {
						t.Errorf("the wait from %s ended at %s:\n%s", run.wait.from, got.at, run)
					}
				}
			})
		}
	}
}

func TestACommitGetsTimeToMendAnOlderFailure(t *testing.T) {
	// The commit leaves the failed Deployment as it is, as one that adds its Secret does.
	recoversLate := func(recorded trace) trace {
		deployments := slices.DeleteFunc(slices.Clone(recorded), func(c change) bool { return c.Object.GetKind() != "Deployment" })
		failed, healthy := deployments[0].Object.DeepCopy(), deployments[len(deployments)-1]
		failed.SetAnnotations(healthy.Object.GetAnnotations())
		for i, c := range recorded {
			if c.Object.GetKind() == "Deployment" && !c.Initial {
				recorded[i].Object = failed
			}
		}
		return append(recorded, change{At: 30 * time.Second, Object: healthy.Object})
	}
	for variant, alter := range map[string]func(*scenario){
		"as recorded":       asRecorded,
		"with restarts":     func(s *scenario) { s.restarts = []time.Duration{2 * time.Second, 7 * time.Second} },
		"the RootSync lags": delayed(3*time.Second, isSync),
		"all else lags":     delayed(3*time.Second, func(c change) bool { return !c.isGroup() }),
	} {
		t.Run(variant, func(t *testing.T) {
			run := playSync(t, "14-fix-after-failure", func(s *scenario) {
				alter(s)
				edit := s.edit
				s.edit = func(recorded trace) trace { return recoversLate(edit(recorded)) }
			})
			if got := run.expectExit(run.wait, passes); got.at < 30*time.Second {
				t.Errorf("the wait ended at %s:\n%s", got.at, run)
			}
		})
	}
}

func TestATakeOverJudgesWhatHappenedMeanwhile(t *testing.T) {
	const handBack, takeOver = 500 * time.Millisecond, 30 * time.Second
	for name, want := range map[string]exit{"02-good-commit": passes, "08-deployment-never-ready": fails, "21-typo-in-apiversion": fails} {
		run := playSync(t, name, func(s *scenario) {
			s.restarts = []time.Duration{handBack + step, takeOver + step}
			s.prepare = func(h *enginetest.Harness) {
				zero := h.Now().Add(warmUp)
				otherRuns := func() bool { return h.Now().After(zero.Add(handBack)) && h.Now().Before(zero.Add(takeOver)) }
				h.Config.OtherControllerActive, h.Config.OtherControllerSeen = otherRuns, otherRuns
			}
		})
		if writes := run.writesAfter(handBack) - run.writesAfter(takeOver); writes != 1 {
			t.Errorf("%s: %d writes beside the other controller, want the one that steps back:\n%s", name, writes, run)
		}
		if run.expectExit(run.wait, want); want == fails {
			run.expectNever(run.wait, groupstatus.Ready)
		}
	}
}
