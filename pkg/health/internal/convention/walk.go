package convention

import (
	"rollcall.dev/rollcall/internal/field"
	"rollcall.dev/rollcall/pkg/health/internal/words"
)

// maxDepth is how far below the status health is looked for.
const maxDepth = 3

// elsewhere holds the words of fields that describe the past, a wish or a copy
// of some configuration, and not how the object is now.
var elsewhere = words.SetOf(`annotations autogen config configuration deprecated events history initial inventory labels
	metadata outputs params parameters provider ref refs selector spec target template timestamps
	transition transitions`)

// notCurrent holds the words that start the name of such a field.
var notCurrent = words.SetOf("desired expected next old prev previous requested target")

// ownConditions are the fields whose nested conditions are known to be the object's own.
var ownConditions = words.SetOf("ancestors conditionedStatus listeners parents")

// presentParts are in the names of lists whose items exist now, and are no records of the past.
var presentParts = words.SetOf("brokers components instances members replicas services shards")

// key is the name of a field, and its words.
type key struct {
	name  string
	words []string
}

func (k key) first() string { return k.words[0] }
func (k key) last() string  { return k.words[len(k.words)-1] }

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
		e.readTrace(s, k)
	}
	e.readOmittedCount(s, keys)
	if s.depth == 0 {
		e.readMessage(s)
		e.readBlank(s)
	}
	if s.depth < maxDepth && e.assurance < summarized {
		for _, k := range keys {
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
		if name != "conditions" && !k.isElsewhere() {
			keys = append(keys, k)
		}
	}
	return keys
}

func (k key) isElsewhere() bool {
	return elsewhere[k.last()] || notCurrent[k.first()] && !copies[k.last()]
}

func (e *evidence) descend(s scope, k key) {
	if k.first() == "last" && e.assurance >= phased {
		return
	}
	inner := scope{depth: s.depth + 1, listed: s.listed}
	if ownConditions[k.name] {
		inner.generation = s.generation
	}
	switch value := s.fields[k.name].(type) {
	case map[string]any:
		inner.fields, inner.path = value, s.path+k.name+"."
		if k.last() == "condition" && k.first() != "last" && value["type"] != nil {
			inner.fields = field.Map{"conditions": []any{value}}
		} else if tallyWords[k.last()] {
			e.readTally(inner)
		}
		e.readStatus(inner)
	case []any:
		if (k.last() == "conditions" || k.last() == "condition") && len(value) > 0 {
			inner.fields = field.Map{"conditions": value}
			e.readConditions(inner)
			return
		}
		inner.path, inner.listed = s.path+k.name+"[].", s.listed || !presentParts.HasAny(k.words) || hasFinished(s)
		for _, inner.fields = range e.itemsThatCount(s, k) {
			e.readStatus(inner)
		}
	}
}
