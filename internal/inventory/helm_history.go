package inventory

import (
	"cmp"
	"fmt"
	"slices"
	"time"

	"rollcall.dev/rollcall/internal/groupstatus"
	kpt "rollcall.dev/rollcall/pkg/apis/kpt/v1alpha1"
)

const (
	// ReasonReleaseStuck is that of a revision that has been pending for too long.
	ReasonReleaseStuck = "ReleaseStuck"

	maxFailedRevisions = 5
)

// helmAttempt is what a revision's record needs, to be weighed against the clock and the other revisions.
type helmAttempt struct {
	// idleSince is when Helm last wrote a pending revision, on the API server's
	// clock. It is zero for one that cannot get stuck.
	idleSince time.Time
	// stuckAfter is 0 unless the release has a limit of its own.
	stuckAfter time.Duration
	// rollbackTo is 0 unless the revision is a rollback.
	rollbackTo int64
	superseded bool
}

// At fails a revision that has been pending for stuckAfter: nothing else tells
// that its helm was killed. It also returns when time will change the record, or zero.
func (i Inventory) At(now time.Time, stuckAfter time.Duration) (Inventory, time.Time) {
	if i.attempt.idleSince.IsZero() {
		return i, time.Time{}
	}
	stuckAfter = cmp.Or(i.attempt.stuckAfter, stuckAfter)
	if due := i.attempt.idleSince.Add(stuckAfter); now.Before(due) {
		return i, due
	}
	i.SourceStatus = newStatus(kpt.Failed, ReasonReleaseStuck, fmt.Sprintf(
		"%s; helm has recorded nothing for %s: if it was killed, roll back or uninstall the release", i.SourceStatus.Message, stuckAfter))
	return i, time.Time{}
}

// withEarlierFailures adds the revisions that failed before the newest, which is among the records.
func (i Inventory) withEarlierFailures(records []Inventory) Inventory {
	if i.Release == nil {
		return i
	}
	release := *i.Release
	earlier := slices.SortedFunc(slices.Values(records), func(a, b Inventory) int { return cmp.Compare(b.sequence, a.sequence) })[1:]
	unbroken := true
	for n, record := range earlier {
		failed, ok := record.asFailure(earlier[n+1:])
		// Only a failure that nothing has succeeded since speaks for its versions.
		if unbroken = unbroken && ok; unbroken && record.Release != nil {
			failed.Versions = i.notTriedAgain(record)
		}
		if ok && len(release.Failed) < maxFailedRevisions {
			release.Failed = append(release.Failed, failed)
		}
	}
	i.Release = &release
	return i
}

// asFailure also knows a failed revision that Helm marked superseded when its
// rollback failed too: had it succeeded, no older one would still be deployed.
func (i Inventory) asFailure(older []Inventory) (groupstatus.FailedRevision, bool) {
	if i.attempt.superseded && slices.ContainsFunc(older, func(o Inventory) bool { return o.SourceStatus.Status == kpt.Current }) {
		return groupstatus.FailedRevision{Revision: i.Revision, Message: "it was never deployed"}, true
	}
	return groupstatus.FailedRevision{Revision: i.Revision, Message: i.SourceStatus.Message}, i.SourceStatus.Status == kpt.Failed
}

// notTriedAgain returns the versions of a failed revision for which the newest
// is no second attempt. A rollback past it is none, even with the same versions.
func (i Inventory) notTriedAgain(failed Inventory) groupstatus.Versions {
	versions := failed.Release.Versions
	if to := i.attempt.rollbackTo; to != 0 && to < failed.sequence {
		return versions
	}
	for _, version := range []*string{&versions.ChartVersion, &versions.AppVersion} {
		if *version == i.Release.ChartVersion || *version == i.Release.AppVersion {
			*version = ""
		}
	}
	return versions
}
