package replay

import (
	"fmt"
	"os"
	"slices"
	"strings"
	"testing"
	"time"

	"k8s.io/apimachinery/pkg/api/equality"

	"rollcall.dev/rollcall/internal/cli/gate"
	"rollcall.dev/rollcall/internal/field"
	"rollcall.dev/rollcall/internal/groupstatus"
	kpt "rollcall.dev/rollcall/pkg/apis/kpt/v1alpha1"
)

// argoOutcomes has every recording of Argo CD that ends with an Application, by
// how a wait on the topmost one for the pushed revision must end, and what it must say.
var argoOutcomes = []struct {
	want       exit
	says       string
	recordings string
}{
	{passes, "", `first-sync good-commit no-manifest-change hook-only-commit prune waves-first waves crd-and-cr kustomize-first
		self-heal routine-refresh repo-outage revert-during-presync kubectl-sync-first
		manual-first-sync manual-sync manual-sync-no-refresh manual-resync
		helm-first helm-values-change helm-values-odd helm-values-gain-false helm-values-gain-zero helm-values-big-int
		chart-first chart-range chart-with-git-values chart-with-git-values-commit
		multi-first multi-commit-first-source multi-commit-values-source source-to-sources sources-to-source
		tag-first tag-range paths-first paths-good paths-unrelated short-sha-good short-sha-all-digits short-sha-routine-refresh`},
	// The fix of a failure.
	{passes, "", `chart-fix does-not-render-fix helm-fix manual-fix multi-fix never-ready-fix paths-fix postsync-fix presync-fix
		prune-everything-fix rejected-default-retry-fix rejected-fix-during-retry rejected-no-retry-fix unknown-kind-fix waves-stuck-fix
		terminated-resync part-then-full-kubectl-sync part-then-full-api-sync`},
	{passes, "", `tree-first tree-child-files tree-child-files-both-refreshed tree-child-files-fix tree-child-spec tree-child-spec-fix
		tree-child-values-gain-false tree-child-values-gain-zero kidbad-first kidvals-first specfix-first specfix-fix
		named-first named-child-files named-child-fix named-child-never-ready-fix`},

	{fails, "PostSync hook Job", `postsync-fails restart-postsync-fails chart-postsync-fails multi-postsync-fails
		tag-postsync-fails tagr-postsync-fails tag-refresh-after-failure kubectl-sync-key-removed-postsync-fails
		short-sha-postsync-fails short-sha-postsync-fails-again short-sha-late-gate`},
	{fails, "PreSync hook Job", `presync-fails presync-fails-unrelated`},
	{fails, "field is immutable", `rejected-no-retry rejected-no-retry-unrelated paths-rejected paths-rejected-unrelated
		short-sha-rejected short-sha-rejected-late-gate manual-rejected manual-dry-run-after-failure
		named-child-rejected specfix-rejected tree-child-spec-rejected`},
	{fails, "Bad_Name", `multi-rejected kubectl-sync-after-dry-run-rejected`},
	{fails, "exceeded quota", `part-fails-on-quota part-sync-of-failed-object`},
	{fails, "SyncFailed", `restart-dry-run restart-after-dry-run waves-stuck unknown-kind`},
	{fails, "Operation terminated", `terminated`},
	{fails, "ProgressDeadlineExceeded", `never-ready never-ready-unrelated named-child-never-ready`},
	{fails, "wipe out all resources", `prune-everything`},
	{fails, "ComparisonError", `does-not-render-pinned chart-missing-version`},

	{timesOut, "PostSync hook Job", `postsync-fails-unrelated chart-postsync-fails-then-unused-value`},
	{timesOut, "field is immutable", `rejected-default-retry rejected-retrying`},
	{timesOut, "LocalManifests", `local-manifests local-then-new-pin`},
	{timesOut, "OutOfSync", `manual-unsynced manual-rollback kubectl-dry-run`},
	{timesOut, "has not been pruned", `prune-false`},
	{timesOut, "a sync is running", `revert-bad-commit`},
	{timesOut, "Deployment", `helm-values-remove-key`},
	{timesOut, "InvalidSpecError", `invalid-project`},
	{timesOut, "ComparisonError", `does-not-render helm-does-not-render routine-refresh-while-not-rendering
		tree-child-spec-bad-path tree-child-spec-bad-path-again`},
}

// argoRestarted are played again with restarts throughout. That is slow, so
// it is for one of each kind whose outcome rests on what the mirror remembers.
var argoRestarted = strings.Fields(`revert-during-presync short-sha-postsync-fails kubectl-sync-key-removed-postsync-fails
	kubectl-sync-after-dry-run-rejected chart-postsync-fails-then-unused-value chart-missing-version local-then-new-pin named-child-rejected`)

