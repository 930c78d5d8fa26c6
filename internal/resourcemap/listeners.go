package resourcemap

import (
	"hash/maphash"
	"slices"

	"k8s.io/apimachinery/pkg/types"
)

var listenerSeed = maphash.MakeSeed()

// listeners has a group once for each time that it lists an object. It goes by a hash of the
// object's key, which is a quarter of the size: a collision could only touch a group needlessly.
type listeners struct {
	// Most objects have one listener. others has any further ones.
	first  map[uint64]*group
	others map[uint64][]*group
}

func newListeners() listeners {
	return listeners{first: map[uint64]*group{}, others: map[uint64][]*group{}}
}

func (l listeners) add(key types.NamespacedName, g *group) {
	if hash := maphash.Comparable(listenerSeed, key); l.first[hash] == nil {
		l.first[hash] = g
	} else {
		l.others[hash] = append(l.others[hash], g)
	}
}

// remove takes a group that was added, and reports whether it was the last.
func (l listeners) remove(key types.NamespacedName, g *group) (last bool) {
	hash := maphash.Comparable(listenerSeed, key)
	others := l.others[hash]
	if len(others) == 0 {
		delete(l.first, hash)
		return true
	}
	end := len(others) - 1
	if l.first[hash] == g {
		l.first[hash] = others[end]
	} else {
		others[slices.Index(others, g)] = others[end]
	}
	if others[end], l.others[hash] = nil, others[:end]; end == 0 {
		delete(l.others, hash)
	}
	return false
}

// of returns a new slice.
func (l listeners) of(key types.NamespacedName) []*group {
	hash := maphash.Comparable(listenerSeed, key)
	if l.first[hash] == nil {
		return nil
	}
	return append([]*group{l.first[hash]}, l.others[hash]...)
}
