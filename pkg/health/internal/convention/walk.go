package convention

import (
	"cmp"
	"strings"

	"rollcall.dev/rollcall/internal/field"
	"rollcall.dev/rollcall/pkg/health/internal/words"
)

// maxDepth is how far below the status health is looked for.
const maxDepth = 3

var (
	// elsewhere ends, and notNow starts, the names of fields that describe the past, a wish or some configuration.
	elsewhere = words.SetOf(`annotations autogen config configuration deprecated events history initial inventory labels
		metadata outputs params parameters provider ref refs selector spec target template timestamps transition transitions`)
	notNow = words.SetOf("desired expected next old prev previous requested target")

	// ownParts are the fields whose conditions are the object's own, so that no summary silences them.
	ownParts = words.SetOf("ancestors conditionedStatus listeners parents")
	// presentParts are in the names of lists whose items exist now. Those of other lists may be records of the past.
	presentParts = words.SetOf("brokers components instances members nodes replicas services shards")
)

// scope is the status, or an object nested in it.
type scope struct {
	fields field.Map
	// path leads from the status to fields, and ends with a dot unless it is empty.
	path  string
	depth int
	// unless is a proof that silences every objection from here.
	unless proof
	// generation is the one that conditions here should be about. It is 0 where
	// they may be copied from another object, with that object's generations.
	generation int64
	// old is whether what names no generation here is about an older spec.
	old bool
}

func (s scope) name(key string) string { return strings.TrimSuffix("status."+s.path+key, ".") }

// explain returns the explanation that stands beside a field, or else says what its value is.
func (s scope) explain(key, value string) string {
	return cmp.Or(s.fields.String("message", "errorMessage", "failureMessage", "error", "phaseReason", "reason", "description"), s.name(key)+" is "+value)
}

// key is the name of a field, and its words.
type key struct {
	name  string
	words []string
}

func (k key) first() string { return k.words[0] }
func (k key) last() string  { return k.words[len(k.words)-1] }

// readStatus reads the parts in the order of how well they explain.
func (e *evidence) readStatus(s scope) {
	keys := keysOf(s.fields)
	e.readConditions(s)
	for _, k := range keys {
		e.readPhase(s, k)
		e.readFlag(s, k)
	}
	for _, k := range keys {
		e.readError(s, k)
		e.readCount(s, k)
	}
	e.readOmittedCount(s, keys)
	if s.depth == 0 && e.proof == unproven && !e.hasObjection() {
		e.readMessage(s)
	}
	for _, k := range keys {
		if s.depth < maxDepth && (e.proof < bySummary || ownParts[k.name]) {
			e.descend(s, k)
		}
	}
}

func keysOf(fields field.Map) []key {
	keys := make([]key, 0, len(fields))
	for _, name := range fields.Keys() {
		k := key{name, words.Split(name)}
		if len(k.words) == 0 {
			k.words = []string{name}
		}
		if name != "conditions" && !elsewhere[k.last()] && (!notNow[k.first()] || copies[k.last()]) {
			keys = append(keys, k)
		}
	}
	return keys
}

func (e *evidence) descend(s scope, k key) {
	inner := scope{path: s.path + k.name + ".", depth: s.depth + 1, unless: min(s.unless, bySummary), old: s.old}
	list, isList := s.fields[k.name].([]any)
	switch {
	case ownParts[k.name]:
		inner.generation, inner.unless = s.generation, s.unless
	case k.first() == "last", isList && (!presentParts.HasAny(k.words) || hasFinished(s)):
		inner.unless = byPhase
	}
	switch nested := s.fields.Map(k.name); {
	case len(list) > 0 && (k.last() == "conditions" || k.last() == "condition"):
		inner.fields, inner.unless = field.Map{"conditions": list}, min(s.unless, bySummary)
		e.readConditions(inner)
	case k.last() == "condition" && k.first() != "last" && nested["type"] != nil:
		inner.fields = field.Map{"conditions": []any{s.fields[k.name]}}
		e.readConditions(inner)
	case isList:
		inner.path = s.path + k.name + "[]."
		for _, inner.fields = range e.itemsThatCount(s, k) {
			e.readStatus(inner)
		}
	case nested != nil:
		inner.fields = nested
		e.readTally(inner, k)
		e.readStatus(inner)
	}
}