// argoExceptions have tests of their own.
var argoExceptions = []string{"self-heal-fails", "delete", "tree-delete", "delete-while-not-rendering"}

// applications returns the versions of the topmost Application, and those of the lowest, which may be the same.
func (recorded trace) applications() (top, lowest trace) {
	all := slices.DeleteFunc(slices.Clone(recorded), func(c change) bool { return c.Object.GetKind() != "Application" })
	byName := func(a, b change) int { return strings.Compare(a.Object.GetName(), b.Object.GetName()) }
	versionsOf := func(one change) trace {
		return slices.DeleteFunc(slices.Clone(all), func(c change) bool { return byName(c, one) != 0 })
	}
	// A child's name starts with its parent's.
	return versionsOf(slices.MinFunc(all, byName)), versionsOf(slices.MaxFunc(all, byName))
}

func comparedRevisions(c change) []string {
	sync := field.Map(c.Object.Object).Map("status", "sync")
	return append([]string{sync.String("revision")}, sync.Strings("revisions")...)
}

// argoWait is the wait of the pipeline that caused a recording. It starts before
// the push if there was one, and else once the Application has been changed.
func argoWait(h *history) wait {
	top, _ := h.trace.applications()
	first, last := comparedRevisions(top[0]), comparedRevisions(top[len(top)-1])
	w := wait{groups: []string{"application-" + top[0].Object.GetName()}, Options: gate.Options{Revision: last[len(last)-1]}}
	if pushed := slices.IndexFunc(last, func(revision string) bool { return revision != "" && !slices.Contains(first, revision) }); pushed >= 0 {
		w.Revision = last[pushed]
	} else if changed := slices.IndexFunc(top, func(c change) bool { return !c.Initial && !isOnlyRefresh(top[0], c) }); changed >= 0 {
		w.from = top[changed].At + step
	}
	if w.Revision == "main" {
		// Argo CD never names the commit.
		w.Revision = strings.Repeat("f", 40)
	}
	return w
}

func isOnlyRefresh(before, after change) bool {
	a, b := field.Map(before.Object.Object), field.Map(after.Object.Object)
	return b["operation"] == nil && equality.Semantic.DeepEqual(a.Map("spec", "source"), b.Map("spec", "source")) &&
		equality.Semantic.DeepEqual(a.Map("status")["conditions"], b.Map("status")["conditions"])
}

// lastSyncing is the last time that the lowest Application was seen to sync.
func lastSyncing(recorded trace) (at time.Duration) {
	_, lowest := recorded.applications()
	for _, c := range lowest {
		if c.Object.Object["operation"] != nil {
			at = c.At
		}
	}
	return at
}

// restartingThroughout restarts Rollcall after each change, unless an Application stays at the same stage.
func restartingThroughout(t *testing.T, s scenario) scenario {
	recorded, _ := read(t, s.name)
	if s.edit != nil {
		recorded = s.edit(recorded)
	}
	stages := map[kpt.ObjectRef]string{}
	for _, c := range recorded {
		if c.Initial || c.isGroup() {
			continue
		}
		if c.Object.GetKind() == "Application" {
			status := field.Map(c.Object.Object).Map("status")
			stage := fmt.Sprint(c.Object.Object["operation"] != nil, status.Map("operationState").String("phase"), status["sync"])
			if stages[idOf(c.Object)] == stage {
				continue
			}
			stages[idOf(c.Object)] = stage
		}
		s.restarts = append(s.restarts, c.At+time.Microsecond)
	}
	return s
}

func TestArgoCDRecordingsEndRight(t *testing.T) {
	tested := slices.Clone(argoExceptions)
	for _, outcome := range argoOutcomes {
		for name := range strings.FieldsSeq(outcome.recordings) {
			tested = append(tested, name)
			t.Run(name, func(t *testing.T) {
				s := scenario{name: "argocd/" + name, edit: withoutThingsNamespace}
				h := play(t, s)
				expectArgoOutcome(h, outcome.want, outcome.says, lateStarts(h)...)
				if slices.Contains(argoRestarted, name) {
					expectArgoOutcome(play(t, restartingThroughout(t, s)), outcome.want, outcome.says)
				}
			})
		}
	}
	files, err := os.ReadDir("testdata/argocd")
	if err != nil {
		t.Fatal(err)
	}
	for _, file := range files {
		if !slices.Contains(tested, strings.TrimSuffix(file.Name(), ".jsonl.gz")) {
			t.Errorf("%s has no outcome", file.Name())
		}
	}
}

