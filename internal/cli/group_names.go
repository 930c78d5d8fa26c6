package cli

import (
	"context"
	"slices"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/util/validation"
	"k8s.io/client-go/metadata"

	"rollcall.dev/rollcall/internal/cli/query"
	kpt "rollcall.dev/rollcall/pkg/apis/kpt/v1alpha1"
)

// resourcePrefix is how kubectl names a group.
const resourcePrefix = "resourcegroup.kpt.dev/"

var groupResource = kpt.GroupVersion.WithResource(kpt.Resource)

// groupsIn returns the groups that a command could name. It is for hints and
// completions, so on an error it gives none.
func (f *selectionFlags) groupsIn(ctx context.Context, c cluster, namespace string) []kpt.GroupRef {
	whole := selectionFlags{computedFlags: computedFlags{direct: f.direct || f.release != "", fallsBack: f.fallsBack}}
	if !whole.direct {
		if stored, err := c.list(ctx, groupResource, namespace); err == nil {
			return stored
		}
	}
	view, _ := whole.readerOf(c).Read(ctx, query.Selection{Namespace: namespace})
	// A source that cannot be read has a row such as release-*.
	return slices.DeleteFunc(slices.Clone(view.Roots), func(ref kpt.GroupRef) bool { return !isGroupName(ref.Name) })
}

func isGroupName(name string) bool { return len(validation.IsDNS1123Subdomain(name)) == 0 }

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
