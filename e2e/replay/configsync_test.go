package replay

import (
	"cmp"
	"slices"
	"testing"
	"time"

	"k8s.io/client-go/tools/record"

	"rollcall.dev/rollcall/internal/cli/gate"
	"rollcall.dev/rollcall/internal/engine/enginetest"
	"rollcall.dev/rollcall/internal/groupstatus"
)

// syncRun is one scenario of Config Sync's, and a wait for its first new commit.
type syncRun struct {
	*history
	wait wait
}

// playSync lets alter change the scenario. Its edit sees the members.
func playSync(t *testing.T, name string, alter func(*scenario)) syncRun {
	t.Helper()
	s := scenario{name: "config-sync/" + name, edit: func(recorded trace) trace { return recorded }}
	recorded, _ := read(t, s.name)
	commits := commitsIn(slices.DeleteFunc(slices.Clone(recorded), func(c change) bool { return c.Initial }))
	group := recorded[slices.IndexFunc(recorded, change.isGroup)].Object.GetName()
	alter(&s)
	edit := s.edit
	s.edit = func(recorded trace) trace { return edit(withStampedMembers(t, recorded)) }
	return syncRun{play(t, s), wait{groups: []string{group}, Options: gate.Options{Revision: commits[0]}}}
}

func asRecorded(*scenario) {}

// delayed has some objects' changes reach Rollcall late, as on a watch that lags.
func delayed(lag time.Duration, which func(change) bool) func(*scenario) {
	return func(s *scenario) {
		s.edit = func(recorded trace) trace {
			// A RootSync is there long before its first commit.
			created := slices.IndexFunc(recorded, isSync)
			for i, c := range recorded {
				if which(c) && !c.Initial && i != created {
					recorded[i].At += lag
				}
			}
			slices.SortStableFunc(recorded, func(a, b change) int { return cmp.Compare(a.At, b.At) })
			return recorded
		}
	}
}

func withoutRootSync(s *scenario) {
	s.edit = func(recorded trace) trace { return slices.DeleteFunc(recorded, isSync) }
}

func TestConfigSync(t *testing.T) {
	const image = "cannot pull image missing:1"
	variants := map[string]func(*scenario){
		"as recorded":       asRecorded,
		"the RootSync lags": delayed(3*time.Second, isSync),
		"the members lag":   delayed(500*time.Millisecond, func(c change) bool { return !c.isGroup() && !isSync(c) }),
		"with restarts": func(s *scenario) {
			s.restarts = []time.Duration{1500 * time.Millisecond, 2 * time.Second, 7 * time.Second}
		},
	}
	for name, c := range map[string]struct {
		want exit
		says string
		// notBefore is when the outcome has come about.
		notBefore time.Duration
	}{
		"01-first-sync":                           {want: passes, notBefore: 8200 * time.Millisecond},
		"02-good-commit":                          {want: passes, notBefore: 9950 * time.Millisecond},
		"03-commit-changes-nothing":               {want: passes, notBefore: 2450 * time.Millisecond},
		"04-new-object-rejected":                  {want: fails, says: "Invalid value: 99999"},
		"05-update-rejected":                      {want: fails, says: "field is immutable"},
		"06-does-not-parse":                       {want: fails, says: "KNV2001: yaml: line 2"},
		"07-unknown-kind":                         {want: fails, says: `the type "Widget.acme.com"`},
		"08-deployment-never-ready":               {want: fails, says: image, notBefore: 10 * time.Second},
		"09-prune":                                {want: passes, notBefore: 2400 * time.Millisecond},
		"10-depends-on":                           {want: passes, notBefore: 10950 * time.Millisecond},
		"11-depends-on-broken":                    {want: timesOut, says: "pod db-new-x: container app " + image},
		"12-depends-on-absent":                    {want: fails, says: "external dependency"},
		"14-fix-after-failure":                    {want: passes, notBefore: 2950 * time.Millisecond},
		"15-ignore-mutation-created":              {want: passes},
		"16-ignore-mutation-changed":              {want: passes},
		"17-prune-held-by-finalizer":              {want: timesOut, says: "it is being deleted"},
		"18-job-fails":                            {want: fails, says: "BackoffLimitExceeded"},
		"20-bad-image-default-timeouts":           {want: timesOut, says: image},
		"21-typo-in-apiversion":                   {want: fails, says: `the type "Deployment.app"`},
		"22-revert-after-deadline":                {want: passes},
		"23-prune-blocked-by-dependent":           {want: passes, notBefore: 23 * time.Second},
		"25-helm-version-shares-seven-characters": {want: fails, says: image, notBefore: 7 * time.Second},
		"26-only-object-rejected":                 {want: fails, says: "field is immutable"},
		"27-status-disabled":                      {want: timesOut, says: "turns this group's status off"},
	} {
		for variant, alter := range variants {
			t.Run(name+"/"+variant, func(t *testing.T) {
				run := playSync(t, name, alter)
				if got := run.expectExit(run.wait, c.want, c.says); got.at < c.notBefore {
					t.Errorf("the wait ended at %s, before %s:\n%s", got.at, c.notBefore, run)
				}
				if c.want != fails {
					run.expectNever(run.wait, groupstatus.Failed)
				}
				if c.want != passes {
					run.expectNever(run.wait, groupstatus.Ready)
				} else if run.wait.until = c.notBefore; c.notBefore > 0 {
					run.expectNever(run.wait, groupstatus.Ready)
				}
			})
		}
	}
}