// withoutThingsNamespace corrects a cluster-scoped member, to which Argo CD gives a namespace until its CRD is served.
func withoutThingsNamespace(recorded trace) trace {
	for _, c := range recorded {
		if c.Object.GetKind() == "Thing" {
			c.Object.SetNamespace("")
		}
	}
	return recorded
}

// lateStarts are the times at which a group changed after the pipeline's wait had begun.
func lateStarts(h *history) (starts []time.Duration) {
	for _, m := range h.moments(argoWait(h).from)[1:] {
		starts = append(starts, m.at)
	}
	return slices.Compact(starts)
}

func expectArgoOutcome(h *history, want exit, says string, lateStarts ...time.Duration) {
	h.t.Helper()
	w := argoWait(h)
	for _, from := range append([]time.Duration{w.from}, lateStarts...) {
		late := w
		if late.from = from; want == timesOut && from > w.from {
			late.until = h.trace[len(h.trace)-1].At + 5*time.Second
		}
		if got := h.expectExit(late, want, says); want == passes && got.at < lastSyncing(h.trace) {
			h.t.Errorf("a wait from %s passes at %s, before the last sync has ended:\n%s", from, got.at, h)
		}
		if h.t.Failed() {
			return
		}
	}
	// Of a tree, only the gate knows which revision the children must have.
	if top, lowest := h.trace.applications(); top[0].Object.GetName() != lowest[0].Object.GetName() {
		w.groups = []string{"application-" + lowest[0].Object.GetName()}
	}
	if want != passes {
		h.expectNever(w, groupstatus.Ready)
	}
	if want != fails {
		h.expectNever(w, groupstatus.Failed)
	}
}

// argoSeries plays recordings that were made one after the other, so that all that is stored is Rollcall's own.
func argoSeries(t *testing.T, names ...string) scenario {
	_, zero := read(t, "argocd/"+names[0])
	return scenario{name: "argocd/" + names[0], edit: func(whole trace) trace {
		for _, name := range names[1:] {
			next, nextZero := read(t, "argocd/"+name)
			start := max(nextZero.Sub(zero), whole[len(whole)-1].At)
			for _, c := range withMembers(t, next, nextZero) {
				if c.At += start; !c.Initial {
					whole = append(whole, c)
				}
			}
		}
		return whole
	}}
}

func TestArgoCDFailuresAreRememberedUntilAFullSync(t *testing.T) {
	for _, c := range []struct {
		want   exit
		series []string
	}{
		{fails, []string{"restart-postsync-fails", "restart-dry-run"}},
		{fails, []string{"manual-rejected", "manual-dry-run-after-failure"}},
		{fails, []string{"part-fails-on-quota", "part-sync-of-failed-object"}},
		{passes, []string{"part-fails-on-quota", "part-sync-of-failed-object", "part-then-full-kubectl-sync"}},
		{timesOut, []string{"postsync-fails", "postsync-fails-unrelated"}},
		{passes, []string{"postsync-fails", "postsync-fails-unrelated", "postsync-fix", "hook-only-commit"}},
	} {
		s := argoSeries(t, c.series...)
		for _, h := range []*history{play(t, s), play(t, restartingThroughout(t, s))} {
			w := argoWait(h)
			if c.want != passes {
				h.expectNever(w, groupstatus.Ready)
			}
			w.from = h.end - time.Minute
			h.expectExit(w, c.want)
		}
	}
}

func TestArgoCDSyncThatKeepsFailingCountsForFailAfter(t *testing.T) {
	for _, c := range []struct {
		name      string
		failAfter time.Duration
		want      exit
	}{
		{"rejected-default-retry", 2 * time.Minute, fails},
		{"postsync-fails-unrelated", time.Minute, fails},
		// The fix waits some 20 s for the retries of the commit before it.
		{"rejected-default-retry-fix", 10 * time.Second, passes},
		{"rejected-fix-during-retry", 10 * time.Second, passes},
	} {
		s := scenario{name: "argocd/" + c.name}
		for _, h := range []*history{play(t, s), play(t, restartingThroughout(t, s))} {
			w := argoWait(h)
			w.FailAfter = c.failAfter
			if got := h.expectExit(w, c.want); c.want == fails && (got.at < c.failAfter || got.at > c.failAfter+10*time.Second) {
				t.Errorf("%s: --fail-after=%s ends the wait at %s", c.name, c.failAfter, got.at)
			}
		}
	}
}

