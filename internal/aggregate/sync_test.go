package aggregate

import (
	"strings"
	"testing"
	"time"

	"rollcall.dev/rollcall/internal/groupstatus"
	"rollcall.dev/rollcall/internal/related"
	kpt "rollcall.dev/rollcall/pkg/apis/kpt/v1alpha1"
)

const (
	commitA = "aaaaaaa0123456789abcdef0123456789abcdef0"
	commitB = "bbbbbbb0123456789abcdef0123456789abcdef0"
	commitC = "ccccccc0123456789abcdef0123456789abcdef0"
)

// syncedInput has one member, which carries a token, and whose entry is as Config Sync writes it.
func syncedInput(sync *related.Sync, actuation kpt.Actuation, status kpt.Status, token string) Input {
	in := inputOf(status)
	in.Sync, in.Members[0].Marks = sync, MarksOf(map[string]string{kpt.AnnotationSyncToken: token})
	in.Group.Labels = map[string]string{
		kpt.LabelManagedBy: kpt.ManagedByConfigSync, groupstatus.LabelSyncKind: groupstatus.KindRepoSync, groupstatus.LabelSyncName: "shop",
	}
	in.Group.Status = kpt.ResourceGroupStatus{ObservedGeneration: 1, ResourceStatuses: []kpt.ResourceStatus{
		{ObjectRef: deployment("m0"), Status: kpt.Unknown, Strategy: kpt.StrategyApply, Actuation: actuation},
	}}
	return in
}

func syncAt(revision string, status kpt.Status, reason string) *related.Sync {
	return &related.Sync{Revision: revision, Status: status, Reason: reason}
}

func TestASyncAndItsMembers(t *testing.T) {
	const done, pending = kpt.ActuationSucceeded, kpt.ActuationPending
	synced, syncing := syncAt(commitB, kpt.Current, "Synced"), syncAt(commitB, kpt.InProgress, "Syncing")
	waiting, failed := syncAt(commitB, kpt.InProgress, groupstatus.ReasonDependencyNotReady), syncAt(commitB, kpt.Failed, "KNV2001")
	for name, c := range map[string]struct {
		in    Input
		state groupstatus.State
		says  string
	}{
		"synced":                         {syncedInput(synced, done, kpt.Current, commitB), groupstatus.Ready, "1/1 current"},
		"the sync's watch is behind":     {syncedInput(synced, done, kpt.Current, commitC), groupstatus.NotReady, "OtherSourceHash"},
		"the member's watch is behind":   {syncedInput(synced, done, kpt.Failed, commitA), groupstatus.NotReady, ""},
		"healthy at the commit before":   {syncedInput(syncing, done, kpt.Current, commitA), groupstatus.NotReady, "RepoSync shop/shop: Syncing"},
		"failed at the commit before":    {syncedInput(syncing, done, kpt.Failed, commitA), groupstatus.NotReady, ""},
		"rejected at the commit before":  {syncedInput(syncing, kpt.ActuationFailed, kpt.Current, commitA), groupstatus.NotReady, ""},
		"a dependency has failed":        {syncedInput(waiting, done, kpt.Failed, commitB), groupstatus.Failed, "WhyFailed"},
		"a dependency has recovered":     {syncedInput(waiting, done, kpt.Current, commitB), groupstatus.NotReady, "DependencyNotReady"},
		"the commit does not parse":      {syncedInput(failed, done, kpt.Current, commitA), groupstatus.Failed, "KNV2001"},
		"a cause at this commit":         {syncedInput(syncing, pending, kpt.InProgress, commitB), groupstatus.NotReady, "m0: WhyInProgress"},
		"a cause at the commit before":   {syncedInput(syncing, pending, kpt.Failed, commitA), groupstatus.NotReady, "shop: Syncing"},
		"a cause at the version before":  {syncedInput(syncAt("1.4.0-rc.2", kpt.InProgress, "Syncing"), pending, kpt.Failed, "1.4.0-rc.1"), groupstatus.NotReady, "shop: Syncing"},
		"a cause, and no sync to go by":  {syncedInput(nil, pending, kpt.Failed, commitA), groupstatus.NotReady, "m0: WhyFailed"},
		"the sync cannot be watched now": {syncedInput(syncAt(commitB, kpt.Unknown, groupstatus.ReasonSourceUnreadable), done, kpt.Current, commitB), groupstatus.NotReady, "SourceUnreadable"},
	} {
		in := c.in
		status := Compute(in).Status
		in.Group = stored(t, in.Group, status)
		group := groupstatus.NewGroup(in.Group)
		if got := group.Reading; got.State != c.state || !strings.Contains(got.Message, c.says) || in.Sync != nil && group.Revision() != in.Sync.Revision {
			t.Errorf("%s: reads as %s at %q: %s", name, got.State, group.Revision(), got.Message)
		}
		if !Equal(Compute(in).Status, status) {
			t.Errorf("%s: computing again gives another status", name)
		}
		if in.Sync = nil; len(Compute(in).Status.Conditions) != 3 {
			t.Errorf("%s: the sync's conditions outlast it", name)
		}
	}
}

