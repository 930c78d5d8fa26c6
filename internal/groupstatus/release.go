package groupstatus

import (
	"fmt"
	"regexp"
	"slices"
	"strings"

	kpt "rollcall.dev/rollcall/pkg/apis/kpt/v1alpha1"
)

// ReasonReleaseFailed is that of a revision of a Helm release that has failed.
const ReasonReleaseFailed = "ReleaseFailed"

// Release is what a Helm release has besides the number of its newest revision.
type Release struct {
	Versions
	// Hook is the member that is the hook which Helm started last. Only a revision that is not deployed has one.
	Hook kpt.ObjectRef `json:"hook,omitzero"`
	// Failed are the latest of the earlier revisions that failed, newest first.
	Failed []FailedRevision `json:"failed,omitempty"`
}

// Versions are those of a revision's chart. Their JSON form is part of the plugin's output.
type Versions struct {
	ChartVersion string `json:"chartVersion,omitempty"`
	AppVersion   string `json:"appVersion,omitempty"`
}

// FailedRevision is one that a later revision has replaced, as a rollback does.
type FailedRevision struct {
	Revision string `json:"revision"`
	// Versions holds only those that no later revision has tried again.
	Versions
	Message string `json:"message"`
}

// Equal accepts nil on either side.
func (r *Release) Equal(other *Release) bool {
	if r == nil || other == nil {
		return r == other
	}
	return r.Versions == other.Versions && r.Hook == other.Hook && slices.Equal(r.Failed, other.Failed)
}

// revisionNumber is what is taken for a revision's number, though an app version may look the same.
var revisionNumber = regexp.MustCompile(`^[0-9]{1,6}$`)

// match takes a version, or one of chart=VERSION and app=VERSION.
func (v Versions) match(want string) bool {
	is := func(have, want string) bool { return have != "" && (have == want || sameHash(have, want)) }
	if version, ok := strings.CutPrefix(want, "chart="); ok {
		return is(v.ChartVersion, version)
	}
	if version, ok := strings.CutPrefix(want, "app="); ok {
		return is(v.AppVersion, version)
	}
	return !revisionNumber.MatchString(want) && (is(v.ChartVersion, want) || is(v.AppVersion, want))
}

// release returns what the source says as a Helm release. It is zero for a source, which may be nil, that is none.
func (s *Source) release() Release {
	if s == nil || s.Release == nil {
		return Release{}
	}
	return *s.Release
}

// IsHook reports whether a member is listed only because it is the hook that Helm started last.
func (s *Source) IsHook(member kpt.ObjectRef) bool {
	return member.Name != "" && member == s.release().Hook
}

// IsPendingRelease reports whether the group is that of a Helm release which is being installed, upgraded or rolled back.
func (g *Group) IsPendingRelease() bool {
	source := g.Reading.Source
	return source != nil && source.Release != nil && source.Status == kpt.InProgress
}

// failIfReplacedAfterFailing fails a node if the awaited revision has failed,
// however healthy the rollback that followed is.
func (n *Node) failIfReplacedAfterFailing(revision string) bool {
	if n.Group == nil || revision == "" {
		return false
	}
	for _, failed := range n.Group.Reading.Source.release().Failed {
		if failed.Revision == revision || failed.match(revision) {
			n.atOtherRevision = true
			n.Overrule(Failed, ReasonReleaseFailed, fmt.Sprintf("revision %s failed, and was replaced by %s: %s", failed.Revision, n.Revision, failed.Message))
			return true
		}
	}
	return false
}

// appVersionHint is for one who may have meant the app version by a number.
func (n *Node) appVersionHint(revision string) string {
	if n.AppVersion != revision {
		return ""
	}
	return "; for the app version, ask for app=" + revision
}

// hookNeedsPerson reports whether Helm waits for a hook that will not finish by itself.
func (n *Node) hookNeedsPerson() bool {
	return slices.ContainsFunc(n.Members, func(m Member) bool { return m.NeedsPerson() && n.isHook(m) })
}

func (n *Node) isHook(m Member) bool { return n.Group.Reading.Source.IsHook(m.ObjectRef) }
