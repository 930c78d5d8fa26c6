package history

import (
	"rollcall.dev/rollcall/internal/groupstatus"
	rollcall "rollcall.dev/rollcall/pkg/apis/rollcall/v1alpha1"
)

// PastOf sums up the entries of a group that is in a state. It returns nil for none.
func PastOf(entries []rollcall.HistoryEntry, state groupstatus.State) *groupstatus.Past {
	if len(entries) == 0 {
		return nil
	}
	past := &groupstatus.Past{Since: entries[len(entries)-1].StartedAt.UTC()}
	var present rollcall.Cause
	for i, entry := range entries {
		if entry.Type == rollcall.Rollout && past.LastChange == nil {
			past.LastChange = &entry
		}
		switch {
		case i == 0 && state != groupstatus.Ready && (entry.EndedAt == nil || entry.Outcome == rollcall.OutcomeFailed):
			present = entry.Cause
		case isFailure(entry) && !isHealing(entries[i:]):
			if past.Failures++; past.LastFailure.IsZero() {
				past.LastFailure = entry.StartedAt.UTC()
			}
			if present.Reason != "" && entry.Reason == present.Reason && entry.Object == present.Object {
				past.SameCause++
			}
		}
	}
	return past
}

// isHealing reports whether the first entry only tells when the failed rollout before it healed.
func isHealing(entries []rollcall.HistoryEntry) bool {
	return len(entries) > 1 && entries[0].Type == rollcall.Outage && entries[1].Outcome == rollcall.OutcomeFailed
}
