package aggregate

import (
	"strings"
	"time"

	"rollcall.dev/rollcall/internal/groupstatus"
	"rollcall.dev/rollcall/internal/related"
	kpt "rollcall.dev/rollcall/pkg/apis/kpt/v1alpha1"
	"rollcall.dev/rollcall/pkg/health"
)

// replacedGrace lets the next revision's create follow its apply before the last revision fails.
const replacedGrace = 5 * time.Second

// Reasons of the PodTemplate condition. Its message is the declaration's ID, a
// space, and the digest of the template that was recorded.
const (
	// templateDeclared is a template that matched the manifests.
	templateDeclared = "Declared"
	// templateStored is one that did not: a webhook changed it, or the apply is yet to come.
	templateStored = "Stored"
	// templateOutdated is the last revision's, which these manifests change.
	templateOutdated = "Outdated"
)

// checkTemplate compares a workload's pod template with the one recorded for
// the revision, and records it if there is none. It returns the record.
func (b *entryBuilder) checkTemplate(old kpt.ResourceStatus, seen *Observed) (record kpt.Condition, ok bool) {
	if b.declaration.ID == "" {
		return record, false
	}
	if before := kpt.FindCondition(old.Conditions, groupstatus.ConditionPodTemplate); before != nil {
		record = *before
	}
	id, recorded, _ := strings.Cut(record.Message, " ")
	ofThisRevision := b.sameGeneration && id == b.declaration.ID
	template := seen.Template
	if template.Whole == "" {
		return record, ofThisRevision
	}

	declared, same := b.declaration.Has(template), template.Whole == recorded
	wasUnmutated := record.Reason == templateDeclared || record.Reason == templateOutdated
	appliedLate := !same && declared && record.Reason != templateDeclared
	// A new revision of the same manifests does not put back what was replaced.
	stillReplaced := id == b.declaration.ID && wasUnmutated && record.Status == kpt.ConditionFalse && !declared
	if !ofThisRevision && !stillReplaced || appliedLate {
		b.recordsTemplates = true
		record = kpt.Condition{Type: groupstatus.ConditionPodTemplate, Reason: templateStored, Message: b.declaration.ID + " " + template.Whole}
		if declared {
			record.Reason = templateDeclared
		} else if same && wasUnmutated {
			record.Reason = templateOutdated
		}
		same = true
	}
	if same && record.Reason != templateOutdated {
		record.Status = kpt.ConditionTrue
		return since(record, old.Conditions, b.now), true
	}

	if record.Status != kpt.ConditionFalse {
		record.Status, record.LastTransitionTime = kpt.ConditionFalse, b.now
	}
	seen.Status, seen.Reason = kpt.Failed, groupstatus.ReasonTemplateReplaced
	seen.Message = "it does not run this revision: its pod template was replaced, as by kubectl rollout undo or set image"
	if record.Reason == templateOutdated {
		seen.Message = "it does not run this revision: its pod template is that of the revision before"
	}
	if failsAt := record.LastTransitionTime.Add(replacedGrace); failsAt.After(b.now.Time) {
		seen.Status, b.nextChange = kpt.InProgress, related.Earlier(b.nextChange, failsAt)
	}
	return record, true
}

// failedBefore marks the failure of a workload or subgroup that was already
// there at the revision's first status. The revision may be what mends it.
func (b *entryBuilder) failedBefore(old kpt.ResourceStatus, seen Observed) (kpt.Condition, bool) {
	stale := seen.Reason == health.ReasonLatestGenerationNotObserved
	if !b.hasRevision || !hasFailed(seen) && !stale || !mayBeMended(seen) || b.report != nil && !b.report.followsFailure {
		return kpt.Condition{}, false
	}
	// A syncer starts each apply with Unknown entries, whatever the generation.
	leftBySyncer := old.Status == kpt.Unknown && old.Actuation != "" && (reasonOf(old) == "" || old.Actuation == kpt.ActuationPending)
	marked := kpt.FindCondition(old.Conditions, groupstatus.ConditionFailedBefore) != nil
	if !b.sameGeneration || leftBySyncer || b.report != nil && b.report.isNew {
		marked = hasFailed(seen)
	}
	return since(kpt.Condition{
		Type: groupstatus.ConditionFailedBefore, Status: kpt.ConditionTrue, Reason: "OlderThanRevision",
		Message: "it had failed before this revision was applied",
	}, old.Conditions, b.now), marked
}

func hasFailed(seen Observed) bool { return seen.Status == kpt.Failed || seen.FailedAtLastSpec }

// mayBeMended reports whether a change to something else can end a member's failure.
func mayBeMended(seen Observed) bool {
	return seen.Reason != groupstatus.ReasonTemplateReplaced && (groupstatus.IsLongRunning(seen.ID) || groupstatus.IsSubgroup(seen.ID))
}

// started records that a Current member's containers have just started. The
// record stays for the generation, so that its growing old causes no write.
func (b *entryBuilder) started(old kpt.ResourceStatus, seen Observed) (kpt.Condition, bool) {
	// sameStart covers the reports of one start, which come through two watches.
	const sameStart = 3 * time.Second
	if seen.Status != kpt.Current {
		return kpt.Condition{}, false
	}
	record := kpt.Condition{Type: groupstatus.ConditionStarted, Status: kpt.ConditionTrue, Reason: "Started", LastTransitionTime: wireTime(seen.StartedAt)}
	isRecent := !record.LastTransitionTime.IsZero() && b.now.Sub(seen.StartedAt) < groupstatus.ProvingTime
	before := kpt.FindCondition(old.Conditions, record.Type)
	if before != nil && b.sameGeneration && (!isRecent || seen.StartedAt.Sub(before.LastTransitionTime.Time) <= sameStart) {
		return *before, true
	}
	return record, isRecent
}
