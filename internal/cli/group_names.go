package cli

import (
	"context"
	"slices"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/util/validation"
	"k8s.io/client-go/metadata"

	"rollcall.dev/rollcall/internal/cli/query"
	"rollcall.dev/rollcall/internal/inventory"
	kpt "rollcall.dev/rollcall/pkg/apis/kpt/v1alpha1"
)

// resourcePrefix is how kubectl names a group.
const resourcePrefix = "resourcegroup.kpt.dev/"

var groupResource = kpt.GroupVersion.WithResource(kpt.Resource)

// groupsIn returns the groups that a command could name. It is for hints and
// completions, so on an error it gives none.
func (f *selectionFlags) groupsIn(ctx context.Context, c cluster, namespace string) []kpt.GroupRef {
	whole := selectionFlags{computedFlags: computedFlags{direct: f.direct, fallsBack: f.fallsBack}}
	if !whole.direct {
		if stored, err := c.list(ctx, groupResource, namespace); err == nil {
			return stored
		}
	}
	view, _ := whole.readerOf(c).Read(ctx, query.Selection{Namespace: namespace})
	// A source that cannot be read has a row such as release-*.
	return slices.DeleteFunc(slices.Clone(view.Roots), func(ref kpt.GroupRef) bool { return !isGroupName(ref.Name) })
}

// releasesIn returns the Helm releases of the namespace from their Secrets' labels, or none on an error.
func releasesIn(ctx context.Context, c cluster) (releases []kpt.GroupRef) {
	helm := inventory.Helm.Records
	secrets, _ := c.listMetadata(ctx, schema.GroupVersionResource{Version: "v1", Resource: "secrets"}, c.namespace,
		metav1.ListOptions{LabelSelector: helm.LabelSelector, FieldSelector: helm.FieldSelector})
	for i := range secrets {
		if release := (kpt.GroupRef{Namespace: c.namespace, Name: secrets[i].Labels["name"]}); isGroupName(release.Name) && !slices.Contains(releases, release) {
			releases = append(releases, release)
		}
	}
	return releases
}

func isGroupName(name string) bool { return len(validation.IsDNS1123Subdomain(name)) == 0 }

// list reads only names. An empty namespace means all.
func (c cluster) list(ctx context.Context, resource schema.GroupVersionResource, namespace string) ([]kpt.GroupRef, error) {
	items, err := c.listMetadata(ctx, resource, namespace, metav1.ListOptions{})
	refs := make([]kpt.GroupRef, len(items))
	for i := range items {
		refs[i] = kpt.GroupRef{Namespace: items[i].Namespace, Name: items[i].Name}
	}
	return refs, err
}

func (c cluster) listMetadata(ctx context.Context, resource schema.GroupVersionResource, namespace string, options metav1.ListOptions) ([]metav1.PartialObjectMetadata, error) {
	client, err := metadata.NewForConfig(c.config)
	if err != nil {
		return nil, err
	}
	list, err := client.Resource(resource).Namespace(namespace).List(ctx, options)
	if err != nil {
		return nil, err
	}
	return list.Items, nil
}
