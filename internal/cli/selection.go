package cli

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/spf13/cobra"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/util/validation"

	"rollcall.dev/rollcall/internal/cli/query"
	"rollcall.dev/rollcall/internal/groupstatus"
	kpt "rollcall.dev/rollcall/pkg/apis/kpt/v1alpha1"
)

// selectionFlags say which groups a command is about.
type selectionFlags struct {
	names         []kpt.GroupRef
	selector      string
	allNamespaces bool
	computedFlags
}

func (f *selectionFlags) addTo(cmd *cobra.Command) {
	f.computedFlags.addTo(cmd)
	f.addSelectorsTo(cmd)
}

// addSelectorsTo is for a command that reads only stored groups.
func (f *selectionFlags) addSelectorsTo(cmd *cobra.Command) {
	cmd.Flags().StringVarP(&f.selector, "selector", "l", "", "Select groups by label, as in app=shop,tier!=test")
	cmd.Flags().BoolVarP(&f.allNamespaces, "all-namespaces", "A", false, "Select groups in all namespaces")
}

func (f *selectionFlags) parse(args []string) error {
	if len(args) > 0 && f.selector != "" {
		return errors.New("give names or -l, not both")
	}
	if len(args) > 0 && f.allNamespaces {
		return errors.New("a name needs one namespace: use -n or NAMESPACE/NAME in place of -A")
	}
	if _, err := labels.Parse(f.selector); err != nil {
		return fmt.Errorf("invalid selector %q: %w", f.selector, err)
	}
	for _, arg := range args {
		ref, err := parseGroupName(arg)
		if err != nil {
			return err
		}
		f.names = append(f.names, ref)
	}
	return nil
}

// parseGroupName takes NAME, NAMESPACE/NAME as we print it, or rg/NAME as kubectl does.
func parseGroupName(arg string) (kpt.GroupRef, error) {
	ref := kpt.GroupRef{Name: strings.TrimSpace(arg)}
	if prefix, name, ok := strings.Cut(ref.Name, "/"); ok {
		ref = kpt.GroupRef{Namespace: prefix, Name: name}
		if groupstatus.IsSubgroup(kpt.ObjectRef{Kind: strings.TrimSuffix(prefix, "."+kpt.GroupVersion.Group)}) {
			ref.Namespace = ""
		}
	}
	if strings.Contains(ref.Namespace, ".") || ref.Namespace != strings.ToLower(ref.Namespace) {
		return ref, fmt.Errorf("%q cannot be a namespace: %s", ref.Namespace, objectHint(arg))
	}
	if len(validation.IsDNS1123Subdomain(ref.Name)) > 0 || (ref.Namespace != "" && len(validation.IsDNS1123Label(ref.Namespace)) > 0) {
		return ref, fmt.Errorf("%q cannot be the name of a group", arg)
	}
	return ref, nil
}

func (f *selectionFlags) in(c cluster, subgroups bool) query.Selection {
	selection := query.Selection{Namespace: c.namespace, Selector: f.selector, Subgroups: subgroups}
	if f.allNamespaces {
		selection.Namespace = ""
	}
	for _, ref := range f.names {
		if ref = c.qualify(ref); !slices.Contains(selection.Names, ref) {
			selection.Names = append(selection.Names, ref)
		}
	}
	return selection
}

// namesGroups reports whether the user has said which groups, and not only where to look.
func (f *selectionFlags) namesGroups() bool { return len(f.names) > 0 }

// nothingFound says what was looked for. An empty namespace is left unsaid.
func (f *selectionFlags) nothingFound(namespace string) string {
	text := "no group found"
	if f.selector != "" {
		text = "no group matches " + f.selector
	}
	if namespace != "" && !f.allNamespaces {
		text += " in namespace " + namespace
	}
	return text
}

// refuseEmpty catches an unset shell variable, which would turn a check off.
func refuseEmpty(cmd *cobra.Command, flag string) error {
	if given := cmd.Flags().Lookup(flag); given.Changed && strings.TrimSpace(given.Value.String()) == "" {
		return fmt.Errorf("--%s is empty: is a variable not set?", flag)
	}
	return nil
}
