package typeresolver

import (
	"fmt"
	"maps"
	"math/bits"
	"slices"
	"strings"

	"github.com/agnivade/levenshtein"
	"k8s.io/apimachinery/pkg/runtime/schema"

	kpt "rollcall.dev/rollcall/pkg/apis/kpt/v1alpha1"
)

const (
	maxTypos = 2
	// maxKindLength is the longest name that a CRD may give a kind.
	maxKindLength = 63
)

// unserved answers for a kind that was not found. That is NotFound only if
// discovery is complete wherever the kind could be.
func (s *Snapshot) unserved(typed schema.GroupKind, anyGroup bool) Resolution {
	answer := Resolution{Type: Type{GroupKind: typed}, Status: kpt.Unknown, Reason: ReasonDiscoveryFailed}
	switch cause, failed := s.failed[typed.Group]; {
	case s.discoveryDown:
		answer.Message = fmt.Sprintf("cannot tell whether %s is served: API discovery is failing", typed)
	case failed:
		answer.Message = fmt.Sprintf("cannot tell whether %s is served: %s", typed, cause)
		answer.InFailedGroup = true
		return answer
	case anyGroup && len(s.failed) > 0:
		first := slices.Min(slices.Collect(maps.Keys(s.failed)))
		answer.Message = fmt.Sprintf("cannot tell whether %s is served: %s", typed, s.failed[first])
	default:
		answer.Status, answer.Reason = kpt.NotFound, ReasonKindNotServed
		answer.Message = fmt.Sprintf("no such kind is served: %s", typed)
	}
	if near, ok := s.nearest(typed); ok {
		answer.Message += "; did you mean " + near.Kind
		if near.Group != typed.Group {
			answer.Message += fmt.Sprintf(" in group %q", near.Group)
		}
		answer.Message += "?"
	}
	return answer
}

// spelling is a served kind, and the set of its letters.
type spelling struct {
	kind    schema.GroupKind
	letters uint64
}

func lettersOf(name string) (set uint64) {
	for _, letter := range strings.ToLower(name) {
		set |= 1 << (letter % 64)
	}
	return set
}

// nearest finds the served kind with the closest name, in the typed group if it can.
func (s *Snapshot) nearest(typed schema.GroupKind) (schema.GroupKind, bool) {
	if len(typed.Kind) > maxKindLength {
		return schema.GroupKind{}, false
	}
	name := strings.ToLower(typed.Kind)
	var best schema.GroupKind
	// A score is twice the number of typos, and one more in another group.
	bestScore := 2 * (min(maxTypos, len(name)/3) + 1)
	letters := lettersOf(name)
	for _, candidate := range s.spellings {
		// A typo adds one letter and removes one at most. This spares nearly every
		// comparison, so that a group of made-up kinds holds up no other.
		if bits.OnesCount64(letters^candidate.letters) > 2*maxTypos {
			continue
		}
		kind := candidate.kind
		score := 2 * levenshtein.ComputeDistance(name, strings.ToLower(kind.Kind))
		if kind.Group != typed.Group {
			score++
		}
		if score < bestScore {
			best, bestScore = kind, score
		}
	}
	return best, !best.Empty()
}
