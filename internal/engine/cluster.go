package engine

import (
	"context"

	"github.com/go-logr/logr"
	"k8s.io/client-go/rest"

	"rollcall.dev/rollcall/internal/groupstore"
	"rollcall.dev/rollcall/internal/heartbeat"
	"rollcall.dev/rollcall/internal/kube"
	"rollcall.dev/rollcall/internal/kube/reflector"
	kpt "rollcall.dev/rollcall/pkg/apis/kpt/v1alpha1"
)

// ClusterGroups is the Source and Sink for the ResourceGroups that a cluster stores.
type ClusterGroups struct {
	Client rest.Interface
	// Namespace is empty for all namespaces.
	Namespace string
	// Heartbeat, if set, is the one that each written status leads its readers to.
	Heartbeat *heartbeat.Sender
	Log       logr.Logger
}

// Follow implements Source.
func (c ClusterGroups) Follow(ctx context.Context, store *groupstore.Store) error {
	prepare := store.Prepare
	if c.Heartbeat != nil {
		adopt := c.Heartbeat.Adopter()
		prepare = func(group *kpt.ResourceGroup) *groupstore.Group {
			adopt(group)
			return store.Prepare(group)
		}
	}
	feed := groupstore.Feed(c.Client, c.Namespace, prepare)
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
	writer := kube.NewWriter(c.Client, kpt.GroupVersion.WithResource(kpt.Resource))
	if c.Heartbeat != nil {
		writer = writer.As(c.Heartbeat.FieldManager())
	}
	return writer.UpdateStatus(ctx, update)
}
