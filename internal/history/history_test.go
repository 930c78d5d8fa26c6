package history_test

import (
	"fmt"
	"slices"
	"testing"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"rollcall.dev/rollcall/internal/groupstatus"
	"rollcall.dev/rollcall/internal/history"
	kpt "rollcall.dev/rollcall/pkg/apis/kpt/v1alpha1"
	rollcall "rollcall.dev/rollcall/pkg/apis/rollcall/v1alpha1"
)

var noon = time.Date(2030, 1, 1, 12, 0, 0, 0, time.UTC)

func release(revision string, failed ...string) history.Version {
	source := groupstatus.Source{Status: kpt.Current, Release: &groupstatus.Release{}}
	for _, number := range failed {
		source.Release.Failed = append(source.Release.Failed, groupstatus.FailedRevision{Revision: number, Message: "hook " + number + " failed"})
	}
	return history.VersionOf(&kpt.ResourceGroup{
		ObjectMeta: metav1.ObjectMeta{Annotations: map[string]string{kpt.AnnotationSourceStatus: source.Annotation()}},
		Spec:       kpt.ResourceGroupSpec{Descriptor: &kpt.Descriptor{Revision: revision}},
	})
}

func TestHelmsFailuresAreRecordedOnceThoughNeverSeen(t *testing.T) {
	t.Parallel()
	tracker := history.Found(0, release("3", "2"))
	for _, version := range []history.Version{release("4", "2"), release("7", "6", "4", "2"), release("8", "6", "4", "2")} {
		tracker.Announce(version, groupstatus.Unknown, "", noon)
	}
	record, _ := tracker.Record()
	var got []string
	for _, entry := range slices.Backward(record.Entries) {
		got = append(got, fmt.Sprint(entry.Revision, " ", entry.Outcome, " ", entry.Message))
	}
	if want := []string{"4 Failed hook 4 failed", "6 Failed hook 6 failed", "7 Superseded ", "8 InProgress "}; !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestThePastCountsEachEarlierFailureOnce(t *testing.T) {
	t.Parallel()
	entry := func(entryType rollcall.EntryType, outcome rollcall.Outcome, reason string) rollcall.HistoryEntry {
		return rollcall.HistoryEntry{Type: entryType, Outcome: outcome, Cause: rollcall.Cause{Reason: reason}, EndedAt: &metav1.Time{Time: noon}}
	}
	entries := []rollcall.HistoryEntry{
		entry(rollcall.Rollout, rollcall.OutcomeFailed, "CrashLoopBackOff"),
		entry(rollcall.Outage, rollcall.OutcomeRecovered, "CrashLoopBackOff"),
		entry(rollcall.Rollout, rollcall.OutcomeFailed, "CrashLoopBackOff"),
		entry(rollcall.Outage, rollcall.OutcomeRecovered, "NotFound"),
		entry(rollcall.Rollout, rollcall.OutcomeSucceeded, ""),
	}
	if past := history.PastOf(entries, groupstatus.Failed); past.Failures != 2 || past.SameCause != 1 || past.LastChange.Outcome != rollcall.OutcomeFailed {
		t.Errorf("got %+v", past)
	}
}
