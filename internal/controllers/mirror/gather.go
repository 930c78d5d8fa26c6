package mirror

import (
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/sets"

	"rollcall.dev/rollcall/internal/inventory"
	"rollcall.dev/rollcall/internal/kube/reflector"
	kpt "rollcall.dev/rollcall/pkg/apis/kpt/v1alpha1"
)

// gathered turns the view of a source with Gather into one with a record for
// each app. Every other source must have been planned.
func (p *plan) gathered(view sourceView) sourceView {
	parts, health := partsOf(view)
	taken := p.takenParts(view.Source, parts)
	ofParts := view
	view.records = records{items: map[types.NamespacedName]inventory.Inventory{}, health: health}
	for _, app := range view.Gather(parts, func(part *inventory.Part) bool { return taken.Has(part.ObjectRef) }) {
		// What can be read is shown, but an app may have more members than those.
		if !health.Readable() {
			app.SourceStatus = cannotWatch(health)
		}
		app.Labels = agreedLabels(ofParts, app.Members)
		view.records.items[app.Key] = app
	}
	return view
}

// partsOf returns the parts that can be read, and the worst health among their watches.
func partsOf(view sourceView) (parts []*inventory.Part, worst reflector.Health) {
	watches := []records{view.records}
	for _, input := range view.Inputs {
		watches = append(watches, view.inputs[input.Kind])
	}
	worst = view.records.health
	for _, watch := range watches {
		if worst.Readable() && watch.health.Phase != reflector.Live {
			worst = watch.health
		}
		if watch.health.Readable() {
			for _, record := range watch.items {
				if record.Part != nil {
					parts = append(parts, record.Part)
				}
			}
		}
	}
	return parts, worst
}

// takenParts are those that another group lists and may see, and those that a
// tool is still applying: Flux and Argo CD list an object only afterwards.
func (p *plan) takenParts(source *inventory.Source, parts []*inventory.Part) sets.Set[kpt.ObjectRef] {
	taken, names := sets.New[kpt.ObjectRef](), sets.New[string]()
	for _, part := range parts {
		names.Insert(part.Name)
	}
	take := func(groupNamespace string, members []kpt.ObjectRef) {
		for _, ref := range members {
			if names.Has(strings.TrimSpace(ref.Name)) {
				if member := p.locator.Locate(groupNamespace, ref); member.IsWatched() {
					taken.Insert(member.ID())
				}
			}
		}
	}
	for key, group := range p.groups {
		if _, gatheredHere := inventoryOf(source, group.Object); p.wanted[key] == nil && !gatheredHere {
			take(key.Namespace, group.Object.Spec.Resources)
		}
	}
	var applying []kpt.ObjectRef
	for key, wanted := range p.wanted {
		take(key.Namespace, wanted.members)
		if wanted.source.Status == kpt.InProgress && !wanted.source.Remote {
			applying = append(applying, wanted.source.ObjectRef)
		}
	}
	for _, part := range parts {
		if !taken.Has(part.ObjectRef) && slices.ContainsFunc(applying, func(tool kpt.ObjectRef) bool {
			return part.Marks.AppliedBy(tool) && p.sees(tool.Namespace, types.NamespacedName{Namespace: part.Namespace, Name: part.Name})
		}) {
			taken.Insert(part.ObjectRef)
		}
	}
	return taken
}

func cannotWatch(health reflector.Health) inventory.SourceStatus {
	return inventory.SourceStatus{Status: kpt.Unknown, Reason: health.Reason, Message: health.Message}
}
