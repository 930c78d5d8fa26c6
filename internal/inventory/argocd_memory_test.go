package inventory

import (
	"cmp"
	"strings"
	"testing"
)

// stored is what a group keeps of a record.
func stored(record, before Inventory) Inventory {
	return Inventory{
		Listed: true, Revision: cmp.Or(record.Revision, before.Revision), SourceStatus: record.SourceStatus, Heads: record.Heads, Syncs: record.Syncs,
	}
}

type step struct {
	app  app
	want string
}

// play merges versions as the mirror does, and returns what is stored after each.
func play(t *testing.T, steps []step, restarts, passes bool) (groups []Inventory) {
	t.Helper()
	var record, group Inventory
	for n, step := range steps {
		next := readApp(t, step.app)
		if n > 0 && !restarts {
			next = next.After(record)
		}
		if record = next; passes || n == 0 || n == len(steps)-1 {
			group = stored(record.After(group), group)
			if groups = append(groups, group); verdictOf(group) != step.want {
				t.Errorf("step %d, restarts %t, passes %t: want %s, got %+v", n, restarts, passes, step.want, group.SourceStatus)
			}
			if again := stored(record.After(group), group); !again.Equal(group) {
				t.Errorf("step %d: a second pass changes %+v to %+v", n, group, again)
			}
		}
	}
	return groups
}

// expectSteps plays with a restart before each version, with none, and with no pass between the first and the last.
func expectSteps(t *testing.T, steps ...step) (groups []Inventory) {
	t.Helper()
	play(t, steps, true, true)
	play(t, steps, false, false)
	return play(t, steps, false, true)
}

var smokeTestFailed = step{app{status: synced("Failed", commitA, "", configured, postSyncFail)}, "Failed SyncFailed"}

func TestOnlyAFullSyncClearsAFailedHook(t *testing.T) {
	const owed = "InProgress EarlierSyncFailed failing"
	steps := []step{
		smokeTestFailed,
		{app{top: dry}, "Failed SyncFailed"},
		{app{status: synced("Succeeded", commitA, dry)}, "Failed SyncFailed"},
		{app{status: synced("Running", commitA, partial), top: partial}, "Failed SyncFailed"},
		{app{sync: "Unknown", revision: "main", status: synced("Succeeded", commitA, partial)}, "Unknown ComparisonError"},
		{app{status: `resources: 3`}, "Unknown Malformed"},
		{app{revision: commitB, status: synced("Succeeded", commitA, partial)}, owed},
		{app{revision: commitC, sync: "OutOfSync", top: `operation: {sync: {}}`}, "InProgress Syncing"},
		{app{revision: commitC, sync: "OutOfSync", status: synced("Failed", commitC, "", preSyncFails)}, "Failed SyncFailed"},
		{app{revision: commitB, status: synced("Failed", commitC, "", preSyncFails)}, owed},
	}
	expectSteps(t, steps...)
	expectSteps(t, append(steps,
		step{app{revision: commitB, status: synced("Succeeded", commitB, "")}, "Current"},
		step{app{revision: commitB, status: synced("Succeeded", commitB, partial)}, "Current"})...)
}

func TestHistoryShowsAFullSyncThatWasMissed(t *testing.T) {
	expectSteps(t, smokeTestFailed, step{app{status: `history: [{id: 0}], ` + synced("Succeeded", commitA, partial)}, "Current"})
}

func TestRequestOutranksKeysThatAreLeftOver(t *testing.T) {
	const started, requested = `startedAt: "2026-01-01T00:00:00Z", `, `operation: {sync: {}}`
	expectSteps(t,
		step{app{sync: "OutOfSync", status: synced("Running", commitA, started+dry), top: requested}, "InProgress Syncing"},
		step{app{sync: "OutOfSync", status: synced("Failed", commitA, started+dry, rejected)}, "Failed SyncFailed"})
	expectSteps(t, smokeTestFailed,
		step{app{status: synced("Running", commitA, started+partial), top: requested}, "InProgress Syncing"},
		step{app{status: synced("Succeeded", commitA, started+partial)}, "Current"})
}

func TestRemovingAKeyIsAFixOnceTheFailureIsKnown(t *testing.T) {
	failed := `operationState: {phase: Failed, syncResult: {revision: ` + commitA + `, ` + values(`{a: 1, b: 2}`) + `}}`
	expectSteps(t,
		step{app{spec: values(`{a: 1, b: 2}`), sync: "OutOfSync", status: failed}, "Failed SyncFailed"},
		step{app{spec: values(`{a: 1}`), sync: "OutOfSync", status: failed}, "InProgress OutOfSync"})
}

