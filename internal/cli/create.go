package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/spf13/cobra"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/util/wait"
	"k8s.io/client-go/util/retry"

	"rollcall.dev/rollcall/internal/cli/query"
	"rollcall.dev/rollcall/internal/groupstatus"
	"rollcall.dev/rollcall/internal/podtemplate"
	"rollcall.dev/rollcall/internal/tree"
	kpt "rollcall.dev/rollcall/pkg/apis/kpt/v1alpha1"
)

const (
	dryRunNone   = "none"
	dryRunClient = "client"
	dryRunServer = "server"
)

var dryRunModes = []string{dryRunNone, dryRunClient, dryRunServer}

// saveRetries outlasts a controller that writes the group's status as fast as it can.
var saveRetries = wait.Backoff{Steps: 12, Duration: 10 * time.Millisecond, Factor: 1.5, Jitter: 0.5}

type createOptions struct {
	manifests inputFlags
	revision  string
	labels    []string
	dryRun    string
	format    format
}

func (a *app) createCommand() *cobra.Command {
	var options createOptions
	cmd := &cobra.Command{
		Use:   "create NAME (-f FILE|DIR|- | -k DIR)",
		Short: "Create or update a group from manifests",
		Long: `Create or update a group whose members are the objects in some manifests.

The objects themselves are not applied. A group that Config Sync, kpt or a
mirror keeps is never overwritten.`,
		Example: `  # After applying a directory
  kubectl apply -f deploy/
  kubectl rollcall create shop -f deploy/ --revision "$(git rev-parse HEAD)"

  # Print the group for a chart, with no cluster
  helm template shop ./chart | kubectl rollcall create shop -f - --dry-run -o yaml`,
		ValidArgsFunction: a.completeStoredGroup,
		RunE: func(cmd *cobra.Command, args []string) error {
			if err := cmp.Or(refuseEmpty(cmd, "kustomize"), options.validate(args), refuseEmpty(cmd, "revision")); err != nil {
				return err
			}
			return a.create(cmd.Context(), args[0], options)
		},
	}
	options.manifests.addTo(cmd)
	cmd.Flags().StringVar(&options.revision, "revision", "", "The revision of the manifests, such as a commit hash, for wait --revision")
	cmd.Flags().StringArrayVar(&options.labels, "label", nil, "A label for the group, as KEY=VALUE; may be repeated")
	cmd.Flags().StringVar(&options.dryRun, "dry-run", dryRunNone, "Change nothing: client needs no cluster, server also makes every check")
	cmd.Flags().Lookup("dry-run").NoOptDefVal = dryRunClient
	completeFlag(cmd, "dry-run", cobra.FixedCompletions(dryRunModes, cobra.ShellCompDirectiveNoFileComp))
	addFormatFlag(cmd, &options.format)
	return cmd
}

func (o *createOptions) validate(args []string) error {
	switch {
	case len(args) != 1:
		return fmt.Errorf("expected one NAME for the group, got %d arguments; put -f before each file", len(args))
	case !isGroupName(args[0]):
		return fmt.Errorf("%q cannot name a group: use at most 253 lower-case letters, digits, '-' and '.'", args[0])
	case !slices.Contains(dryRunModes, o.dryRun):
		return fmt.Errorf("--dry-run must be one of %s", strings.Join(dryRunModes, ", "))
	default:
		return o.manifests.validate()
	}
}