func TestARejectedMemberHasItsOwnError(t *testing.T) {
	sync := syncAt(commitB, kpt.Failed, "KNV2009")
	sync.Errors = map[kpt.ObjectRef]string{deployment("m0"): "field is immutable"}
	entry := Compute(syncedInput(sync, kpt.ActuationFailed, kpt.Current, commitA)).Status.ResourceStatuses[0]
	if got := describe(groupstatus.Explain(entry)); got != "Healthy=Unknown ApplyFailed: field is immutable" {
		t.Errorf("got %q", got)
	}
}

func TestAWholeApplyIsDoneWithoutConfigSyncsLastWord(t *testing.T) {
	for token, want := range map[string]groupstatus.State{"1.4.0-rc.2": groupstatus.Ready, "1.4.0-rc.1": groupstatus.NotReady} {
		in := syncedInput(&related.Sync{Revision: "1.4.0-rc.2", Status: kpt.InProgress, Reason: "Syncing", Applying: true}, kpt.ActuationSucceeded, kpt.Current, token)
		stateAfter := func(wait time.Duration) groupstatus.State {
			in.Now = noon.Add(wait)
			in.Group = stored(t, in.Group, Compute(in).Status)
			return groupstatus.Read(in.Group).State
		}
		first, early, late := stateAfter(0), stateAfter(resultGrace-time.Second), stateAfter(resultGrace)
		if first != groupstatus.NotReady || early != groupstatus.NotReady || late != want {
			t.Errorf("with the token %s, the group is %s, %s and then %s", token, first, early, late)
		}
	}
}

func TestReadersIgnoreConditionsThatWereLeftBehind(t *testing.T) {
	synced, failed := syncAt(commitA, kpt.Current, "Synced"), syncAt(commitB, kpt.Failed, "KNV2001")
	for name, c := range map[string]struct {
		ours Input
		// status and commit are what the other controller then finds.
		status kpt.Status
		commit string
		want   groupstatus.State
	}{
		"not Ready, and then healthy":   {syncedInput(nil, kpt.ActuationSucceeded, kpt.InProgress, commitA), kpt.Current, commitA, groupstatus.Ready},
		"Ready, and then failed":        {syncedInput(nil, kpt.ActuationSucceeded, kpt.Current, commitA), kpt.Failed, commitA, groupstatus.Failed},
		"synced, and then a new commit": {syncedInput(synced, kpt.ActuationSucceeded, kpt.Current, commitA), kpt.Current, commitC, groupstatus.Ready},
		"an error, and then its fix":    {syncedInput(failed, kpt.ActuationSucceeded, kpt.Current, commitA), kpt.Current, commitC, groupstatus.Ready},
		"in the middle of an apply":     {syncedInput(syncAt(commitB, kpt.InProgress, "Syncing"), kpt.ActuationPending, kpt.Current, commitB), kpt.Current, commitB, groupstatus.Ready},
		"one cause, and then another":   {syncedInput(nil, kpt.ActuationSucceeded, kpt.InProgress, commitA), kpt.InProgress, commitA, groupstatus.NotReady},
	} {
		object := stored(t, c.ours.Group, Compute(c.ours).Status)
		object.Status.ResourceStatuses[0] = kpt.ResourceStatus{
			ObjectRef: deployment("m0"), Status: c.status, SourceHash: groupstatus.SourceHash(c.commit), Strategy: kpt.StrategyApply, Actuation: kpt.ActuationSucceeded,
		}
		group := groupstatus.NewGroup(object)
		if got := group.Reading; got.State != c.want || !group.IsAt(c.commit) || got.Source != nil || strings.Contains(got.Message, "Why") {
			t.Errorf("%s: reads as %s at %q: %s", name, got.State, group.Revision(), got.Message)
		}
	}
}

func TestASkippedDeleteIsDoneOnlyIfTheObjectWasGivenUp(t *testing.T) {
	for owner, want := range map[string]groupstatus.State{"shop": groupstatus.NotReady, "": groupstatus.Ready, "billing": groupstatus.Ready} {
		in := syncedInput(nil, kpt.ActuationSkipped, kpt.Current, commitA)
		in.Group.Labels[kpt.LabelInventoryID], in.Members[0].Marks.OwningInventory = "shop", owner
		in.Group.Status.ResourceStatuses[0].Strategy = kpt.StrategyDelete
		status := Compute(in).Status
		for _, status := range []kpt.ResourceGroupStatus{status, Smallest(in.Group, status)} {
			if got := groupstatus.Read(stored(t, in.Group, status)); got.State != want {
				t.Errorf("owned by %q: reads as %s: %s", owner, got.State, got.Message)
			}
		}
	}
}

func TestAMemberThatTurnsHealthyWhileKptAppliesCostsNoWrite(t *testing.T) {
	in := syncedInput(nil, kpt.ActuationPending, kpt.InProgress, "")
	in.Group.Labels = map[string]string{kpt.LabelInventoryID: "shop"}
	before := Compute(in).Status
	in.Group, in.Members[0].Status, in.Members[0].Reason, in.Members[0].Message = stored(t, in.Group, before), kpt.Current, "", ""
	if after := Compute(in).Status; !Equal(before, after) {
		t.Errorf("the status changes from %+v to %+v", before, after)
	}
}
