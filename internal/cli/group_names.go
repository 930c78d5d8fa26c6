package cli

import (
	"context"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/client-go/metadata"

	kpt "rollcall.dev/rollcall/pkg/apis/kpt/v1alpha1"
)

// resourcePrefix is how kubectl names a group.
const resourcePrefix = "resourcegroup.kpt.dev/"

var groupResource = kpt.GroupVersion.WithResource(kpt.Resource)

// groupsIn returns the groups that a command could name. It is for hints and
// completions, so on an error it gives none.
func (f *selectionFlags) groupsIn(ctx context.Context, c cluster, namespace string) []kpt.GroupRef {
	stored, _ := c.list(ctx, groupResource, namespace)
	return stored
}

// list reads only names. An empty namespace means all.
func (c cluster) list(ctx context.Context, resource schema.GroupVersionResource, namespace string) ([]kpt.GroupRef, error) {
	client, err := metadata.NewForConfig(c.config)
	if err != nil {
		return nil, err
	}
	list, err := client.Resource(resource).Namespace(namespace).List(ctx, metav1.ListOptions{})
	if err != nil {
		return nil, err
	}
	refs := make([]kpt.GroupRef, len(list.Items))
	for i := range list.Items {
		refs[i] = kpt.GroupRef{Namespace: list.Items[i].Namespace, Name: list.Items[i].Name}
	}
	return refs, nil
}
