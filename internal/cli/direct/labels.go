package direct

import (
	"slices"

	"k8s.io/apimachinery/pkg/labels"

	"rollcall.dev/rollcall/internal/cli/query"
	"rollcall.dev/rollcall/internal/controllers/mirror"
	"rollcall.dev/rollcall/internal/kube/reflector"
	"rollcall.dev/rollcall/internal/ownerlabels"
	kpt "rollcall.dev/rollcall/pkg/apis/kpt/v1alpha1"
)

// labelsAskedFor are the keys that the user shows or selects by. A computed group would have no label otherwise.
func labelsAskedFor(shown []string, selector string) ownerlabels.Keys {
	keys := slices.Clone(shown)
	requirements, _ := labels.ParseToRequirements(selector) // The command has refused one that is invalid.
	for _, requirement := range requirements {
		keys = append(keys, requirement.Key())
	}
	slices.Sort(keys)
	return slices.DeleteFunc(slices.Compact(keys), ownerlabels.IsReserved)
}

// labelledNamespace is the one namespace of the selected groups, or "" if they may be in several.
func labelledNamespace(selection query.Selection) string {
	if len(selection.Names) == 0 {
		return selection.Namespace
	}
	first := selection.Names[0].Namespace
	if slices.ContainsFunc(selection.Names, func(ref kpt.GroupRef) bool { return ref.Namespace != first }) {
		return ""
	}
	return first
}

// unreadLabels keeps a selector from leaving out, unsaid, a mirrored group that may inherit a label.
func (w *walk) unreadLabels() gaps {
	if w.outcome.NamespaceLabels.Phase != reflector.Failing {
		return nil
	}
	unread := gap{Scope: mirror.Scope{Namespace: labelledNamespace(w.selection)}, health: w.outcome.NamespaceLabels, labels: true}
	keys := labelsAskedFor(nil, w.selection.Selector)
	for key, group := range w.groups {
		own := labels.Set(group.Object.Labels)
		if inNamespace(w.selection.Namespace, key) && own[kpt.LabelManagedBy] == kpt.ManagedByRollcall {
			unread.selects = unread.selects || slices.ContainsFunc(keys, func(key string) bool { return !own.Has(key) })
		}
	}
	return gaps{unread}
}
