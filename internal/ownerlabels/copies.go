package ownerlabels

import (
	"maps"
	"slices"
	"strings"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/sets"
)

// Annotation lists the keys of a group's labels that are copies. Only those are ever removed.
const Annotation = "rollcall.dev/propagated-labels"

// Origin is an object that labels can come from.
type Origin struct {
	Labels map[string]string
	// Unread is true if its labels are not known.
	Unread bool
}

// Copies are what a group is to get. The zero value leaves its labels alone.
type Copies struct {
	set     map[string]string
	removed []string
}

// From takes each label from the first origin that has it. An origin that is
// unread may have any, so it leaves the rest as they are.
func (k Keys) From(origins ...Origin) (copies Copies) {
	for _, key := range k {
		i := slices.IndexFunc(origins, func(origin Origin) bool {
			_, has := origin.Labels[key]
			return has || origin.Unread
		})
		switch {
		case i < 0:
			copies.removed = append(copies.removed, key)
		case !origins[i].Unread:
			if copies.set == nil {
				copies.set = map[string]string{}
			}
			copies.set[key] = origins[i].Labels[key]
		}
	}
	return copies
}

// ApplyTo changes a group's labels, and its record of them.
func (c Copies) ApplyTo(group *metav1.ObjectMeta) {
	if len(c.set)+len(c.removed) == 0 {
		return
	}
	copied := sets.New(strings.FieldsFunc(group.Annotations[Annotation], func(r rune) bool { return r == ',' })...)
	for _, key := range c.removed {
		if copied.Has(key) {
			delete(group.Labels, key)
			copied.Delete(key)
		}
	}
	for key, value := range c.set {
		metav1.SetMetaDataLabel(group, key, value)
		copied.Insert(key)
	}
	if delete(group.Annotations, Annotation); len(copied) > 0 {
		metav1.SetMetaDataAnnotation(group, Annotation, strings.Join(sets.List(copied), ","))
	}
}

// AreOn reports whether ApplyTo would change nothing.
func (c Copies) AreOn(group *metav1.ObjectMeta) bool {
	record := group.Annotations[Annotation]
	applied := metav1.ObjectMeta{Labels: maps.Clone(group.Labels), Annotations: map[string]string{Annotation: record}}
	c.ApplyTo(&applied)
	return applied.Annotations[Annotation] == record && maps.Equal(applied.Labels, group.Labels)
}
