package related

import (
	"cmp"
	"slices"
	"strings"
	"unique"

	"rollcall.dev/rollcall/internal/field"
)

// labelSet holds "key=value" for each label, sorted. Each is also a query key.
type labelSet []string

func labelSetOf(labels field.Map) labelSet {
	if len(labels) == 0 {
		return nil
	}
	set := make(labelSet, 0, len(labels))
	for key := range labels {
		set = append(set, unique.Make(key+"="+labels.String(key)).Value())
	}
	slices.Sort(set)
	return set
}

func (s labelSet) String() string { return strings.Join(s, ",") }

// narrowLabels tend to be shared by the fewest pods, the last by fewest of all.
var narrowLabels = []string{"app.kubernetes.io/instance", "app.kubernetes.io/name", "k8s-app", "name", "app", "statefulset.kubernetes.io/pod-name"}

// queryKey is the label of a selector by which to look for what it matches.
func (s labelSet) queryKey() string {
	narrowness := func(label string) int {
		key, _, _ := strings.Cut(label, "=")
		return slices.Index(narrowLabels, key)
	}
	return slices.MaxFunc(s, func(a, b string) int { return cmp.Compare(narrowness(a), narrowness(b)) })
}

// selectable is all that a Service sees of a pod, or of a template for one.
type selectable struct {
	labels labelSet
	// ports are the names of its containers' ports.
	ports []string
}

func selectableOf(pod field.Map) selectable {
	s := selectable{labels: labelSetOf(pod.Map("metadata", "labels"))}
	sidecars := slices.DeleteFunc(pod.Map("spec").Maps("initContainers"), func(c field.Map) bool { return c.String("restartPolicy") != "Always" })
	for _, container := range append(pod.Map("spec").Maps("containers"), sidecars...) {
		for _, port := range container.Maps("ports") {
			if name := port.String("name"); name != "" {
				s.ports = append(s.ports, portName(name, port))
			}
		}
	}
	return s
}

// portName has the protocol too, unless that is TCP: a Service's port must match both.
func portName(name string, port field.Map) string {
	if protocol := cmp.Or(port.String("protocol"), "TCP"); protocol != "TCP" {
		name += "/" + protocol
	}
	return unique.Make(name).Value()
}

func (s selectable) matches(selector labelSet) bool {
	return !slices.ContainsFunc(selector, func(label string) bool { return !slices.Contains(s.labels, label) })
}

func (s selectable) hasPort(name string) bool { return slices.Contains(s.ports, name) }

// SameUnder implements Partial: a pod that turns ready or crashes is no news to a Service.
func (p *pod) SameUnder(key string, before Object) bool {
	old, ok := before.(*pod)
	return ok && slices.Contains(p.labels, key) && p.deleting == old.deleting && slices.Equal(p.labels, old.labels) && slices.Equal(p.ports, old.ports)
}