func TestConfigSyncSupersedesACommit(t *testing.T) {
	run := playSync(t, "24-superseded", asRecorded)
	run.wait.StableFor = new(10 * time.Second)
	run.expectExit(run.wait, superseded, "was replaced by")
}

func TestFailAfterCountsWhileConfigSyncApplies(t *testing.T) {
	for _, name := range []string{"11-depends-on-broken", "20-bad-image-default-timeouts"} {
		for variant, alter := range map[string]func(*scenario){"as recorded": asRecorded, "without the RootSync": withoutRootSync} {
			t.Run(name+"/"+variant, func(t *testing.T) {
				run := playSync(t, name, alter)
				soon := run.wait
				soon.until = 4 * time.Second
				run.expectExit(soon, timesOut, "cannot pull image")
				run.wait.FailAfter = 10 * time.Second
				if got := run.expectExit(run.wait, fails, "cannot pull image"); got.at < 11*time.Second || got.at > 14*time.Second {
					t.Errorf("the wait ended at %s, want 10 s after the apply:\n%s", got.at, run)
				}
			})
		}
	}
}

func TestFailAfterSparesAMemberThatTheFixHasNotReached(t *testing.T) {
	for variant, hidden := range map[string]func(*scenario){"as recorded": asRecorded, "without the RootSync": withoutRootSync} {
		t.Run(variant, func(t *testing.T) {
			run := playSync(t, "14-fix-after-failure", func(s *scenario) {
				hidden(s)
				hide := s.edit
				// The apply reaches the other members, and the broken Deployment half a minute later.
				delayed(30*time.Second, func(c change) bool {
					return c.Object.GetKind() == "Deployment" || c.Object.GetKind() == "Pod" || c.At > 2900*time.Millisecond
				})(s)
				delay := s.edit
				s.edit = func(recorded trace) trace { return hide(delay(recorded)) }
			})
			run.wait.FailAfter = 5 * time.Second
			run.expectExit(run.wait, passes)
		})
	}
}

func TestConfigSyncWithoutItsRootSync(t *testing.T) {
	forbidden := func(s *scenario) { s.prepare = func(h *enginetest.Harness) { h.Cluster.Forbid("rootsyncs") } }
	for variant, alter := range map[string]func(*scenario){"absent": withoutRootSync, "forbidden": forbidden} {
		for name, want := range map[string]exit{
			"02-good-commit": passes, "04-new-object-rejected": fails, "06-does-not-parse": timesOut, "14-fix-after-failure": passes,
			"23-prune-blocked-by-dependent": passes, "25-helm-version-shares-seven-characters": timesOut,
		} {
			t.Run(name+"/"+variant, func(t *testing.T) {
				run := playSync(t, name, alter)
				if run.expectExit(run.wait, want); want == timesOut {
					run.expectNever(run.wait, groupstatus.Ready)
				}
			})
		}
		t.Run("a blocked prune/"+variant, func(t *testing.T) {
			run := playSync(t, "23-prune-blocked-by-dependent", alter)
			run.wait.until = 23 * time.Second
			run.expectNever(run.wait, groupstatus.Ready)
		})
	}
}

func TestACommitGetsAnEventOnlyIfItChangesTheOutcome(t *testing.T) {
	for name, want := range map[string]int{"02-good-commit": 0, "04-new-object-rejected": 1} {
		events := record.NewFakeRecorder(100)
		playSync(t, name, func(s *scenario) { s.prepare = func(h *enginetest.Harness) { h.Config.Recorder = events } })
		if got := len(events.Events); got != want {
			t.Errorf("%s: %d Events, want %d", name, got, want)
		}
	}
}

// Config Sync retries a failed commit as it applies a good one again each hour.
func TestAReapplyCostsAtMostOneWrite(t *testing.T) {
	for name, reapplies := range map[string]int{"07-unknown-kind": 5, "12-depends-on-absent": 0} {
		const firstApply = 2500 * time.Millisecond
		run := playSync(t, name, asRecorded)
		if writes := run.writesAfter(firstApply); writes != reapplies {
			t.Errorf("%s: %d writes, want %d:\n%s", name, writes, reapplies, run)
		}
		run.wait.from = firstApply
		for _, state := range []groupstatus.State{groupstatus.Ready, groupstatus.NotReady} {
			run.expectNever(run.wait, state)
		}
	}
}
