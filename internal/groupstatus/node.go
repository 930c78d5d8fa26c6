package groupstatus

import (
	"cmp"
	"slices"
	"time"

	kpt "rollcall.dev/rollcall/pkg/apis/kpt/v1alpha1"
)

// The states that no stored group has.
const (
	// NotFound is for a group that does not exist.
	NotFound State = "NotFound"
	// Unreachable is for a cluster that could not be read.
	Unreachable State = "Unreachable"
	// Superseded is for a group that has moved past an awaited revision. Only
	// RequireRevision returns it: the node itself is NotReady.
	Superseded State = "Superseded"
)

var worstFirst = []State{Failed, Unreachable, NotFound, Unknown, Terminating, NotReady, Ready}

// Node is a group in a tree, or a cluster that gave no answer. Its JSON form is
// part of the plugin's output.
type Node struct {
	Context   string    `json:"context,omitempty"`
	Namespace string    `json:"namespace"`
	Name      string    `json:"name"`
	State     State     `json:"status"`
	Reason    string    `json:"reason"`
	Message   string    `json:"message"`
	Since     time.Time `json:"since,omitzero"`
	Revision  string    `json:"revision,omitempty"`
	Current   int       `json:"current"`
	Total     int       `json:"total"`
	Versions
	About
	// Warnings is what the Warnings condition says, or nil.
	Warnings *Warning `json:"warnings,omitempty"`
	// Past is set only for a group that status names, if it has a history.
	Past *Past `json:"history,omitempty"`
	// Source is the inventory that a mirrored group follows.
	Source    *Member  `json:"source,omitempty"`
	Members   []Member `json:"members,omitempty"`
	Subgroups []*Node  `json:"subgroups,omitempty"`
	// Repeated marks a group whose contents stand elsewhere in the same tree.
	Repeated bool `json:"repeated,omitempty"`

	// Group is nil if the group is absent or was not read.
	Group *Group `json:"-"`
	// Counted is false while Current is not known.
	Counted bool `json:"-"`
	// Overruled is true if the message is not that of the group's own status.
	Overruled bool `json:"-"`

	// failedBefore is the mark on the parent's entry for this subgroup.
	failedBefore bool
	// denied is true for a subgroup that may not be read.
	denied          bool
	atOtherRevision bool
}

// Ref returns the group's identity.
func (n *Node) Ref() kpt.GroupRef {
	return kpt.GroupRef{Namespace: n.Namespace, Name: n.Name}
}

// Path returns NAMESPACE/NAME, without the parts that are empty.
func (n *Node) Path() string {
	if n.Namespace == "" || n.Name == "" {
		return n.Namespace + n.Name
	}
	return n.Namespace + "/" + n.Name
}

// Obstacle says what keeps the node from being Ready, without any counts.
func (n *Node) Obstacle() string {
	if !n.Counted || n.Overruled {
		return n.Message
	}
	return n.Group.Reading.Summary.Obstacle
}

// Overrule replaces what the group's own status says.
func (n *Node) Overrule(state State, reason, message string) {
	n.State, n.Reason, n.Message, n.Since, n.Overruled = state, reason, message, time.Time{}, true
}

// Walk visits the node and all below it, parents first.
func (n *Node) Walk(visit func(*Node)) {
	visit(n)
	for _, subgroup := range n.Subgroups {
		subgroup.Walk(visit)
	}
}

// WithoutContents returns the node without its members and subgroups.
func (n *Node) WithoutContents() *Node {
	bare := *n
	bare.Members, bare.Subgroups = nil, nil
	return &bare
}

// SortWorstFirst orders nodes by state, then by their worst member, then by name.
func SortWorstFirst(nodes []*Node) {
	slices.SortStableFunc(nodes, func(a, b *Node) int {
		return cmp.Or(
			cmp.Compare(slices.Index(worstFirst, a.State), slices.Index(worstFirst, b.State)),
			cmp.Compare(b.urgency(), a.urgency()),
			cmp.Compare(a.Context, b.Context), cmp.Compare(a.Namespace, b.Namespace), cmp.Compare(a.Name, b.Name),
		)
	})
}

func (n *Node) urgency() int {
	if n.State == Ready && n.Warnings != nil {
		return 1
	}
	if n.State == Ready || len(n.Members) == 0 {
		return 0
	}
	return n.Group.urgency
}
