package convention

import (
	"fmt"
	"slices"
	"strings"

	"rollcall.dev/rollcall/internal/reasons"
	"rollcall.dev/rollcall/pkg/health/internal/finding"
	"rollcall.dev/rollcall/pkg/health/internal/words"
)

var (
	// readyWords mark a count that proves something once it reaches its goal.
	readyWords = words.SetOf("available healthy online ready")
	// updatedWords mark a count that should reach its goal, and proves nothing.
	updatedWords = words.SetOf("updated up to date")
	// unreadyWords mark a count that should be zero.
	unreadyWords = words.SetOf("degraded unavailable unhealthy unready")
	// copies are what is counted. Other things, such as available addresses, need not reach their total.
	copies = words.SetOf("agents brokers clusters count instances machines members nodes number pods replicas servers shards tasks workers")
)

// readCount reads a count such as readyReplicas, unavailableNodes or "2/3".
func (e *evidence) readCount(s scope, k key) {
	short := func(unless proof, name string) {
		e.object(s, unless, finding.InProgress(reasons.ReplicasNotReady, s.name(name)+" has not reached its goal"))
	}
	n, isNumber := s.fields.Int(k.name)
	switch have, want, ok := e.count(s, k); {
	case ok && have < want:
		short(nothing, k.name)
	case ok && want > 0 && readyWords.HasAny(k.words):
		// Copies are often counted by group, so a nested count proves as much.
		s.unless = nothing
		e.prove(s, byPart)
	case !isNumber && !ok && s.depth == 0 && readyWords[k.first()] && (len(k.words) == 1 || copies[k.last()]):
		if _, isFlag := s.fields.Bool(k.name); !isFlag && s.fields.String(k.name) != "" {
			e.readPhaseOfPart(s, k.name, s.fields.String(k.name))
		}
	case !isNumber:
	case n > 0 && (k.name == "active" || k.name == "running") && e.runsToEnd():
		e.object(s, byPart, finding.InProgress(reasons.Running, "it has not finished"))
	case n == 0 && !ok && s.depth == 0 && (k.name == "ready" || k.name == "readyReplicas" || k.name == "availableReplicas"):
		short(byPart, k.name)
	case n == 0 || countsReady(s):
	// A count of zero is often left out.
	case k.name == "updatedReplicas", k.name == "fullyLabeledReplicas":
		short(byPhase, "readyReplicas")
	case s.depth == 0 && (k.first() == "desired" || k.first() == "expected"):
		e.object(s, byPart, finding.InProgress(reasons.ReplicasNotReady, s.name(k.name)+" is set, but none are ready"))
	}
}

func countsReady(s scope) bool {
	return slices.ContainsFunc(keysOf(s.fields), func(k key) bool { return readyWords.HasAny(k.words) || k.first() == "current" })
}

func (e *evidence) count(s scope, k key) (have, want int64, ok bool) {
	if text := s.fields.String(k.name); strings.Contains(text, "/") && (readyWords.HasAny(k.words) || k.last() == "replicas") {
		_, err := fmt.Sscanf(text, "%d/%d", &have, &want)
		return have, want, err == nil
	}
	if have, ok = s.fields.Int(k.name); !ok {
		return 0, 0, false
	}
	noun := slices.DeleteFunc(slices.Clone(k.words), func(word string) bool {
		return readyWords[word] || unreadyWords[word] || updatedWords[word] || word == "current"
	})
	switch {
	case k.name == "replicas" && s.depth == 0:
		want, ok = e.obj.Spec.Int("replicas")
	case len(noun) > 0 && !copies[noun[len(noun)-1]], k.name == "available", k.name == "updated":
		// Without a noun, these two are more often room, and the work of one pass, than copies.
		ok = false
	case unreadyWords.HasAny(k.words):
		have, want = 0, have
	case readyWords.HasAny(k.words), updatedWords.HasAny(k.words):
		want, ok = e.goal(s, noun)
	default:
		ok = false
	}
	return have, want, ok
}

// goal finds the total that a count of noun should reach.
func (e *evidence) goal(s scope, noun []string) (int64, bool) {
	names, title := []string{"desired", "expected", "size", "total", "replicas", "desiredNumberScheduled"}, ""
	for _, word := range noun {
		title += strings.ToUpper(word[:1]) + word[1:]
	}
	if title != "" && title != "Number" && title != "Count" {
		names = []string{"desired" + title, noun[0] + title[len(noun[0]):], "expected" + title, "total" + title}
		// What the status calls desired comes first: an autoscaler may overrule the spec.
		if n, ok := e.obj.Spec.Int(names[1]); ok && s.depth == 0 && s.fields[names[0]] == nil {
			return n, true
		}
	}
	for _, name := range names {
		if n, ok := s.fields.Int(name); ok {
			return n, true
		}
	}
	return 0, false
}
