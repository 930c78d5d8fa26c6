package groupstatus

import "slices"

// Head is the newest commit that a source has seen of a branch.
type Head struct {
	// Branch is a digest of the repository's address and the branch's name, as an address can hold a password.
	Branch string `json:"branch"`
	// Revision is empty if the source has not said.
	Revision string `json:"revision,omitempty"`
}

// RequireHeads overrules a subgroup that follows a branch of the awaited group's
// source, and is at another commit of it. A commit may change only the subgroup's
// files, and the subgroup can learn of it minutes after its parent.
func (n *Node) RequireHeads(awaited *Source) {
	switch {
	case n.Group == nil && n.denied && awaited.Followed:
		n.atOtherRevision = true
		n.Overrule(NotReady, "Forbidden", "it may follow the awaited branch, and "+n.Message)
	case n.Group != nil && n.Group.Reading.Source != nil:
		if head, lacks := n.Group.Reading.Source.lacksOneOf(awaited.Heads); lacks {
			n.atOtherRevision = true
			n.Overrule(NotReady, reasonOtherRevision, "waiting for revision "+head.Revision+", as it follows the same branch")
		}
	}
}

func (s *Source) lacksOneOf(heads []Head) (Head, bool) {
	for _, head := range heads {
		differs := func(own Head) bool { return own.Branch == head.Branch && !revisionMatches(own.Revision, head.Revision) }
		if s.Automatic && head.Revision != "" && slices.ContainsFunc(s.Heads, differs) {
			return head, true
		}
	}
	return Head{}, false
}
