package replay

import (
	"cmp"
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"rollcall.dev/rollcall/internal/cli/gate"
	"rollcall.dev/rollcall/internal/groupstatus"
)

// fluxOutcomes gives, for each recording, the exit code of a wait for each commit, and what its report says.
var fluxOutcomes = map[string]struct{ top, exits, says string }{
	"artifact-lost":            {exits: "A0 B0"},
	"build-fails-then-fix":     {exits: "A0 B1 C0", says: "kustomize build failed"},
	"cancel-health-check":      {exits: "A0 B3 C0"},
	"deletion":                 {exits: "A0"},
	"depends-on":               {exits: "A0 B0 C2 D0"},
	"depends-on-overlap":       {exits: "A0"},
	"depends-on-routine":       {exits: "A0"},
	"dryrun-fails-then-fix":    {exits: "A0 B1 C0", says: "dry-run failed"},
	"first-apply":              {exits: "A0"},
	"good-commit":              {exits: "A0 B0"},
	"hr-bad-chart":             {exits: "A0 B1 C1 D0", says: "chart"},
	"hr-chartref-bump":         {exits: "A0 B1"},
	"hr-chartref-bump-wait":    {exits: "A0 B1"},
	"hr-depends-on":            {exits: "A0"},
	"hr-drift-warn":            {exits: "A0"},
	"hr-fails-then-fix":        {exits: "A0 B1 C0"},
	"hr-install-upgrade":       {exits: "A0 B0 C0 D0"},
	"hr-rollback":              {exits: "A0 B1 C0"},
	"hr-routine":               {exits: "A0"},
	"hr-suspend":               {exits: "A0 B0 C2"},
	"hr-target-namespace":      {exits: "A0"},
	"hr-template-error":        {exits: "A1", says: "execution error at"},
	"hr-test-ignored":          {exits: "A0"},
	"hr-values-from":           {exits: "A0 B1 C0"},
	"hr-values-missing":        {exits: "A0 B1", says: "could not resolve Secret"},
	"nested":                   {top: "flux-system", exits: "A0 B0 C1 D0"},
	"nested-busy-child":        {top: "flux-system", exits: "A0 B1 C0"},
	"nested-new-source":        {top: "flux-system", exits: "A0 B0"},
	"nested-pin-bump":          {exits: "A0 B1", says: "kustomize build failed"},
	"nested-queue":             {top: "flux-system", exits: "A0 B1 C0 D1 E0 F1 G0"},
	"nested-suspended-child":   {top: "flux-system", exits: "A0 B0"},
	"never-ready-healthchecks": {exits: "A0 B1 C0"},
	"never-ready-nowait":       {exits: "A0 B1 C0"},
	"never-ready-wait":         {exits: "A0 B1 C0"},
	"noop-commit":              {exits: "A0 B0"},
	"oci":                      {exits: "A0 B0 D1 E0 F0"},
	"path-missing":             {exits: "A0 B1 C0", says: "path not found"},
	"prune":                    {exits: "A0 B0 C0"},
	"quick-commits":            {exits: "A0 B3 C0 D3 E0"},
	"quick-commits-wait":       {exits: "A0 B0 C2 D0"},
	"rbac-colons":              {exits: "A0 B0 C0"},
	"revert":                   {exits: "B1"},
	"routine":                  {top: "flux-system", exits: "A0"},
	"skipped-objects":          {exits: "A0 B0"},
	"source-fetch-fails":       {exits: "A0 B2"},
	"source-missing":           {exits: "A0"},
	"spec-edit":                {exits: "A0"},
	"spec-edit-fails":          {exits: "A0"},
	"suspend":                  {exits: "A0 B0 C1"},
	"suspend-with-edit":        {exits: "A0"},
	"target-namespace":         {exits: "A0 B0"},
}

// fluxNeverFails are the recordings in which an artifact or a dependency is missing for a while.
var fluxNeverFails = []string{"first-apply", "source-missing", "artifact-lost", "nested-new-source", "hr-depends-on", "depends-on"}

// fluxWait awaits a commit by its letter. That of A starts with 41.
func fluxWait(name string, commit byte) wait {
	// The next commit often came before new containers had proved themselves.
	options := gate.Options{Revision: fmt.Sprintf("%x000000", commit), StableFor: new(time.Duration(0))}
	return wait{groups: []string{"kustomization-" + cmp.Or(fluxOutcomes[name].top, "app")}, Options: options}
}

func playFlux(t *testing.T, name string, edits ...func(*testing.T, trace) trace) *history {
	t.Helper()
	return play(t, fluxScenario(t, name, edits...))
}

func fluxScenario(t *testing.T, name string, edits ...func(*testing.T, trace) trace) scenario {
	return scenario{name: "flux/" + name, edit: func(recorded trace) trace {
		for _, edit := range slices.Insert(edits, 0, withFluxValues, withLastPodReady) {
			recorded = edit(t, recorded)
		}
		return recorded
	}}
}

func expectFluxOutcomes(t *testing.T, name string, h *history) {
	t.Helper()
	for outcome := range strings.FieldsSeq(fluxOutcomes[name].exits) {
		w, want := fluxWait(name, outcome[0]), exit(outcome[1]-'0')
		if want != fails {
			w.until = h.expectExit(w, want).at
			h.expectNeverAfter(w, groupstatus.Failed)
		} else {
			h.expectExit(w, want, fluxOutcomes[name].says)
		}
		if want != passes {
			h.expectNeverAfter(w, groupstatus.Ready)
		}
	}
}

