package groupstatus

import (
	"iter"

	kpt "rollcall.dev/rollcall/pkg/apis/kpt/v1alpha1"
)

// Entry is what a status says about one item of the spec.
type Entry struct {
	kpt.ResourceStatus
	// Missing is true if the status has no entry for the item. ResourceStatus is
	// then Unknown, with a condition that says so.
	Missing bool
}

var missingConditions = []kpt.Condition{{
	Type: kpt.ConditionHealthy, Status: kpt.ConditionUnknown, Reason: "NoStatus", Message: "the group's status has no entry for it",
}}

// Entries yields an entry for each member and then each subgroup, in the order of the spec.
func Entries(group *kpt.ResourceGroup) iter.Seq[Entry] {
	return func(yield func(Entry) bool) {
		members, subgroups := memberEntries(group), subgroupEntries(group)
		for i, ref := range group.Spec.Resources {
			stored, found := members.find(i, ref)
			if !yield(entryOf(ref, stored, found)) {
				return
			}
		}
		for i, ref := range group.Spec.Subgroups {
			stored, found := subgroups.find(i, ref)
			if !yield(entryOf(SubgroupID(ref), AsMemberEntry(stored), found)) {
				return
			}
		}
	}
}

func entryOf(id kpt.ObjectRef, stored kpt.ResourceStatus, found bool) Entry {
	if !found {
		stored = kpt.ResourceStatus{ObjectRef: id, Status: kpt.Unknown, Conditions: missingConditions}
	}
	return Entry{ResourceStatus: stored, Missing: !found}
}

func countMissing(group *kpt.ResourceGroup) int {
	missing := 0
	for entry := range Entries(group) {
		if entry.Missing {
			missing++
		}
	}
	return missing
}

// entryIndex finds a status's entries by the identity that the spec wrote.
// Entries are nearly always in spec order, so the map is built only on a miss.
type entryIndex[ID comparable, Entry any] struct {
	entries  []Entry
	identity func(*Entry) ID
	byID     map[ID]int
}

func memberEntries(group *kpt.ResourceGroup) *entryIndex[kpt.ObjectRef, kpt.ResourceStatus] {
	return &entryIndex[kpt.ObjectRef, kpt.ResourceStatus]{
		entries:  group.Status.ResourceStatuses,
		identity: func(e *kpt.ResourceStatus) kpt.ObjectRef { return e.ObjectRef },
	}
}

func subgroupEntries(group *kpt.ResourceGroup) *entryIndex[kpt.GroupRef, kpt.SubgroupStatus] {
	return &entryIndex[kpt.GroupRef, kpt.SubgroupStatus]{
		entries:  group.Status.SubgroupStatuses,
		identity: func(e *kpt.SubgroupStatus) kpt.GroupRef { return e.GroupRef },
	}
}

// find returns the entry for the spec's item at a position.
func (x *entryIndex[ID, Entry]) find(position int, id ID) (Entry, bool) {
	if position < len(x.entries) && x.identity(&x.entries[position]) == id {
		return x.entries[position], true
	}
	if x.byID == nil {
		x.byID = make(map[ID]int, len(x.entries))
		for i := len(x.entries) - 1; i >= 0; i-- {
			x.byID[x.identity(&x.entries[i])] = i
		}
	}
	if i, ok := x.byID[id]; ok {
		return x.entries[i], true
	}
	var none Entry
	return none, false
}
