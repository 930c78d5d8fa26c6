package writepolicy

import "time"

// A syncer reads the whole group and then writes it, and gives up after a few
// conflicts. That takes longer as the group grows, so our writes must be further apart.
const (
	intervalPerMember = 10 * time.Millisecond
	maxInterval       = 30 * time.Second
	// While Config Sync applies, its next write can come at any moment.
	applyingFactor      = 3
	minApplyingInterval = 5 * time.Second
	maxApplyingInterval = time.Minute
	// promptTroubles is how many changes of trouble are written without delay after each apply.
	promptTroubles = 4
)

// yieldUntil is when a syncer's group may be written again. What would mislead a
// gate does not wait: the end of a Ready, news of the source, and trouble that comes or goes.
func yieldUntil(group Group, status *Status) time.Time {
	interval := min(time.Duration(group.Members)*intervalPerMember, maxInterval)
	applying := group.ByConfigSync && group.Applying
	if applying {
		interval = min(max(applyingFactor*interval, minApplyingInterval), maxApplyingInterval)
	}
	switch {
	case !group.ByConfigSync && !group.ByKpt, interval <= writeInterval:
		return time.Time{}
	case group.Ready && !status.Ready, status.SourceChanged, status.TroublesChanged && group.TroubleWrites < promptTroubles:
		return time.Time{}
	case group.WrittenSinceApply:
		return group.WrittenAt.Add(interval)
	case applying && status.HasSource:
		// Either the stored status has announced this revision, or the apply is routine and will soon be over.
		return group.AppliedAt.Add(interval)
	default:
		return time.Time{}
	}
}
