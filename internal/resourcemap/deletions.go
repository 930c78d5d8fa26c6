package resourcemap

import (
	"cmp"
	"maps"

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

// forgetAfter drops the deletions that a restore of etcd has undone.
func (d *deletions) forgetAfter(listed reflector.Version) {
	undone := func(_ types.NamespacedName, version reflector.Version) bool { return listed != 0 && version > listed }
	maps.DeleteFunc(d.newer, undone)
	maps.DeleteFunc(d.older, undone)
}

// of returns 0 if none is known.
func (d *deletions) of(key types.NamespacedName) reflector.Version {
	return cmp.Or(d.newer[key], d.older[key])
}
