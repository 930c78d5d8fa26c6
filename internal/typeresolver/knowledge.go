package typeresolver

import (
	"maps"
	"slices"
	"time"

	"k8s.io/apimachinery/pkg/runtime/schema"
)

// removalMemory is how long discovery may still list a kind after its CRD was removed.
const removalMemory = time.Minute

// knowledge merges discovery with the watched CRDs and APIServices. Discovery
// lags behind both, and is incomplete while an API server starts, so wherever
// a CRD can be watched, the CRD decides.
type knowledge struct {
	discovered discovered
	crds       map[schema.GroupKind]servedType
	// crdsLive is false where CRDs cannot be watched.
	crdsLive   bool
	removedAt  map[schema.GroupKind]time.Time
	aggregated []schema.GroupVersion
}

// setDiscovered keeps the last good answer of each failed API version.
func (k *knowledge) setDiscovered(next discovered, now time.Time) {
	failed := k.failedVersions(next)
	for kind, old := range k.discovered.types {
		if _, ok := next.types[kind]; !ok && slices.Contains(failed, old.GVK().GroupVersion()) {
			next.types[kind] = old
		}
	}
	k.discovered = next
	maps.DeleteFunc(k.removedAt, func(_ schema.GroupKind, at time.Time) bool { return now.Sub(at) > removalMemory })
}

func (k *knowledge) setCRDs(next map[schema.GroupKind]servedType, now time.Time) {
	if k.removedAt == nil {
		k.removedAt = map[schema.GroupKind]time.Time{}
	}
	for kind := range k.crds {
		if _, ok := next[kind]; !ok {
			k.removedAt[kind] = now
		}
	}
	k.crds, k.crdsLive = next, true
}

// failedVersions adds the aggregated APIs that discovery does not mention.
func (k *knowledge) failedVersions(found discovered) []schema.GroupVersion {
	failed := slices.Clone(found.failed)
	for _, version := range k.aggregated {
		if !found.versions[version] {
			failed = append(failed, version)
		}
	}
	return failed
}

func (k *knowledge) snapshot() *Snapshot {
	types := map[schema.GroupKind]servedType{}
	maps.Copy(types, k.discovered.types)
	for kind := range k.removedAt {
		delete(types, kind)
	}
	for kind, defined := range k.crds {
		// Without their watch, CRDs yield to a discovery that names another version,
		// but not to one that lacks them: it may be older, or incomplete.
		if found, ok := types[kind]; k.crdsLive || !ok || found.Version == defined.Version {
			types[kind] = defined
		}
	}
	return newSnapshot(types, describeFailures(k.failedVersions(k.discovered)))
}
