package convention

import (
	"slices"
	"strconv"
	"strings"

	"rollcall.dev/rollcall/internal/reasons"
	"rollcall.dev/rollcall/pkg/health/internal/finding"
	"rollcall.dev/rollcall/pkg/health/internal/words"
)

var (
	// readyWords mark a count that should reach a total.
	readyWords = words.SetOf("available healthy online ready updated")
	// unreadyWords mark a count that should be zero.
	unreadyWords = words.SetOf("degraded unavailable unhealthy unready")
	// copies are what is counted. Other things, such as available addresses, need not reach their total.
	copies = words.SetOf("agents brokers clusters count instances machines members nodes number pods replicas servers shards tasks workers")
)

// readCount reads a count such as readyReplicas, unavailableNodes or "2/3".
func (e *evidence) readCount(s scope, k key) {
	if s.listed && e.assurance >= phased {
		return
	}
	if s.depth == 0 && expectsCopies(s, k) {
		e.suspect(finding.InProgress(reasons.ReplicasNotReady, s.name(k.name)+" is set, but none are reported"))
	}
	switch have, want, ok := e.count(s, k); {
	case !ok && s.depth == 0 && (k.name == "readyReplicas" || k.name == "availableReplicas") && s.fields.IntOr(k.name, 1) == 0:
		e.suspect(finding.InProgress(reasons.ReplicasNotReady, s.name(k.name)+" is 0"))
	case !ok:
	case have < want:
		e.object(finding.InProgress(reasons.ReplicasNotReady, s.name(k.name)+" has not reached its goal"))
	case want > 0:
		e.assure(s, hinted)
	}
}

// readOmittedCount reads a status in the shape of a workload's that counts no
// ready replicas, since a count of zero is often left out.
func (e *evidence) readOmittedCount(s scope, keys []key) {
	if e.assurance >= phased || s.fields.IntOr("updatedReplicas", 0) == 0 && s.fields.IntOr("fullyLabeledReplicas", 0) == 0 {
		return
	}
	if !slices.ContainsFunc(keys, func(k key) bool { return k.name != "updatedReplicas" && readyWords.HasAny(k.words) }) {
		e.object(finding.InProgress(reasons.ReplicasNotReady, s.name("readyReplicas")+" has not reached its goal"))
	}
}

// expectsCopies finds a goal such as expectedNodes that has no count beside it,
// since a count of zero is often left out.
func expectsCopies(s scope, k key) bool {
	if len(k.words) < 2 || k.first() != "desired" && k.first() != "expected" || s.fields.IntOr(k.name, 0) == 0 {
		return false
	}
	for name := range s.fields {
		isBound := strings.HasPrefix(name, "min") || strings.HasPrefix(name, "max")
		if name != k.name && !isBound && strings.HasSuffix(strings.ToLower(name), k.last()) {
			return false
		}
	}
	return true
}

func (e *evidence) count(s scope, k key) (have, want int64, ok bool) {
	if text, isText := s.fields[k.name].(string); isText && (readyWords.HasAny(k.words) || k.last() == "replicas") {
		return fraction(text)
	}
	n, ok := s.fields.Int(k.name)
	if !ok {
		return 0, 0, false
	}
	if k.name == "replicas" && s.depth == 0 {
		want, ok = e.obj.Spec.Int("replicas")
		return n, want, ok
	}
	noun, ok := countedNoun(k)
	switch {
	case !ok:
		return qualifiedCount(s, k, n)
	case unreadyWords.HasAny(k.words):
		return 0, n, true
	case !readyWords.HasAny(k.words), k.name == "available", k.name == "updated":
		// Without a noun, these are more often room, and the work of one pass, than copies.
		return 0, 0, false
	}
	want, ok = e.goal(s, noun)
	return n, want, ok
}

// qualifiedCount pairs a count such as readyWorkerReplicas with desiredWorkerReplicas or workerReplicas.
func qualifiedCount(s scope, k key, n int64) (have, want int64, ok bool) {
	rest, found := strings.CutPrefix(k.name, "ready")
	if !found || rest == "" || !copies[k.last()] {
		return 0, 0, false
	}
	for _, name := range [...]string{"desired" + rest, "expected" + rest, "total" + rest, strings.ToLower(rest[:1]) + rest[1:]} {
		if want, ok = s.fields.Int(name); ok {
			break
		}
	}
	return n, want, ok
}

// countedNoun returns "replicas" for readyReplicas or replicasReady, and "" for ready.
func countedNoun(k key) (noun string, ok bool) {
	for _, word := range k.words {
		switch {
		case readyWords[word], unreadyWords[word], word == "current":
		case copies[word] && noun == "":
			noun = word
		default:
			return "", false
		}
	}
	return noun, true
}

// goal finds the total that a count of noun should reach.
func (e *evidence) goal(s scope, noun string) (int64, bool) {
	names := []string{"desired", "expected", "size", "total", "replicas", "desiredNumberScheduled"}
	if noun != "" && noun != "number" && noun != "count" {
		title := strings.ToUpper(noun[:1]) + noun[1:]
		names = []string{"desired" + title, "expected" + title, noun, "total" + title}
	}
	// What the status calls desired comes first: an autoscaler may overrule the spec.
	if n, ok := s.fields.Int(names[0]); ok {
		return n, true
	}
	if n, ok := e.obj.Spec.Int(noun); ok && s.depth == 0 {
		return n, true
	}
	for _, name := range names[1:] {
		if n, ok := s.fields.Int(name); ok {
			return n, true
		}
	}
	return 0, false
}

func fraction(text string) (have, want int64, ok bool) {
	left, right, _ := strings.Cut(text, "/")
	have, leftErr := strconv.ParseInt(strings.TrimSpace(left), 10, 64)
	want, rightErr := strconv.ParseInt(strings.TrimSpace(right), 10, 64)
	return have, want, leftErr == nil && rightErr == nil
}
