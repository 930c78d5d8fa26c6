package related

import (
	"slices"
	"strconv"
	"strings"

	appsv1 "k8s.io/api/apps/v1"
)

// A Service selects one pod of a StatefulSet by these labels, which no template has.
const (
	podNameLabel  = appsv1.StatefulSetPodNameLabel + "="
	podIndexLabel = appsv1.PodIndexLabel + "="
)

// ordinals are the numbers of a StatefulSet's pods.
type ordinals struct {
	// prefix is a pod's name without its number.
	prefix          string
	start, replicas int64
}

// give reports whether one of the pods gets a label. A set that is scaled to zero may have had any number. o may be nil.
func (o *ordinals) give(label string) bool {
	if o == nil {
		return false
	}
	number := strings.TrimPrefix(strings.TrimPrefix(label, podNameLabel+o.prefix), podIndexLabel)
	ordinal, err := strconv.ParseInt(number, 10, 64)
	return err == nil && (o.replicas == 0 || o.start <= ordinal && ordinal < o.start+o.replicas)
}

// templateKey is queryKey for finding templates.
func (s labelSet) templateKey() string {
	if key := s.queryKey(); strings.HasPrefix(key, podNameLabel) {
		return strings.TrimRight(key, "0123456789")
	}
	if shared := slices.DeleteFunc(slices.Clone(s), func(label string) bool { return strings.HasPrefix(label, podIndexLabel) }); len(shared) > 0 {
		return shared.queryKey()
	}
	return s.queryKey()
}
