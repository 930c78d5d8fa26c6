package reflector

import (
	"context"
	"time"

	"k8s.io/apimachinery/pkg/fields"
	"k8s.io/apimachinery/pkg/types"
)

const getTimeout = 30 * time.Second

// Get reads one of the target's objects as it is now. It needs no permission but that to list.
func (f Feed[T]) Get(ctx context.Context, key types.NamespacedName) (value T, found bool, err error) {
	ctx, cancel := context.WithTimeout(ctx, getTimeout)
	defer cancel()
	byName := fields.OneTermEqualSelector("metadata.name", key.Name).String()
	if f.target.FieldSelector != "" {
		byName += "," + f.target.FieldSelector
	}
	f.target.Namespace, f.target.FieldSelector = key.Namespace, byName
	_, err = f.List(ctx, func(_ types.NamespacedName, listed T) { value, found = listed, true })
	return value, found, err
}
