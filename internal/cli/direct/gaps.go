package direct

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/types"

	"rollcall.dev/rollcall/internal/cli/query"
	"rollcall.dev/rollcall/internal/controllers/mirror"
	"rollcall.dev/rollcall/internal/groupstatus"
	"rollcall.dev/rollcall/internal/inventory"
	"rollcall.dev/rollcall/internal/kube/reflector"
	kpt "rollcall.dev/rollcall/pkg/apis/kpt/v1alpha1"
)

const (
	helmAdvice = "Helm keeps its releases in Secrets, which the view role cannot read. Ask for list and watch on secrets, " +
		"or give the chart's objects: helm template NAME CHART | kubectl rollcall wait -f - --skip-kinds Secret"
	secretsAdvice = "Secrets that you may not read are Unknown, and the view role reads none. Ask for list and watch on secrets, " +
		"or give the manifests with -f or -k and add --skip-kinds Secret"
	rulesNote = "the cluster's HealthRules do not count, since you may not list healthrules.rollcall.dev"
)

// gap is a place that groups come from, and that cannot be read. It is an error about any group that may be there.
type gap struct {
	// Source is nil for stored groups.
	mirror.Scope
	health reflector.Health
	// only is set if the gap is one group, of which this much can be decoded.
	only *kpt.ResourceGroup
	// labels is true if the gap hides no group, but the labels that groups inherit
	// from their namespace, and selects if the selection's groups depend on those.
	labels, selects bool
}

type gaps []gap

func gapsOf(listings []listing, outcome mirror.Outcome) (all gaps) {
	for _, listed := range listings {
		if !listed.health.Readable() {
			all = append(all, gap{Scope: mirror.Scope{Namespace: listed.namespace}, health: listed.health})
		}
		all = append(all, listed.undecodable...)
	}
	for records, health := range outcome.Unread {
		all = append(all, gap{Scope: records, health: health})
	}
	// A source comes first: it says more about a group of its own.
	slices.SortFunc(all, func(a, b gap) int {
		return cmp.Or(cmp.Compare(b.prefix(), a.prefix()), cmp.Compare(a.Namespace, b.Namespace), cmp.Compare(a.pattern().Name, b.pattern().Name))
	})
	return all
}

// hiding returns a gap in which the group may be.
func (all gaps) hiding(key types.NamespacedName) (gap, bool) {
	for _, g := range all {
		if !g.labels && inNamespace(g.Namespace, key) && strings.HasPrefix(key.Name, g.prefix()) && (g.only == nil || g.only.Name == key.Name) {
			return g, true
		}
	}
	return gap{}, false
}

func (g gap) prefix() string {
	if g.Source == nil {
		return ""
	}
	return g.Source.Prefix()
}

// isIn reports whether a selection without names would have the gap's groups.
func (g gap) isIn(selection query.Selection) bool {
	if g.labels {
		return g.selects
	}
	if g.only == nil {
		return g.Namespace == selection.Namespace
	}
	selector, err := labels.Parse(selection.Selector)
	return err == nil && inNamespace(selection.Namespace, objectKey(g.only)) && selector.Matches(labels.Set(g.only.Labels))
}

// pattern stands for all the groups in the gap. No other group can have that name.
func (g gap) pattern() kpt.GroupRef {
	if g.only != nil {
		return kpt.GroupRef{Namespace: g.Namespace, Name: g.only.Name}
	}
	return kpt.GroupRef{Namespace: g.Namespace, Name: g.prefix() + "*"}
}

func (g gap) forbidden() bool { return g.health.Reason == reflector.ReasonForbidden }

func (g gap) Error() string { return g.health.Message }

func (g gap) note() string {
	what, where := "ResourceGroups", "in all namespaces"
	if g.Source != nil {
		what = "the source " + g.Source.Name
	}
	if g.only != nil {
		what = "the group " + g.only.Name
	}
	if g.labels {
		what = "the labels that groups inherit"
	}
	if g.Namespace != "" {
		where = "in namespace " + g.Namespace
	}
	note := fmt.Sprintf("cannot read %s %s: %s", what, where, g.health.Message)
	switch {
	case g.forbidden() && g.Namespace == "":
		return note + ". If your rights are in one namespace, use -n in place of -A"
	case g.forbidden() && g.Source == inventory.Helm:
		return note + ". " + helmAdvice
	default:
		return note
	}
}

func hasForbiddenSecret(group *groupstatus.Group) bool {
	return slices.ContainsFunc(group.Entries, func(entry groupstatus.Entry) bool {
		return entry.Status == kpt.Unknown && entry.Group == "" && strings.EqualFold(entry.Kind, "Secret") &&
			groupstatus.Explain(entry.ResourceStatus).Reason == reflector.ReasonForbidden
	})
}
