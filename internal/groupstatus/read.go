// Package groupstatus says how a stored group reads: Ready, Failed or not yet,
// at which revision, and why. Parents, metrics and the plugin all ask here, so
// they agree. It is pure.
package groupstatus

import (
	"cmp"
	"fmt"
	"time"

	kpt "rollcall.dev/rollcall/pkg/apis/kpt/v1alpha1"
)

// State is what a group amounts to. The values are part of the plugin's output.
type State string

// The states of a stored group.
const (
	// Ready means that every member and subgroup is as the syncer wants it.
	Ready State = "Ready"
	// Failed means that the source, the apply, a member or a subgroup has failed
	// at the group's newest revision.
	Failed State = "Failed"
	// NotReady means that the status is up to date, and neither Ready nor Failed.
	NotReady State = "NotReady"
	// Unknown means that the status is about another generation, or is turned off.
	Unknown State = "Unknown"
	// Terminating means that the group is being deleted.
	Terminating State = "Terminating"
)

// Reasons that a Reading has and no stored condition does.
const (
	ReasonOutOfDate      = "OutOfDate"
	ReasonStatusDisabled = "StatusDisabled"
	ReasonApplyFailed    = "ApplyFailed"
)

// Reading is the part of a group's status that can be trusted.
type Reading struct {
	State State
	// Reason and Message explain the state. They are those of the Ready
	// condition unless something else decided.
	Reason, Message string
	// Since is when the group last turned Ready or stopped being so, if known.
	Since time.Time
	// Summary has the facts of Message. It is nil if the counts are not known.
	Summary *Summary
	// UpToDate is false if the status is about another generation, or is no longer kept.
	UpToDate bool
	// Applying is true while any entry's actuation is Pending.
	Applying bool
	// Source is the verdict on what a group mirrors, or on its RootSync or RepoSync, or nil.
	Source *Source
	// Warnings is what the Warnings condition says, or nil. It is exact even where entries are omitted.
	Warnings *Warning

	// syncRevision is the newest revision of the RootSync or RepoSync.
	syncRevision string
	// decidedByEntries is true if the state comes from the members and subgroups.
	decidedByEntries bool
	// cause is the reason of the worst problem, if any.
	cause string
	// unusableReason says why the status is not up to date, even if a failed source gives Reason.
	unusableReason string
}

// Read says how a group reads, whoever wrote its status. The first that applies decides:
//
//  1. It is being deleted: Terminating.
//  2. Its source has failed: Failed.
//  3. Its status is not up to date: Unknown.
//  4. Its source is not Current: NotReady, since the members are of the revision before.
//  5. An apply has failed: Failed.
//  6. Its conditions, as far as its entries agree with them.
//
// Conditions of ours that another controller has left behind are ignored.
func Read(group *kpt.ResourceGroup) Reading {
	reading, leftBehind := read(group)
	if leftBehind {
		bare := *group
		bare.Status = WithoutAddedConditions(group.Status)
		reading, _ = read(&bare)
	}
	return reading
}

func read(group *kpt.ResourceGroup) (reading Reading, leftBehind bool) {
	reading, applyFailed := Reading{Source: SourceOf(group)}, false
	reading.unusableReason, reading.Message = whyUnusable(group)
	if reading.Reason = reading.unusableReason; reading.Reason == "" {
		reading.UpToDate, reading.Warnings = true, warningIn(group.Status.Conditions, kpt.ConditionWarnings)
		if reading.Source == nil {
			reading.Source, reading.syncRevision = storedSync(group)
		}
		applyFailed, leftBehind = reading.readContents(group)
	}
	if ready := kpt.FindCondition(group.Status.Conditions, kpt.ConditionReady); ready != nil && ready.Reason == reading.Reason {
		reading.Since = ready.LastTransitionTime.UTC()
	}

	switch source := reading.Source; {
	case group.DeletionTimestamp != nil:
		reading.State, reading.Since = Terminating, group.DeletionTimestamp.UTC()
	case source != nil && source.Status == kpt.Failed:
		reading.State = Failed
		if !reading.UpToDate {
			reading.Reason, reading.Message = string(Failed), DisplayName(source.ObjectRef)+": "+cmp.Or(source.Reason, string(Failed))
			reading.cause = source.Reason
		}
	case !reading.UpToDate:
		reading.State = Unknown
	case !source.isApplied():
		reading.State, reading.Reason = NotReady, cmp.Or(source.Reason, string(source.Status))
	case applyFailed:
		reading.State, reading.Reason = Failed, ReasonApplyFailed
	default:
		reading.decidedByEntries = true
	}
	return reading, leftBehind
}

func whyUnusable(group *kpt.ResourceGroup) (reason, message string) {
	switch {
	case group.DeletionTimestamp != nil:
		return string(kpt.Terminating), "the group is being deleted"
	case StatusDisabled(group):
		return ReasonStatusDisabled, "the annotation " + kpt.AnnotationStatus + " turns this group's status off"
	case group.Status.ObservedGeneration == group.Generation:
		return "", ""
	case group.Status.ObservedGeneration == 0:
		return ReasonOutOfDate, "no controller has written a status yet"
	default:
		return ReasonOutOfDate, fmt.Sprintf("the status is about generation %d, not %d", group.Status.ObservedGeneration, group.Generation)
	}
}

// readContents reads the conditions and entries. Syncers rewrite the entries and
// keep the old conditions, so a Ready or Stalled counts only if the entries agree.
// A group without a Ready condition is judged by its entries, and needs them all.
func (r *Reading) readContents(group *kpt.ResourceGroup) (applyFailed, leftBehind bool) {
	ready := kpt.FindCondition(group.Status.Conditions, kpt.ConditionReady)
	omitted := ready != nil && accountsForMissing(ready.Message, group)

	tally := NewTally(r.Source, len(group.Spec.Resources)+len(group.Spec.Subgroups))
	for entry := range Entries(group) {
		if !omitted || !entry.Missing {
			tally.Add(entry.ObjectRef, entry.ResourceStatus)
			applyFailed = applyFailed || entry.Actuation == kpt.ActuationFailed && !wanted(entry.ResourceStatus)
		}
	}
	reason, summary := tally.summarize()
	r.cause = tally.worst().reason
	entriesReady := reason == kpt.ReasonAllCurrent
	r.Reason, r.Message, r.Summary, r.Applying = reason, summary.String(), &summary, tally.applying
	if ready != nil && (ready.Reason == reason || entriesReady) {
		if r.Reason = ready.Reason; ready.Message != r.Message {
			r.Message, r.Summary = ready.Message, storedSummary(ready.Message)
		}
	}

	switch {
	case readsAsStalled(group, ready != nil, len(tally.failed()) > 0, omitted):
		r.State = Failed
	case entriesReady && (ready == nil || ready.Status == kpt.ConditionTrue):
		r.State = Ready
	default:
		r.State = NotReady
	}
	return applyFailed, ready != nil && isLeftBehind(group, *ready, reason)
}

func readsAsStalled(group *kpt.ResourceGroup, hasReady, entryFailed, entriesOmitted bool) bool {
	stalled := kpt.FindCondition(group.Status.Conditions, kpt.ConditionStalled)
	switch {
	case !hasReady:
		return entryFailed
	case stalled == nil || stalled.Status != kpt.ConditionTrue:
		return false
	case stalled.Reason == kpt.ReasonSubgroupCycle:
		return true
	default:
		// With no room for any entry, only the conditions can tell.
		return entryFailed || entriesOmitted && len(group.Status.ResourceStatuses) == 0
	}
}
