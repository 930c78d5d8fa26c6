package history

import (
	"cmp"
	"slices"
	"time"

	rollcall "rollcall.dev/rollcall/pkg/apis/rollcall/v1alpha1"
)

// EndedRollouts returns the rollouts that have ended since a sequence.
func EndedRollouts(entries []rollcall.HistoryEntry, since int64) []rollcall.HistoryEntry {
	return slices.DeleteFunc(slices.Clone(entries), func(e rollcall.HistoryEntry) bool {
		return e.Type != rollcall.Rollout || e.EndedAt == nil || e.Sequence <= since
	})
}

// Recoveries returns the time to recover of each recovery since a sequence: from
// the first failed rollout or outage until the group was Ready, however many tries that took.
func Recoveries(entries []rollcall.HistoryEntry, since int64) (took []time.Duration) {
	var brokenAt, recoveredAt time.Time
	var recovery rollcall.HistoryEntry
	for _, entry := range slices.Backward(entries) {
		// An outage ends after the rollouts that tried to mend it.
		if recovery.Type == rollcall.Outage && (entry.ID < recovery.Sequence || entry.StartedAt.Time.Before(recoveredAt)) {
			continue
		}
		if isFailure(entry) && brokenAt.IsZero() {
			if brokenAt = entry.StartedAt.Time; entry.Type == rollcall.Rollout {
				brokenAt = cmp.Or(entry.TroubleSince, &entry.StartedAt).Time
			}
		}
		if brokenAt.IsZero() || entry.EndedAt == nil || entry.Outcome != rollcall.OutcomeSucceeded && entry.Outcome != rollcall.OutcomeRecovered {
			continue
		}
		if entry.Sequence > since {
			took = append(took, entry.EndedAt.Sub(brokenAt))
		}
		brokenAt, recoveredAt, recovery = time.Time{}, entry.EndedAt.Time, entry
	}
	return took
}

// isFailure reports whether an entry is a failed rollout or an outage.
func isFailure(entry rollcall.HistoryEntry) bool {
	return entry.Type == rollcall.Outage || entry.Outcome == rollcall.OutcomeFailed
}
