package reflector

import (
	"context"
	"time"

	"k8s.io/apimachinery/pkg/fields"
	"k8s.io/apimachinery/pkg/types"
)

const getTimeout = 30 * time.Second

// Named narrows a target to the objects of one name.
func (t Target) Named(name string) Target {
	byName := fields.OneTermEqualSelector("metadata.name", name).String()
	if t.FieldSelector != "" {
		byName += "," + t.FieldSelector
	}
	t.FieldSelector = byName
	return t
}

// Get reads one of the target's objects as it is now. It needs no permission but that to list.
func (f Feed[T]) Get(ctx context.Context, key types.NamespacedName) (value T, found bool, err error) {
	ctx, cancel := context.WithTimeout(ctx, getTimeout)
	defer cancel()
	f.target = f.target.Named(key.Name)
	f.target.Namespace = key.Namespace
	_, err = f.List(ctx, func(_ types.NamespacedName, listed T) { value, found = listed, true })
	return value, found, err
}
