package engine

import (
	"context"

	"github.com/go-logr/logr"
	"k8s.io/client-go/rest"

	"rollcall.dev/rollcall/internal/groupstore"
	"rollcall.dev/rollcall/internal/kube"
	"rollcall.dev/rollcall/internal/kube/reflector"
	kpt "rollcall.dev/rollcall/pkg/apis/kpt/v1alpha1"
)

// ClusterGroups is the Source and Sink for the ResourceGroups that a cluster stores.
type ClusterGroups struct {
	Client rest.Interface
	// Namespace is empty for all namespaces.
	Namespace string
	Log       logr.Logger
}

// Follow implements Source.
func (c ClusterGroups) Follow(ctx context.Context, store *groupstore.Store) error {
	feed := reflector.NewFeed(c.Client, groupstore.Target(c.Namespace), store.Prepare)
	return reflector.New(feed, store, reflector.Options{Log: c.Log}).Start(ctx)
}

// WriteStatus implements Sink. It sends no spec, which the status subresource ignores.
func (c ClusterGroups) WriteStatus(ctx context.Context, group *kpt.ResourceGroup, status kpt.ResourceGroupStatus) (string, error) {
	update := &struct {
		kpt.ResourceGroup
		// An empty status is sent too: kpt's CRD requires observedGeneration.
		Status kpt.ResourceGroupStatus `json:"status"`
	}{ResourceGroup: kpt.ResourceGroup{ObjectMeta: group.ObjectMeta}, Status: status}
	update.SetGroupVersionKind(kpt.GroupVersion.WithKind(kpt.Kind))
	return kube.NewWriter(c.Client, kpt.GroupVersion.WithResource(kpt.Resource)).UpdateStatus(ctx, update)
}
