package cli

import (
	"context"
	"errors"
	"fmt"
	"regexp"
	"strings"

	"github.com/spf13/cobra"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/client-go/discovery"
	"k8s.io/client-go/metadata"
	"k8s.io/client-go/rest"

	"rollcall.dev/rollcall/internal/cli/ownership"
	"rollcall.dev/rollcall/internal/cli/query"
	"rollcall.dev/rollcall/internal/groupstatus"
	"rollcall.dev/rollcall/internal/tree"
	"rollcall.dev/rollcall/internal/typeresolver"
	kpt "rollcall.dev/rollcall/pkg/apis/kpt/v1alpha1"
)

func (a *app) ownerCommand() *cobra.Command {
	var output format
	cmd := &cobra.Command{
		Use:   "owner KIND/NAME",
		Short: "Show which groups list an object, and which one owns it",
		Long: `Show which groups list an object, and which one owns it. Owner references are
followed upward, so a pod leads to the groups of its Deployment.`,
		Example: `  # Whose pod is this?
  kubectl rollcall owner pod/web-6b7f9c5d4-x2x8k -n shop

  # A kind that several API groups have
  kubectl rollcall owner certificates.cert-manager.io/web`,
		ValidArgsFunction: a.completeMembers,
		RunE: func(cmd *cobra.Command, args []string) error {
			object, err := parseObject(args)
			if err != nil {
				return err
			}
			return a.owner(cmd.Context(), object, output)
		},
	}
	addFormatFlag(cmd, &output)
	return cmd
}

var versionPrefix = regexp.MustCompile(`^v\d+((alpha|beta)\d+)?\.`)

// parseObject takes kubectl's KIND[.VERSION][.GROUP], then a slash or a space, then NAME.
func parseObject(args []string) (kpt.ObjectRef, error) {
	typed := strings.Join(args, "/")
	kind, name, _ := strings.Cut(typed, "/")
	if kind == "" || name == "" || strings.Contains(name, "/") {
		return kpt.ObjectRef{}, fmt.Errorf("expected one KIND/NAME, such as deployment/web, got %q", typed)
	}
	kind, group, _ := strings.Cut(kind, ".")
	return kpt.ObjectRef{Group: versionPrefix.ReplaceAllString(group, ""), Kind: kind, Name: name}, nil
}

func (a *app) owner(ctx context.Context, object kpt.ObjectRef, output format) error {
	cluster, err := a.currentCluster()
	if err != nil {
		return err
	}
	finder, err := newFinder(ctx, cluster.config)
	if err != nil {
		return err
	}
	groups, err := a.readableGroups(ctx, cluster)
	if err != nil {
		return err
	}
	object.Namespace = cluster.namespace
	lineage := finder.Lineage(ctx, object)
	listings := finder.Listings(lineage, groups)
	if len(listings) == 0 && lineage[0].Err != nil {
		return lineage[0].Err
	}
	if last := lineage[len(lineage)-1]; last.Err != nil {
		a.say("note", fmt.Sprintf("cannot read %s, so its owner is not known: %v", tree.ObjectName(last.ObjectRef), last.Err))
	}
	return printItems(a.stdout, output, listings, func() string { return describeOwners(a.stdout.style(), lineage, listings) })
}

func newFinder(ctx context.Context, config *rest.Config) (ownership.Finder, error) {
	discoveryClient, discoveryErr := discovery.NewDiscoveryClientForConfig(config)
	metadataClient, metadataErr := metadata.NewForConfig(config)
	if err := errors.Join(discoveryErr, metadataErr); err != nil {
		return ownership.Finder{}, err
	}
	types, err := typeresolver.Discover(ctx, discoveryClient)
	return ownership.Finder{Types: types, Metadata: metadataClient}, err
}

// readableGroups looks everywhere if it may, since a group can list objects of any namespace.
func (a *app) readableGroups(ctx context.Context, c cluster) ([]*groupstatus.Group, error) {
	view, err := c.client.Read(ctx, query.Selection{})
	if apierrors.IsForbidden(err) {
		if view, err = c.client.Read(ctx, query.Selection{Namespace: c.namespace}); err == nil {
			a.say("note", "searched only the namespace "+c.namespace+": you may not list groups in all of them")
		}
	}
	return view.Groups(), err
}

func describeOwners(style tree.Style, lineage []ownership.Object, listings []ownership.Listing) string {
	var text strings.Builder
	for depth, object := range lineage {
		if depth > 0 {
			text.WriteString(strings.Repeat("   ", depth-1) + "└─ belongs to ")
		}
		text.WriteString(tree.ObjectName(object.ObjectRef) + "\n")
	}
	if len(listings) == 0 {
		return text.String() + "\nNo group lists it.\n"
	}
	rows := make([][]string, len(listings))
	for i, listing := range listings {
		rows[i] = []string{listing.Namespace + "/" + listing.Name, tree.ObjectName(listing.Member), string(listing.Status), ""}
	}
	table := style.Table([]string{"GROUP", "LISTS", tree.StatusColumn, ""}, rows)
	return text.String() + "\n" + table + "\n" + tree.Plain(ownerSentence(lineage, listings[0])) + "\n"
}

func ownerSentence(lineage []ownership.Object, first ownership.Listing) string {
	if first.Owner {
		return fmt.Sprintf("Owned by %s/%s.", first.Namespace, first.Name)
	}
	for _, object := range lineage {
		if object.Inventory() != "" {
			return fmt.Sprintf("Owned by the inventory %s, which is none of these groups.", object.Inventory())
		}
	}
	if lineage[len(lineage)-1].Err != nil {
		return "Its owner is not known."
	}
	return "No annotation or label on it names one of these as its owner."
}
