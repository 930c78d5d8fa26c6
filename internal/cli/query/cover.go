package query

import (
	"slices"

	"rollcall.dev/rollcall/internal/groupstatus"
	kpt "rollcall.dev/rollcall/pkg/apis/kpt/v1alpha1"
)

// A wide request also brings groups that nobody wants, so it must replace many narrow ones.
const (
	manyInNamespace = 32
	manyInCluster   = 128
)

// coverage chooses the requests for subgroups: one each, or where they are many,
// one for their namespace or the cluster, unless the user is refused that.
type coverage struct {
	// made reports whether a wide request has been made, and so costs nothing more.
	made    func(filter) bool
	refused map[filter]bool
}

// of returns the filter that covers each of the groups.
func (c coverage) of(refs []kpt.GroupRef) []filter {
	inNamespace := map[string]int{}
	for _, ref := range refs {
		inNamespace[ref.Namespace]++
	}
	filters, distinct := make([]filter, len(refs)), map[filter]bool{}
	for i, ref := range refs {
		if filters[i] = wideFilter(ref.Namespace); !c.takes(filters[i], inNamespace[ref.Namespace] >= manyInNamespace) {
			filters[i] = filter{GroupRef: ref}
		}
		distinct[filters[i]] = true
	}
	if all := wideFilter(""); c.takes(all, len(distinct) >= manyInCluster) {
		return slices.Repeat([]filter{all}, len(refs))
	}
	return filters
}

func (c coverage) takes(wide filter, many bool) bool {
	return addressable(wide.GroupRef) && !c.refused[wide] && (many || c.made(wide))
}

// wideFilter selects all groups of a namespace, or with "" of the cluster.
func wideFilter(namespace string) filter {
	return filter{GroupRef: kpt.GroupRef{Namespace: namespace}}
}

func (in filter) isWide() bool { return in.Name == "" }

// unreadBelow returns the next level of subgroups that an index lacks.
func unreadBelow(index groupstatus.Index, level []kpt.GroupRef) []kpt.GroupRef {
	return slices.DeleteFunc(index.Below(level...), func(ref kpt.GroupRef) bool {
		_, read := index[ref]
		return read
	})
}