func TestArgoCDRoutineCausesNoWrite(t *testing.T) {
	// Each is quiet from the given time on.
	for name, from := range map[string]time.Duration{
		"routine-refresh": 0, "short-sha-routine-refresh": 0, "tag-refresh-after-failure": 0, "routine-refresh-while-not-rendering": 0,
		"rejected-default-retry": 10 * time.Second, "prune-false": 7 * time.Second,
	} {
		s := scenario{name: "argocd/" + name}
		for _, h := range []*history{play(t, s), play(t, restartingThroughout(t, s))} {
			if got := h.writesAfter(from); got > 0 {
				t.Errorf("%s has %d writes after %s:\n%s", name, got, from, h)
			}
		}
	}
}

func TestArgoCDFailedSelfHealEndsWithTheDrift(t *testing.T) {
	h := play(t, scenario{name: "argocd/self-heal-fails"})
	w := argoWait(h)
	h.expectExit(w, fails, "exceeded quota")
	w.from = 8 * time.Second
	h.expectExit(w, passes)
}

func TestArgoCDDeletionIsTerminatingUntilTheGroupGoes(t *testing.T) {
	for _, name := range []string{"delete", "tree-delete", "delete-while-not-rendering"} {
		h := play(t, scenario{name: "argocd/" + name})
		top, _ := h.trace.applications()
		deleted := top[slices.IndexFunc(top, func(c change) bool { return c.Object.GetDeletionTimestamp() != nil })]
		var group *groupstatus.Group
		for i, m := range h.moments(deleted.At + step) {
			group = m.index[h.ref("application-"+deleted.Object.GetName())].Group
			if group == nil && i == 0 || group != nil && group.Reading.Source.Status != kpt.Terminating {
				t.Fatalf("%s is not Terminating at %s:\n%s", name, m.at, h)
			}
		}
		if gone := group == nil; gone != top[len(top)-1].Deleted {
			t.Errorf("%s: the group is gone: %t\n%s", name, gone, h)
		}
	}
}

func TestArgoCDParentIsUndecidedWhileItsChildIs(t *testing.T) {
	for _, name := range []string{"tree-child-spec-bad-path", "tree-child-spec-bad-path-again"} {
		h := play(t, scenario{name: "argocd/" + name})
		for _, m := range h.moments(0) {
			if m.index[h.ref(argoWait(h).groups[0])].Group.Reading.State == groupstatus.Failed {
				t.Fatalf("%s: the parent's own status is Failed at %s:\n%s", name, m.at, h)
			}
		}
	}
}

// following makes the Applications of a tree follow other branches.
func following(parent, child string) func(trace) trace {
	return func(recorded trace) trace {
		top, _ := recorded.applications()
		for _, c := range recorded {
			if c.Object.GetKind() == "Application" && c.Object.GetName() == top[0].Object.GetName() {
				setTargetRevision(c.Object.Object, parent)
			} else {
				setTargetRevision(c.Object.Object, child)
			}
		}
		return recorded
	}
}

func setTargetRevision(object map[string]any, branch string) {
	for key, value := range object {
		if inner, ok := value.(map[string]any); ok {
			setTargetRevision(inner, branch)
		} else if key == "targetRevision" {
			object[key] = branch
		}
	}
}

func TestArgoCDParentCoversAChildThatSpellsItsBranchAsHEAD(t *testing.T) {
	for _, c := range []struct {
		name, parent, child string
		want                exit
		restarts            bool
	}{
		{"named-child-rejected", "main", "HEAD", fails, true},
		{"named-child-rejected", "", "master", fails, false},
		{"named-child-fix", "main", "", passes, false},
		// These are at one commit too, as after a promotion.
		{"named-child-rejected", "staging", "HEAD", passes, false},
		{"named-child-rejected", "main", "master", passes, false},
	} {
		s := scenario{name: "argocd/" + c.name, edit: following(c.parent, c.child)}
		if c.restarts {
			s = restartingThroughout(t, s)
		}
		h := play(t, s)
		w := argoWait(h)
		// By then the parent has the commit, and the child has not.
		for _, w.from = range []time.Duration{0, 2 * time.Second} {
			h.expectExit(w, c.want)
		}
	}
}

func TestArgoCDParentDoesNotAwaitAHEADThatWasNeverAtItsCommit(t *testing.T) {
	h := play(t, scenario{name: "argocd/named-child-rejected", edit: func(recorded trace) trace {
		_, child := following("main", "HEAD")(recorded).applications()
		field.Map(child[0].Object.Object).Map("status", "sync")["revision"] = strings.Repeat("e", 40)
		return slices.DeleteFunc(recorded, func(c change) bool { return !c.Initial && idOf(c.Object) == idOf(child[0].Object) })
	}})
	h.expectExit(argoWait(h), passes)
}