func TestSyncIsFailingUntilARetryGetsPastTheFailure(t *testing.T) {
	attempt := func(fields string, results ...string) app {
		return app{sync: "OutOfSync", status: synced("Running", commitA, fields, results...), top: `operation: {sync: {}, retry: {limit: 5}}`}
	}
	const retrying = "InProgress SyncRetrying failing"
	inFile := func(name string) string { return strings.Replace(rejected, "port is", "/tmp/"+name+" is", 1) }
	groups := expectSteps(t,
		step{attempt(`retryCount: 1, finishedAt: "2026-01-01T00:00:00Z"`, inFile("123456")), retrying},
		step{attempt(`retryCount: 1`, preSyncOK), retrying},
		step{attempt(`retryCount: 2, finishedAt: "2026-01-01T00:00:10Z"`, inFile("654321")), retrying},
		step{attempt(`retryCount: 2`, `{kind: Service, name: web, status: Synced, hookPhase: Running}`), "InProgress Syncing"})
	if !groups[0].Equal(groups[1]) || !groups[0].Equal(groups[2]) {
		t.Errorf("retries change the group: %+v", groups)
	}
}

func TestComparisonInTheLastSecondOfAnotherSyncIsNotTrusted(t *testing.T) {
	const second, next = `"2026-01-01T00:00:01Z"`, `"2026-01-01T00:00:02Z"`
	ended := synced("Succeeded", commitB, `finishedAt: `+second)
	play(t, []step{
		{app{status: synced("Running", commitB, "") + `reconciledAt: ` + second}, "InProgress Syncing"},
		{app{status: ended + `reconciledAt: ` + second}, "InProgress Syncing"},
		{app{status: ended + `reconciledAt: ` + second}, "InProgress Syncing"},
		{app{status: ended + `reconciledAt: ` + next}, "Current"},
	}, false, true)
}

func TestPinThatHasRenderedIsUnknownInAnOutage(t *testing.T) {
	const unrendered = `conditions: [{type: ComparisonError, message: repository not found}]`
	chart := func(version string) string { return `source: {chart: c, targetRevision: ` + version + `}` }
	groups := expectSteps(t,
		step{app{spec: chart("1.0.0"), revision: "1.0.0"}, "Current"},
		step{app{spec: chart("1.0.0"), revision: "1.0.0", sync: "Unknown", status: unrendered}, "Unknown ComparisonError"},
		step{app{spec: chart("2.0.0"), revision: "2.0.0", sync: "Unknown", status: unrendered}, "Failed ComparisonError"})
	if got := groups[2].Revision; got != "2.0.0" {
		t.Errorf("it has failed at %q", got)
	}
}

func TestRevisionStaysWhole(t *testing.T) {
	if groups := expectSteps(t, step{app{}, "Current"}, step{app{revision: commitA[:7]}, "Current"}); groups[1].Revision != commitA {
		t.Errorf("got %q", groups[1].Revision)
	}
}

func TestFailureStoredByAnEarlierReleaseStands(t *testing.T) {
	group := Inventory{Revision: commitA, SourceStatus: SourceStatus{Status: "Failed", Reason: "SyncFailed", Message: "a hook failed"}}
	if got := readApp(t, app{status: `history: [{id: 3}], ` + synced("Succeeded", commitA, dry)}).After(group); got.SourceStatus != group.SourceStatus {
		t.Errorf("after a dry run, got %+v", got.SourceStatus)
	}
	if got := outcome(readApp(t, app{status: synced("Succeeded", commitA, "")}).After(group)); got != "Current" {
		t.Errorf("after a sync, got %s", got)
	}
}

func TestComparisonIsOutdatedByChangesThatItDoesNotRecord(t *testing.T) {
	const first, second, waits = `reconciledAt: "2026-01-01T00:00:01Z", `, `reconciledAt: "2026-01-01T00:03:01Z", `, "InProgress NotApplied"
	without, with := values(`{a: {b: 1}}`), values(`{a: {b: 1, c: null}}`)
	for _, change := range [][2]string{{without, with}, {with, without}} {
		changed := app{spec: change[1], comparedTo: without, status: first}
		play(t, []step{
			{app{spec: change[0], comparedTo: without, status: first}, "Current"},
			{changed, waits},
			{changed, waits},
			{app{spec: change[1], comparedTo: without, status: second}, "Current"},
		}, false, true)
	}
	play(t, []step{
		{app{status: first + synced("Succeeded", `""`, `operation: {sync: {manifests: [a]}}`)}, "InProgress LocalManifests"},
		{app{status: first, top: dry}, waits},
		{app{status: first + synced("Succeeded", commitA, dry)}, waits},
		{app{status: second + synced("Succeeded", commitA, dry), sync: "OutOfSync"}, "InProgress OutOfSync"},
	}, false, true)
}

func TestRefreshLeavesTheRecordEqual(t *testing.T) {
	at := func(time string) Inventory {
		return readApp(t, app{spec: values(`{a: null}`), status: `reconciledAt: "2026-01-01T` + time + `Z"`})
	}
	if before := at("00:00:00"); !at("00:03:00").After(before).Equal(before) {
		t.Error("a refresh would start a pass over all sources")
	}
}
