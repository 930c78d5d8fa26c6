package inventory

import (
	"cmp"
	"errors"
	"maps"
	"reflect"
	"regexp"
	"slices"
	"time"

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
	ReasonRemote     = "RemoteCluster"
)

// SourceStatus says whether a source has applied its revision.
type SourceStatus struct {
	Status          kpt.Status
	Reason, Message string
	// Failing and Remote are those of groupstatus.Source.
	Failing, Remote bool
}

func newStatus(status kpt.Status, reason, message string) SourceStatus {
	return SourceStatus{Status: status, Reason: reason, Message: groupstatus.Message(message)}
}

var (
	applied  = SourceStatus{Status: kpt.Current}
	deleting = newStatus(kpt.Terminating, ReasonDeleting, "it is being deleted")
)

// unreadable is the status of a record that cannot be understood.
func unreadable(err error) SourceStatus {
	if errors.As(err, new(limitError)) {
		return newStatus(kpt.Unknown, ReasonTooLarge, err.Error())
	}
	return newStatus(kpt.Unknown, ReasonMalformed, err.Error())
}

// limitError says which limit a record exceeds.
type limitError string

func (e limitError) Error() string { return string(e) }

// Inventory is what one record says.
type Inventory struct {
	Key types.NamespacedName
	// Absent is true if there is nothing to mirror, as after an uninstall.
	Absent bool
	// Listed is false if the record does not list its members. The caller then
	// keeps the last known members, and the last revision if Revision is empty.
	Listed bool
	// Members are sorted, and hold each object once.
	Members      []kpt.ObjectRef
	Revision     string
	SourceStatus SourceStatus
	// Heads are the branches that it follows, and Automatic is true if it applies their commits unasked.
	Heads     []groupstatus.Head
	Automatic bool
	// Repository is the address of its one Git repository, if it has just one, and CreatedAt the record's.
	Repository string
	CreatedAt  time.Time
	// Syncs is what is remembered of an Application.
	Syncs groupstatus.Syncs
	// Release is set for a Helm release that could be read. It is shared, so copy it before changing it.
	Release *groupstatus.Release
	// Labels are those of the record that its group is to get. No reader sets them.
	Labels map[string]string
	// Part is all that a record holds if its source has Gather.
	Part *Part

	// application is set for an Application that can be read, and never changes.
	application *applicationFacts
	// reconciledAt is the Application's. It moves with each refresh, so Equal leaves it out.
	reconciledAt time.Time
	// sequence orders the records of one inventory.
	sequence int64
	attempt  helmAttempt
	// keepEarlier is set while the record does not show the outcome of the last
	// attempt, as during a retry. After then keeps an earlier SourceStatus of the
	// same revision, if it has one of these statuses.
	keepEarlier []kpt.Status
	flux        *fluxRecord
}

// Equal reports whether two records say the same.
func (i Inventory) Equal(other Inventory) bool {
	return i.Key == other.Key && i.Absent == other.Absent && i.Listed == other.Listed &&
		i.Revision == other.Revision && i.SourceStatus == other.SourceStatus && i.sequence == other.sequence &&
		i.Syncs == other.Syncs && i.Repository == other.Repository && reflect.DeepEqual(i.application, other.application) &&
		i.flux.equal(other.flux) && i.Automatic == other.Automatic && slices.Equal(i.Heads, other.Heads) &&
		i.Release.Equal(other.Release) && i.attempt == other.attempt && reflect.DeepEqual(i.Part, other.Part) &&
		slices.Equal(i.keepEarlier, other.keepEarlier) && slices.Equal(i.Members, other.Members) && maps.Equal(i.Labels, other.Labels)
}

// Ignored reports whether a reader had no use for the object.
func (i Inventory) Ignored() bool { return i.Equal(Inventory{}) }

func (i Inventory) failedToRead(err error) Inventory {
	return Inventory{Key: i.Key, Revision: i.Revision, Labels: i.Labels, sequence: i.sequence, SourceStatus: unreadable(err)}
}

func (i Inventory) withMembers(members *memberList) Inventory {
	i.Members, i.Listed = Sorted(members.refs), true
	return i
}

// Remote makes a record that of a source which deploys to another cluster. Its
// status must already include the tool's own verdict on the members.
func Remote(i Inventory) Inventory {
	i.Members, i.Listed, i.SourceStatus.Remote = nil, i.Revision != "", true
	if status := &i.SourceStatus; status.Status == kpt.Current && status.Reason == "" {
		status.Reason, status.Message = ReasonRemote, "this is its tool's own verdict: "+groupstatus.RemoteNote
	}
	return i
}

var numbers = regexp.MustCompile(`[0-9][0-9.]*`)

// After merges a record with the one before it, so that a tool's periodic
// reconciles and retries do not change the status.
func (i Inventory) After(before Inventory) Inventory {
	if i.application != nil {
		return i.afterApplication(before)
	}
	i.Syncs = cmp.Or(i.Syncs, before.Syncs)
	i = i.afterSuspension(before)
	keepEarlier := i.keepEarlier
	i.keepEarlier = nil
	switch {
	case i.Revision != before.Revision:
	case len(keepEarlier) > 0 && len(before.keepEarlier) > 0:
		// Neither record shows the outcome, so a later call may still keep an earlier one.
		i.keepEarlier = slices.DeleteFunc(slices.Clone(keepEarlier), func(s kpt.Status) bool { return !slices.Contains(before.keepEarlier, s) })
	case slices.Contains(keepEarlier, before.SourceStatus.Status), i.SourceStatus.repeats(before.SourceStatus):
		i.SourceStatus = before.SourceStatus
	}
	return i
}

// repeats reports whether two failures differ only in the numbers of their
// messages: each retry has its own duration and temporary directory.
func (s SourceStatus) repeats(before SourceStatus) bool {
	return s != before && s.Status == kpt.Failed && before.Status == kpt.Failed && s.Reason == before.Reason &&
		numbers.ReplaceAllString(s.Message, "0") == numbers.ReplaceAllString(before.Message, "0")
}

// Newest merges the records of one inventory, given in a stable order. Until
// the newest is applied the cluster holds a mixture, so the members of the
// last applied one count too.
func Newest(records []Inventory) Inventory {
	bySequence := func(a, b Inventory) int { return cmp.Compare(a.sequence, b.sequence) }
	newest := slices.MaxFunc(records, bySequence).withEarlierFailures(records)
	if !newest.Listed || newest.SourceStatus.Status == kpt.Current {
		return newest
	}
	earlier := slices.DeleteFunc(slices.Clone(records), func(i Inventory) bool { return i.SourceStatus.Status != kpt.Current })
	if len(earlier) > 0 {
		newest.Members = Sorted(slices.Concat(newest.Members, slices.MaxFunc(earlier, bySequence).Members))
	}
	return newest
}
