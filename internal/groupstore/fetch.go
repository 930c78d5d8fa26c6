package groupstore

import (
	"context"

	"k8s.io/apimachinery/pkg/types"
	"k8s.io/client-go/rest"

	"rollcall.dev/rollcall/internal/kube/reflector"
)

// Fetch reads the whole of a group from the cluster, and does not store it. It returns nil if there is none.
func (s *Store) Fetch(ctx context.Context, client rest.Interface, key types.NamespacedName) (*Group, error) {
	group, _, err := reflector.NewFeed(client, Target(""), s.whole).Get(ctx, key)
	return group, err
}
