package inventory

import (
	"cmp"
	"errors"
	"regexp"
	"slices"

	"k8s.io/apimachinery/pkg/types"

	"rollcall.dev/rollcall/internal/groupstatus"
	kpt "rollcall.dev/rollcall/pkg/apis/kpt/v1alpha1"
)

// Reasons that any source can have.
const (
	ReasonMalformed  = "Malformed"
	ReasonTooLarge   = "TooLarge"
	ReasonNotApplied = "NotApplied"
	ReasonDeleting   = "Deleting"
)

// Verdict says whether a revision is applied.
type Verdict struct {
	Status          kpt.Status
	Reason, Message string
}

func verdict(status kpt.Status, reason, message string) Verdict {
	return Verdict{Status: status, Reason: reason, Message: groupstatus.Message(message)}
}

var (
	applied  = Verdict{Status: kpt.Current}
	deleting = verdict(kpt.Terminating, ReasonDeleting, "it is being deleted")
)

// unreadable is the verdict on a record that cannot be understood.
func unreadable(err error) Verdict {
	if errors.As(err, new(limitError)) {
		return verdict(kpt.Unknown, ReasonTooLarge, err.Error())
	}
	return verdict(kpt.Unknown, ReasonMalformed, err.Error())
}

// limitError says which limit a record is past.
type limitError string

func (e limitError) Error() string { return string(e) }

// Inventory is what one record says.
type Inventory struct {
	Key types.NamespacedName
	// Absent is true if there is nothing to mirror: the objects are in another
	// cluster, or were uninstalled.
	Absent bool
	// Listed is false if the record does not tell its members. The last known
	// ones then stand, and so does the last revision if it tells none.
	Listed bool
	// Members are sorted, and hold each object once.
	Members  []kpt.ObjectRef
	Revision string
	Verdict  Verdict

	// sequence orders the records of one inventory.
	sequence int64
	// yieldsTo is set while the record hides the outcome of the last attempt. An
	// earlier verdict on the same revision with one of these statuses stands.
	yieldsTo []kpt.Status
}

// Equal reports whether two records say the same.
func (i Inventory) Equal(other Inventory) bool {
	return i.Key == other.Key && i.Absent == other.Absent && i.Listed == other.Listed &&
		i.Revision == other.Revision && i.Verdict == other.Verdict && i.sequence == other.sequence &&
		slices.Equal(i.yieldsTo, other.yieldsTo) && slices.Equal(i.Members, other.Members)
}

func (i Inventory) failedToRead(err error) Inventory {
	return Inventory{Key: i.Key, Revision: i.Revision, sequence: i.sequence, Verdict: unreadable(err)}
}

func (i Inventory) listing(members *memberList) Inventory {
	i.Members, i.Listed = Sorted(members.refs), true
	return i
}

var numbers = regexp.MustCompile(`[0-9][0-9.]*`)

// After reads a record in the light of what was known before it, so that a
// tool's routine re-reconciling and retrying change nothing.
func (i Inventory) After(before Inventory) Inventory {
	yieldsTo := i.yieldsTo
	i.yieldsTo = nil
	switch {
	case i.Revision != before.Revision:
	case len(yieldsTo) > 0 && len(before.yieldsTo) > 0:
		// Neither tells the outcome, so something earlier still may.
		i.yieldsTo = slices.DeleteFunc(slices.Clone(yieldsTo), func(s kpt.Status) bool { return !slices.Contains(before.yieldsTo, s) })
	case slices.Contains(yieldsTo, before.Verdict.Status), i.Verdict.repeats(before.Verdict):
		i.Verdict = before.Verdict
	}
	return i
}

// repeats ignores numbers in a failure's message: each retry has its own
// duration and temporary directory.
func (v Verdict) repeats(before Verdict) bool {
	return v != before && v.Status == kpt.Failed && before.Status == kpt.Failed && v.Reason == before.Reason &&
		numbers.ReplaceAllString(v.Message, "0") == numbers.ReplaceAllString(before.Message, "0")
}

// Newest merges the records of one inventory, given in a stable order. Until
// the newest is applied the cluster holds a mixture, so the members of the
// last applied one count too.
func Newest(records []Inventory) Inventory {
	bySequence := func(a, b Inventory) int { return cmp.Compare(a.sequence, b.sequence) }
	newest := slices.MaxFunc(records, bySequence)
	if !newest.Listed || newest.Verdict.Status == kpt.Current {
		return newest
	}
	earlier := slices.DeleteFunc(slices.Clone(records), func(i Inventory) bool { return i.Verdict.Status != kpt.Current })
	if len(earlier) > 0 {
		newest.Members = Sorted(slices.Concat(newest.Members, slices.MaxFunc(earlier, bySequence).Members))
	}
	return newest
}
