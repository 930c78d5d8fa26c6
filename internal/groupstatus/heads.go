package groupstatus

import "slices"

// Head is the newest commit that a source has seen of a branch.
type Head struct {
	// Branch is a digest of the repository's address and the branch's name, as an address can hold a password.
	Branch string `json:"branch"`
	// Revision is empty if the source has not said.
	Revision string `json:"revision,omitempty"`
	// Alias is the Branch of a source below that is taken for the same branch: HEAD for main, or the reverse.
	Alias string `json:"alias,omitempty"`
	// Default is the Branch of the repository's HEAD, if this is that or has a usual name for it. It is not stored.
	Default string `json:"-"`
}

// Covers reports whether the head of a source below is of the same branch.
func (h Head) Covers(below Head) bool {
	return below.Branch == h.Branch || h.Alias != "" && below.Branch == h.Alias
}

// Meets reports whether two heads look like HEAD and the branch that it stands
// for. No source says which that is, so the name and the commit must both fit.
func (h Head) Meets(other Head) bool {
	return h.Default == other.Default && (h.Branch == h.Default) != (other.Branch == h.Default) &&
		h.Revision != "" && revisionMatches(other.Revision, h.Revision)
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
		if lack := n.Group.Reading.Source.lacksOneOf(awaited.Heads); lack != "" {
			n.atOtherRevision = true
			n.Overrule(NotReady, reasonOtherRevision, lack)
		}
	}
}

// lacksOneOf says which commit the source has yet to see, or nothing.
func (s *Source) lacksOneOf(heads []Head) string {
	for _, head := range heads {
		i := slices.IndexFunc(s.Heads, func(own Head) bool { return head.Covers(own) && !revisionMatches(own.Revision, head.Revision) })
		switch {
		case i < 0 || !s.Automatic || head.Revision == "":
		case s.Heads[i].Branch == head.Branch:
			return "waiting for revision " + head.Revision + ", as it follows the same branch"
		default:
			return "waiting for revision " + head.Revision + ", as it seems to follow the same branch; if not, name the branch in place of HEAD"
		}
	}
	return ""
}
