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
	// readyCounts are the fields that speak of health even with no goal beside them.
	readyCounts = words.SetOf("ready readyReplicas availableReplicas healthy")
	// copies are what is counted. Other things, such as available addresses, need not reach their total.
	copies = words.SetOf("agents brokers clusters count instances machines members nodes number pods replicas servers shards tasks workers")
	// troubleWords mark a tally, which may be of the past.
	troubleWords = words.SetOf("error errors failed failures pending")
	// goalsOf names the fields that say what a rollout should arrive at.
	goalsOf = map[string][]string{"currentRevision": {"updateRevision"}, "currentVersion": {"targetVersion", "desiredVersion"}}
)

// readCount reads a count such as readyReplicas, unavailableNodes or "2/3".
func (e *evidence) readCount(s scope, k key) {
	have, want, ok := e.count(s, k)
	text := s.fields.String(k.name)
	_, isFlag := s.fields.Bool(k.name)
	switch n, isNumber := s.fields.Int(k.name); {
	case ok && have < want:
		e.object(s, nothing, fallsShort(s, k.name))
	case ok && want > 0 && readyWords.HasAny(k.words):
		// Copies are often counted by group, so a nested count proves as much.
		s.unless = nothing
		e.prove(s, byPart)
	case ok && s.depth == 0 && k.name == "readyReplicas" && n == 0 && e.obj.Spec["replicas"] == nil && e.obj.Spec["size"] == nil:
		e.object(s, byPart, finding.Unknown(reasons.UnrecognizedPhase, "no replica is ready, and the spec does not say that none should be"))
	case n > 0 && (k.name == "active" || k.name == "running") && e.runsToEnd():
		e.object(s, byPart, finding.InProgress(reasons.Running, "it has not finished"))
	case ok, isFlag, s.depth > 0:
	case !readyCounts[k.name]:
		e.readSign(s, k, n, text)
	case isNumber && n == 0:
		e.object(s, bySummary, fallsShort(s, k.name))
	case !isNumber && text != "":
		e.readPhaseOfPart(s, k.name, text)
	}
}

// readSign reads a top-level field that speaks of trouble or of work, and can prove nothing.
func (e *evidence) readSign(s scope, k key, n int64, text string) {
	switch goal := s.fields.String(goalsOf[k.name]...); {
	case k.name == "progress" && unfinished(text) && !hasFinished(s), text != "" && goal != "" && !strings.Contains(text, goal),
		n > 0 && k.first() == "failed" && presentParts[k.last()] && !hasFinished(s):
		e.object(s, bySummary, finding.InProgress(reasons.NotReady, s.name(k.name)+" has not reached its goal"))
	case n > 0 && troubleWords.HasAny(k.words) && e.obj.Spec["schedule"] == nil,
		text != "" && (k.first() == "start" || k.first() == "started") && e.runsToEnd():
		e.object(s, byPart, unrecognizedPhase(s, k.name, "set"))
	}
}

// unfinished knows "40%" and "1/4".
func unfinished(progress string) bool {
	var done, all float64
	_, err := fmt.Sscanf(strings.Replace(progress, "%", "/100", 1), "%f/%f", &done, &all)
	return err == nil && done < all
}

// readOmittedCount finds a status that expects copies and counts none as ready, since a zero is often left out.
func (e *evidence) readOmittedCount(s scope, keys []key) {
	if slices.ContainsFunc(keys, func(k key) bool { return readyWords.HasAny(k.words) || k.first() == "current" }) {
		return
	}
	for _, k := range keys {
		switch {
		case s.fields.IntOr(k.name, 0) == 0:
		case k.name == "updatedReplicas", k.name == "fullyLabeledReplicas":
			e.object(s, bySummary, fallsShort(s, "readyReplicas"))
		case s.depth == 0 && (k.first() == "desired" || k.first() == "expected"):
			e.object(s, byPart, finding.InProgress(reasons.ReplicasNotReady, s.name(k.name)+" is set, but none are ready"))
		case s.depth == 0 && k.name == "replicas" && e.obj.Spec["replicas"] != nil:
			e.object(s, byPart, finding.Unknown(reasons.UnrecognizedPhase, "status.replicas is set, but nothing says that they are ready"))
		}
	}
}

func fallsShort(s scope, name string) finding.Finding {
	return finding.InProgress(reasons.ReplicasNotReady, s.name(name)+" has not reached its goal")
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
		return readyWords[word] || unreadyWords[word] || updatedWords[word] || word == "current" || word == "not" || word == "scheduled"
	})
	switch {
	case s.depth == 0 && (k.name == "replicas" || k.name == "currentReplicas" && s.fields["replicas"] == nil && s.fields["desiredReplicas"] == nil):
		want, ok = e.obj.Spec.Int("replicas")
	case len(noun) > 0 && !copies[noun[len(noun)-1]], k.name == "available" && s.fields["replicas"] == nil, k.name == "updated":
		// Without a noun, these two are more often room, and the work of one pass, than copies.
		ok = false
	case unreadyWords.HasAny(k.words), slices.Contains(k.words, "not") && readyWords.HasAny(k.words):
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
			// More than the spec asks are a rollout's surge, or have yet to be scaled down.
			return max(n, s.fields.IntOr(names[1], 0)), true
		}
	}
	for _, name := range names {
		if n, ok := s.fields.Int(name); ok {
			return n, true
		}
	}
	if s.depth > 0 || title != "" && title != "Replicas" {
		return 0, false
	}
	if n, ok := e.obj.Spec.Int("replicas"); ok {
		return n, true
	}
	return e.obj.Spec.Int("size")
}
