package notifier

import (
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	rollcall "rollcall.dev/rollcall/pkg/apis/rollcall/v1alpha1"
)

// epoch is past any real rate limit, so that only the fake clock counts.
var epoch = time.Date(2200, 1, 1, 0, 0, 0, 0, time.UTC)

// story writes a history as the recorder does.
type story struct{ rollcall.ResourceGroupHistory }

func (s *story) begin(kind rollcall.EntryType, revision string) int64 {
	s.Sequence++
	entry := rollcall.HistoryEntry{ID: s.Sequence, Sequence: s.Sequence, Type: kind, Revision: revision, StartedAt: metav1.NewTime(epoch)}
	s.Entries = append([]rollcall.HistoryEntry{entry}, s.Entries[:min(len(s.Entries), 49)]...)
	return entry.ID
}

func (s *story) raise(id int64) *rollcall.HistoryEntry {
	entry := &s.Entries[slices.IndexFunc(s.Entries, func(e rollcall.HistoryEntry) bool { return e.ID == id })]
	s.Sequence++
	entry.Sequence = s.Sequence
	return entry
}

func (s *story) blame(id int64, reason string) {
	s.raise(id).Cause = rollcall.Cause{Reason: reason, TroubleSince: new(metav1.NewTime(epoch))}
}

func (s *story) end(id int64, outcome rollcall.Outcome) {
	entry := s.raise(id)
	entry.Outcome, entry.EndedAt = outcome, new(metav1.NewTime(epoch))
}

func (s *story) rollOut(revision string, outcome rollcall.Outcome) {
	s.end(s.begin(rollcall.Rollout, revision), outcome)
}

func TestARolloutIsToldAgainOnceItsRevisionIsNamed(t *testing.T) {
	s := &story{}
	id := s.begin(rollcall.Rollout, "")
	told := eventsAfter(&s.ResourceGroupHistory, 0)[0].at
	s.raise(id).Revision = "a"
	for _, after := range []position{0, told} {
		if got := eventsAfter(&s.ResourceGroupHistory, after); len(got) != 1 || got[0].Revision != "a" || got[0].Outcome != rollcall.NotifyInProgress {
			t.Errorf("after %d: got %+v", after, got)
		}
	}
}

func TestEventsOfAHistory(t *testing.T) {
	for name, c := range map[string]struct {
		tell func(*story)
		want []string
	}{
		"good, bad and replaced": {func(s *story) {
			s.rollOut("a", rollcall.OutcomeSucceeded)
			bad := s.begin(rollcall.Rollout, "b")
			s.blame(bad, "Crash")
			s.end(bad, rollcall.OutcomeFailed)
			s.rollOut("c", rollcall.OutcomeSuperseded)
			s.blame(s.begin(rollcall.Rollout, "d"), "Pull")
		}, []string{"a InProgress", "a Succeeded", "b InProgress", "b Failed Crash", "c InProgress", "c Superseded", "d InProgress", "d InProgress Pull"}},
		"begun and ended at one sequence": {func(s *story) {
			id := s.begin(rollcall.Rollout, "a")
			s.Sequence--
			s.end(id, rollcall.OutcomeSucceeded)
		}, []string{"a InProgress", "a Succeeded"}},
		"a long wait is no cause": {func(s *story) {
			s.begin(rollcall.Rollout, "a")
			s.Entries[0].Reason = "Waiting"
		}, []string{"a InProgress"}},
		"an outage that a rollout ends": {func(s *story) {
			s.rollOut("a", rollcall.OutcomeSucceeded)
			outage := s.begin(rollcall.Outage, "a")
			s.rollOut("b", rollcall.OutcomeSucceeded)
			s.end(outage, rollcall.OutcomeRecovered)
		}, []string{"a InProgress", "a Succeeded", "a Outage", "b InProgress", "b Succeeded", "b Recovered"}},
		"a failure that heals, and a later outage": {func(s *story) {
			s.rollOut("a", rollcall.OutcomeFailed)
			s.end(s.begin(rollcall.Outage, "a"), rollcall.OutcomeRecovered)
			s.end(s.begin(rollcall.Outage, "a"), rollcall.OutcomeRecovered)
		}, []string{"a InProgress", "a Failed", "a Recovered (ends the failure)", "a Outage", "a Recovered"}},
		"a fix that fails, and then heals": {func(s *story) {
			outage := s.begin(rollcall.Outage, "a")
			s.rollOut("b", rollcall.OutcomeFailed)
			s.end(outage, rollcall.OutcomeRecovered)
		}, []string{"a Outage", "b InProgress", "b Failed", "b Recovered (ends the failure)"}},
	} {
		s := &story{}
		c.tell(s)
		events := eventsAfter(&s.ResourceGroupHistory, 0)
		var got []string
		for i, e := range events {
			line := strings.TrimSpace(fmt.Sprintf("%s %s %s", e.Revision, e.Outcome, e.Cause.Reason))
			if e.EndsFailure {
				line += " (ends the failure)"
			}
			got = append(got, line)
			if diff := cmp.Diff(events[i+1:], append([]event{}, eventsAfter(&s.ResourceGroupHistory, e.at)...), cmp.AllowUnexported(event{})); diff != "" {
				t.Errorf("%s: resuming after %q: %s", name, line, diff)
			}
		}
		if diff := cmp.Diff(c.want, got); diff != "" {
			t.Errorf("%s: %s", name, diff)
		}
	}
}
