package scope

import (
	"slices"

	"k8s.io/apimachinery/pkg/runtime/schema"

	kpt "rollcall.dev/rollcall/pkg/apis/kpt/v1alpha1"
)

// DefaultMaxMembers has room for 500 groups of 100 members.
const DefaultMaxMembers = 60_000

// syncerNamespaces hold the groups of a whole cluster, and only its administrators write there.
var syncerNamespaces = []string{"config-management-system", "flux-system", "argocd", "openshift-gitops"}

// MemberLimit returns how many members the groups of a namespace may have between
// them, or 0 for any number. Only trust that was spelled out lifts the limit.
func (p Policy) MemberLimit(namespace string) int {
	if p.Trusted == nil && slices.Contains(syncerNamespaces, namespace) || p.Trusted != nil && p.trusts(namespace) {
		return 0
	}
	return p.MaxMembers
}

const (
	// bytesPerMember is how long an identity may be before it counts as one more.
	bytesPerMember = 256
	// kindCost is for what resolving one spelling of a kind keeps.
	kindCost = 2
)

// Cost is what a list of members takes of the limit.
func Cost(members []kpt.ObjectRef) (cost int) {
	kinds := map[schema.GroupKind]bool{}
	for _, ref := range members {
		kinds[schema.GroupKind{Group: ref.Group, Kind: ref.Kind}] = true
		cost += 1 + (len(ref.Group)+len(ref.Kind)+len(ref.Namespace)+len(ref.Name))/bytesPerMember
	}
	return cost + kindCost*len(kinds)
}
