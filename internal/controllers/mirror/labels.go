package mirror

import (
	"maps"
	"slices"

	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/types"

	"rollcall.dev/rollcall/internal/inventory"
	"rollcall.dev/rollcall/internal/ownerlabels"
	kpt "rollcall.dev/rollcall/pkg/apis/kpt/v1alpha1"
)

// labelling is what a plan needs to give groups their owners' labels. The zero value gives none.
type labelling struct {
	keys       ownerlabels.Keys
	namespaces records
	// only is the one namespace that was read, or empty if all were.
	only string
}

// withLabels makes a reader keep the wanted labels of each record.
func withLabels(reader inventory.Reader, keys ownerlabels.Keys) inventory.Reader {
	keys = slices.DeleteFunc(slices.Clone(keys), func(key string) bool { return slices.Contains(reader.ToolLabels, key) })
	read := reader.Read
	reader.Read = func(object *inventory.Object) inventory.Inventory {
		record := read(object)
		if len(keys) > 0 && !record.Ignored() {
			record.Labels = keys.Pick(object.Labels)
		}
		return record
	}
	return reader
}

// labelsOf takes each label from the record, else from what owns it, else from its namespace.
func (p *plan) labelsOf(view sourceView, record inventory.Inventory) ownerlabels.Copies {
	if len(view.labelling.keys) == 0 {
		return ownerlabels.Copies{}
	}
	origins := []ownerlabels.Origin{{Labels: record.Labels, Unread: !view.records.health.Readable()}}
	if view.Owners != nil {
		origins = append(origins, p.ownerOrigin(view, record.Key))
	}
	return view.labelling.keys.From(append(origins, view.labelling.origin(record.Key.Namespace))...)
}

func (l labelling) origin(namespace string) ownerlabels.Origin {
	unread := !l.namespaces.health.Readable() || l.only != "" && l.only != namespace
	return ownerlabels.Origin{Labels: l.namespaces.items[types.NamespacedName{Name: namespace}].Labels, Unread: unread}
}

// ownerOrigin leaves out an owner that may not see the group: a tenant's can name any release.
func (p *plan) ownerOrigin(view sourceView, name types.NamespacedName) ownerlabels.Origin {
	var found []types.NamespacedName
	for key, owner := range view.owners.items {
		if owner.Key == name && p.sees(key.Namespace, view.GroupKey(name)) {
			found = append(found, key)
		}
	}
	origin := ownerlabels.Origin{Unread: !view.owners.health.Readable()}
	if len(found) > 0 {
		origin.Labels = view.owners.items[slices.MinFunc(found, compareKeys)].Labels
	}
	return origin
}

// agreedLabels are those of a gathered app's workloads, if all that have one give it the same value.
func agreedLabels(view sourceView, members []kpt.ObjectRef) map[string]string {
	agreed, disputed := map[string]string{}, map[string]bool{}
	for _, member := range members {
		parts, isInput := view.inputs[schema.GroupKind{Group: member.Group, Kind: member.Kind}]
		if !isInput {
			parts = view.records
		}
		record := parts.items[types.NamespacedName{Namespace: member.Namespace, Name: member.Name}]
		if record.Part == nil || !record.Part.IsWorkload() {
			continue
		}
		for key, value := range record.Labels {
			if before, seen := agreed[key]; seen && before != value {
				disputed[key] = true
			}
			agreed[key] = value
		}
	}
	maps.DeleteFunc(agreed, func(key, _ string) bool { return disputed[key] })
	return agreed
}
