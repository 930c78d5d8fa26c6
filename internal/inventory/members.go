package inventory

import (
	"cmp"
	"errors"
	"slices"
	"strings"
	"unique"

	kpt "rollcall.dev/rollcall/pkg/apis/kpt/v1alpha1"
)

const (
	// maxMemberBytes leaves room for a status within the 1.5 MiB that etcd stores.
	maxMemberBytes = 1 << 20
	refOverhead    = len(`{"group":"","kind":"","namespace":"","name":""},`)

	errTooManyMembers = limitError("its list of members is larger than the limit of 1 MiB")
)

// memberList collects as many members as a group can hold.
type memberList struct {
	refs  []kpt.ObjectRef
	bytes int
}

// add copies the strings: a substring would keep its whole source, such as a Secret's manifest, in memory.
func (l *memberList) add(ref kpt.ObjectRef) error {
	if ref.Kind == "" || ref.Name == "" {
		return errors.New("it lists an object without a kind or a name")
	}
	if l.bytes += refOverhead + len(ref.Group) + len(ref.Kind) + len(ref.Namespace) + len(ref.Name); l.bytes > maxMemberBytes {
		return errTooManyMembers
	}
	shared := func(s string) string { return unique.Make(s).Value() }
	l.refs = append(l.refs, kpt.ObjectRef{
		Group: shared(ref.Group), Kind: shared(ref.Kind), Namespace: shared(ref.Namespace), Name: strings.Clone(ref.Name),
	})
	return nil
}

// Sorted orders members in place and drops repeats, so that the order in which
// a tool lists them causes no write.
func Sorted(members []kpt.ObjectRef) []kpt.ObjectRef {
	slices.SortFunc(members, func(a, b kpt.ObjectRef) int {
		return cmp.Or(
			strings.Compare(a.Namespace, b.Namespace), strings.Compare(a.Group, b.Group),
			strings.Compare(a.Kind, b.Kind), strings.Compare(a.Name, b.Name),
		)
	})
	return slices.Compact(members)
}