func (a *app) create(ctx context.Context, name string, options createOptions) error {
	namespace, err := a.namespace()
	if err != nil {
		return err
	}
	given, err := parseLabels(options.labels)
	if err != nil {
		return err
	}
	defer tightenHeap()()
	members, err := a.input(options.manifests).Members(kpt.GroupRef{Namespace: namespace, Name: name})
	if err != nil {
		return err
	}
	group := &kpt.ResourceGroup{
		TypeMeta:   metav1.TypeMeta{APIVersion: kpt.GroupVersion.String(), Kind: kpt.Kind},
		ObjectMeta: metav1.ObjectMeta{Namespace: namespace, Name: name, Labels: given},
	}
	refs, templates := make([]kpt.ObjectRef, len(members)), make([]podtemplate.Digest, len(members))
	for i, member := range members {
		refs[i], templates[i] = member.Ref, member.Template
	}
	setContents(group, refs, strings.TrimSpace(options.revision), podtemplate.Declare(templates))

	result := "created"
	if options.dryRun != dryRunClient {
		if result, err = a.save(ctx, group, options.dryRun == dryRunServer); err != nil {
			return err
		}
	} else if storedSize(group) > maxStoredBytes {
		a.say("warning", tooLarge(group).Error())
	}
	if options.format.structured() {
		return printInParts(a.stdout, options.format, "resources", group.Spec.Resources, func(members []kpt.ObjectRef) *kpt.ResourceGroup {
			part := *group
			part.Spec.Resources = members
			return &part
		})
	}
	suffix := map[string]string{dryRunClient: " (dry run)", dryRunServer: " (server dry run)"}[options.dryRun]
	a.stdout.print(fmt.Sprintf("%s%s %s%s\n", resourcePrefix, name, result, suffix))
	return nil
}

// setContents also clears an old revision, which would vouch for the new members.
func setContents(group *kpt.ResourceGroup, members []kpt.ObjectRef, revision, templates string) {
	if delete(group.Annotations, podtemplate.Annotation); revision != "" && templates != "" {
		metav1.SetMetaDataAnnotation(&group.ObjectMeta, podtemplate.Annotation, templates)
	}
	spec := &group.Spec
	spec.Resources = members
	if spec.Descriptor == nil && revision != "" {
		spec.Descriptor = &kpt.Descriptor{}
	}
	if spec.Descriptor != nil {
		spec.Descriptor.Revision = revision
	}
}

// save returns what it did in kubectl's words, and leaves the saved spec in group.
func (a *app) save(ctx context.Context, group *kpt.ResourceGroup, dryRun bool) (result string, err error) {
	cluster, err := a.currentCluster()
	if err != nil {
		return "", err
	}
	wanted := groupstatus.NewGroup(group.DeepCopy())
	lostRace := func(err error) bool { return apierrors.IsConflict(err) || apierrors.IsAlreadyExists(err) }
	err = retry.OnError(saveRetries, lostRace, func() (err error) {
		group.Spec, result, err = saveOnce(ctx, cluster.client, wanted, dryRun)
		return err
	})
	return result, err
}

func saveOnce(ctx context.Context, client *query.Client, wanted *groupstatus.Group, dryRun bool) (kpt.ResourceGroupSpec, string, error) {
	existing, err := client.Get(ctx, wanted.Ref())
	switch {
	case err != nil:
		return wanted.Spec, "", err
	case existing == nil:
		return wanted.Spec, "created", store(ctx, client, wanted.ResourceGroup, dryRun)
	case tree.Writer(existing) != "":
		return wanted.Spec, "", fmt.Errorf("the group %s/%s is kept by %s, so it is left as it is: choose another name",
			existing.Namespace, existing.Name, tree.Writer(existing))
	case existing.DeletionTimestamp != nil:
		return wanted.Spec, "", errors.New("a group of that name is being deleted: try again when it is gone")
	case slices.Equal(existing.Spec.Resources, wanted.Spec.Resources) && existing.Revision() == wanted.Revision() &&
		existing.Annotations[podtemplate.Annotation] == wanted.Annotations[podtemplate.Annotation] &&
		labels.SelectorFromValidatedSet(wanted.Labels).Matches(labels.Set(existing.Labels)):
		return existing.Spec, "unchanged", nil
	}
	updated := existing.DeepCopy()
	updated.Labels = labels.Merge(updated.Labels, wanted.Labels)
	setContents(updated, wanted.Spec.Resources, wanted.Revision(), wanted.Annotations[podtemplate.Annotation])
	return updated.Spec, "configured", store(ctx, client, updated, dryRun)
}