// expectNeverAfter is expectNever, but for the failures that the gate knows to be of the revision before.
func (h *history) expectNeverAfter(w wait, forbidden groupstatus.State) {
	h.t.Helper()
	for _, m := range h.moments(w.from) {
		decision := gate.New(w.Options).Judge(h.view(w, m))
		if m.at <= cmp.Or(w.until, h.end) && decision.Nodes[0].State == forbidden {
			h.t.Errorf("%s at %s is %s at %s:\n%s", w.groups, w.Revision, forbidden, m.at, h)
			return
		}
	}
}

func TestFluxRecordings(t *testing.T) {
	t.Parallel()
	paths, _ := filepath.Glob("testdata/flux/*.jsonl.gz")
	if len(paths) != len(fluxOutcomes) {
		t.Errorf("%d recordings have %d outcomes", len(paths), len(fluxOutcomes))
	}
	for name := range fluxOutcomes {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			h := playFlux(t, name)
			expectFluxOutcomes(t, name, h)
			if slices.Contains(fluxNeverFails, name) {
				h.expectNever(wait{groups: fluxWait(name, 'A').groups}, groupstatus.Failed)
			}
		})
	}
}

// In these recordings a consumer is behind its source in different ways.
func TestFluxRecordingsWithTheirRepository(t *testing.T) {
	t.Parallel()
	for _, name := range []string{
		"artifact-lost", "cancel-health-check", "depends-on", "nested", "nested-busy-child", "nested-suspended-child",
		"never-ready-healthchecks", "path-missing", "quick-commits", "quick-commits-wait", "skipped-objects", "suspend",
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			expectFluxOutcomes(t, name, playFlux(t, name, withFluxRepository))
		})
	}
}

func TestFluxConsumerThatIsSlowToLook(t *testing.T) {
	t.Parallel()
	for _, name := range []string{"nested-pin-bump", "hr-chartref-bump", "hr-values-from", "hr-fails-then-fix", "hr-rollback", "nested"} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			expectFluxOutcomes(t, name, playFlux(t, name, withSlowConsumers))
		})
	}
}

func TestFluxRoutineCausesNoWrite(t *testing.T) {
	t.Parallel()
	for _, name := range []string{"routine", "depends-on-routine", "depends-on-overlap", "hr-routine", "source-fetch-fails"} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			s := fluxScenario(t, name, withoutTeardown, withFluxRepository)
			s.prepare = withPlainGroup(t, name)
			h := play(t, s)
			ready := h.expectExit(wait{groups: append(fluxWait(name, 'A').groups, "plain")}, passes).at
			s.restarts = []time.Duration{(ready + h.end - aftermath) / 2}
			for _, h := range []*history{h, play(t, s)} {
				if writes := h.writesAfter(ready + time.Second); writes > 0 {
					t.Errorf("%d writes after %s:\n%s", writes, ready, h)
				}
			}
		})
	}
}

func TestFluxRetriesCauseNoWrite(t *testing.T) {
	t.Parallel()
	s := fluxScenario(t, "hr-template-error", withoutTeardown)
	s.prepare = withPlainGroup(t, "hr-template-error")
	h := play(t, s)
	if failed := h.expectExit(wait{groups: []string{"plain"}}, fails, "execution error at").at; h.writesAfter(failed+time.Second) > 0 {
		t.Errorf("writes after %s:\n%s", failed, h)
	}
}

func TestFluxEditsAtOneRevision(t *testing.T) {
	t.Parallel()
	for name, want := range map[string]exit{"suspend-with-edit": timesOut, "spec-edit-fails": fails} {
		s := fluxScenario(t, name)
		s.prepare = withPlainGroup(t, name)
		h := play(t, s)
		edited, undone := h.timeOfGeneration(2), h.timeOfGeneration(3)
		s.restarts = []time.Duration{edited + 5*step}
		for _, h := range []*history{h, play(t, s)} {
			for _, group := range []string{"kustomization-app", "plain"} {
				h.expectExit(wait{groups: []string{group}, from: edited + step, until: undone - step}, want)
				h.expectExit(wait{groups: []string{group}, from: undone + step}, passes)
			}
		}
	}
}

func TestFluxArtifactThatDoesNotBuildIsKnownByItsCommit(t *testing.T) {
	t.Parallel()
	h := playFlux(t, "oci", withFluxRepository)
	expectFluxOutcomes(t, "oci", h)
	h.expectExit(fluxWait("oci", 'C'), fails, "kustomize build failed")
}

func TestFluxRevertIsJudgedAsFluxJudgesIt(t *testing.T) {
	t.Parallel()
	h, back := playFlux(t, "revert"), fluxWait("revert", 'A')
	back.from = h.expectExit(fluxWait("revert", 'B'), fails).at
	h.expectExit(back, fails, "HealthCheckFailed")
	h.expectNever(back, groupstatus.Ready)
}

func TestFluxDeletionEndsTheGroup(t *testing.T) {
	t.Parallel()
	h := playFlux(t, "deletion")
	if !strings.Contains(h.String(), "Deleting") || !h.writes[len(h.writes)-1].Deleted {
		t.Errorf("want the reason Deleting, and then no group:\n%s", h)
	}
}
