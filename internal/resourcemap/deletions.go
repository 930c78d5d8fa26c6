package resourcemap

import (
	"cmp"

	"k8s.io/apimachinery/pkg/types"

	"rollcall.dev/rollcall/internal/kube/reflector"
)

const deletionsKept = 512

// deletions has the versions of at least the last deletionsKept deletions of a kind.
// An object can come and go between two views, or before any group lists it.
type deletions struct {
	newer, older map[types.NamespacedName]reflector.Version
}

func (d *deletions) add(key types.NamespacedName, version reflector.Version) {
	if d.newer == nil || len(d.newer) >= deletionsKept {
		d.newer, d.older = map[types.NamespacedName]reflector.Version{}, d.newer
	}
	d.newer[key] = version
}

// of returns 0 if none is known.
func (d *deletions) of(key types.NamespacedName) reflector.Version {
	return cmp.Or(d.newer[key], d.older[key])
}
