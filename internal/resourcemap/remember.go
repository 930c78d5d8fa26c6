package resourcemap

import (
	"rollcall.dev/rollcall/internal/groupstatus"
	"rollcall.dev/rollcall/internal/related"
	"rollcall.dev/rollcall/internal/scope"
	kpt "rollcall.dev/rollcall/pkg/apis/kpt/v1alpha1"
	"rollcall.dev/rollcall/pkg/health"
)

// storedEntry returns a member's entry in the stored status, whatever its status and generation, or the zero value.
func (v *viewer) storedEntry(stored *kpt.ResourceGroup, id kpt.ObjectRef) related.Previous {
	if v.entries == nil && v.isViewOf(stored) {
		v.entries = make(map[kpt.ObjectRef]kpt.ResourceStatus, len(v.Members))
		i := 0
		for entry := range groupstatus.Entries(stored) {
			if i < len(v.Members) && !entry.Missing {
				v.entries[v.Members[i].ID] = entry.ResourceStatus
			}
			i++
		}
	}
	entry := v.entries[id]
	previous := related.Previous{Status: entry.Status}
	if why := kpt.FindCondition(entry.Conditions, kpt.ConditionHealthy); why != nil {
		previous.Reason, previous.Message = why.Reason, why.Message
	}
	return previous
}

// refineAbsent queues the members of a mirrored group that do not exist: the tool may have meant that.
func (v *viewer) refineAbsent(stored *kpt.ResourceGroup) {
	source := groupstatus.SourceOf(stored)
	if source == nil || stored.Labels[kpt.LabelManagedBy] != kpt.ManagedByRollcall {
		return
	}
	for i := range v.Members {
		seen := &v.Members[i]
		if seen.Status != kpt.NotFound || seen.Completed || !v.Spec.Members[i].IsWatched() {
			continue
		}
		if refinement := related.ForAbsent(source.ObjectRef, v.m.absenceOf(v.Spec.Members[i])); refinement != nil {
			v.toRefine = append(v.toRefine, unrefined{seen, health.Verdict{Status: seen.Status, Reason: seen.Reason, Message: seen.Message}, refinement})
		}
	}
}

func (m *Map) absenceOf(member scope.Member) related.Absence {
	m.mu.RLock()
	defer m.mu.RUnlock()
	absence := related.Absence{Kind: member.Kind.GroupKind, Key: member.Key}
	if kind := m.kindOf(member); kind != nil {
		absence.ListedAt, absence.ListVersion, absence.Deletion = kind.listedAt, uint64(kind.listVersion), uint64(kind.deletions.of(member.Key))
	}
	return absence
}

func (v *viewer) noteRedeploy(source kpt.ObjectRef) {
	if source.Name == "" {
		return
	}
	if v.Redeploys == nil {
		v.Redeploys = map[kpt.ObjectRef]bool{}
	}
	v.Redeploys[source] = true
}

// Remembers reports whether a member's verdict took its own past into account.
func (v *View) Remembers(id kpt.ObjectRef) bool { return v.verdicts[id].Memory != nil }
