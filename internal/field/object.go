package field

import "time"

// Object is a Kubernetes object, with the parts that every verdict reads.
type Object struct {
	Root, Metadata, Spec, Status Map
	// Generation is 0 where the object has none, as in a manifest.
	Generation int64
}

// ObjectOf returns a view of content.
func ObjectOf(content map[string]any) Object {
	root := Map(content)
	metadata := root.Map("metadata")
	return Object{
		Root: root, Metadata: metadata, Spec: root.Map("spec"), Status: root.Map("status"),
		Generation: metadata.IntOr("generation", 0),
	}
}

// Created returns the creation time, or the zero time.
func (o Object) Created() time.Time { return o.Metadata.Time("creationTimestamp") }

// Behind reports whether the status field key records an older generation than the object's.
func (o Object) Behind(key string) bool {
	observed, ok := o.Status.Int(key)
	return ok && observed < o.Generation
}

// Stale reports whether status.observedGeneration is behind.
func (o Object) Stale() bool { return o.Behind("observedGeneration") }

// Ahead reports whether status.observedGeneration is a later one than the
// object's, as after a restore. A string is not believed: it may be a hash.
func (o Object) Ahead() bool {
	return o.Generation > 0 && o.Status.String("observedGeneration") == "" && o.Status.IntOr("observedGeneration", 0) > o.Generation
}

// Condition returns the first condition of a type. Its Type is empty if there is none.
func (o Object) Condition(conditionType string) Condition {
	for _, m := range o.Status.Maps("conditions") {
		if m.String("type") == conditionType {
			return ConditionOf(m)
		}
	}
	return Condition{}
}

// Truth is the status of a condition.
type Truth int

// The statuses of a condition. Unset is a condition without one.
const (
	Unset Truth = iota
	True
	False
	Unknown
)

// Condition is an entry of a list of conditions.
type Condition struct {
	Type, Reason, Message string
	Truth                 Truth
	Fields                Map
}

// ConditionOf reads one entry of a list of conditions.
func ConditionOf(m Map) Condition {
	c := Condition{Type: m.String("type", "name"), Reason: m.String("reason"), Message: m.String("message"), Fields: m}
	switch value, ok := m.Bool("status"); {
	case value:
		c.Truth = True
	case ok:
		c.Truth = False
	case m["status"] != nil:
		c.Truth = Unknown
	}
	return c
}

// Since returns the time of the last transition, or the zero time.
func (c Condition) Since() time.Time { return c.Fields.Time("lastTransitionTime") }

// Generation returns the generation that the condition is about, or 0 if it does not say.
func (c Condition) Generation() int64 { return c.Fields.IntOr("observedGeneration", 0) }

// Behind reports whether the condition is about a generation before the given one.
func (c Condition) Behind(generation int64) bool {
	observed := c.Generation()
	return observed > 0 && observed < generation
}
