package mirror

import (
	"cmp"
	"context"
	"slices"
	"time"

	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/types"

	"rollcall.dev/rollcall/internal/groupstore"
	"rollcall.dev/rollcall/internal/inventory"
	"rollcall.dev/rollcall/internal/kube/reflector"
	"rollcall.dev/rollcall/internal/scope"
	kpt "rollcall.dev/rollcall/pkg/apis/kpt/v1alpha1"
)

// noNamespace is that of a view that speaks only for the records that it has.
const noNamespace = "-"

// Scope is a source's records in one namespace, or with "" in all.
type Scope struct {
	Source    *inventory.Source
	Namespace string
}

// Covers reports whether the other scope is part of this one.
func (s Scope) Covers(other Scope) bool {
	return s.Source == other.Source && (s.Namespace == "" || s.Namespace == other.Namespace)
}

// Preview plans as the Controller does, and leaves the writing to its caller.
// It reads only the scopes that it is told to cover. It is for one goroutine.
type Preview struct {
	config     Config
	changed    func()
	sources    []watchedSource
	namespaces *namespaceLabels
}

// Outcome is what the Controller would write.
type Outcome struct {
	// Saved are whole groups, without a status.
	Saved   []*kpt.ResourceGroup
	Deleted []types.NamespacedName
	// Needs has the scopes that each mirrored group depends on. Until all are covered, its content is incomplete.
	Needs map[types.NamespacedName][]Scope
	// Unread has the covered scopes that cannot be read.
	Unread map[Scope]reflector.Health
	// NamespaceLabels is Failing if those that groups inherit are wanted, and cannot be read.
	NamespaceLabels reflector.Health
	// Due is when time alone will change the outcome, or zero.
	Due time.Time
}

// NewPreview makes no use of config.Groups. changed is called whenever Plan
// may answer differently, other than for a new snapshot of types. It must not block.
func NewPreview(config Config, changed func()) *Preview {
	return &Preview{config: config, changed: changed, namespaces: newNamespaceLabels(config, "", changed)}
}

// LabelFrom reads the labels of that namespace alone, or with "" of all. Call it before Plan.
func (p *Preview) LabelFrom(namespace string) { p.namespaces.only = namespace }

// Cover reports whether the scope is new.
func (p *Preview) Cover(wanted Scope) bool {
	if slices.ContainsFunc(p.sources, func(s watchedSource) bool { return Scope{s.Source, s.namespace}.Covers(wanted) }) {
		return false
	}
	p.sources = append(p.sources, watchSource(p.config, wanted.Source, wanted.Namespace, p.changed))
	return true
}

// Stop ends the watches, and waits for them.
func (p *Preview) Stop() {
	stopWatches(p.sources)
	p.namespaces.stop()
}

// Plan reports false while a first list is under way. It needs a snapshot of types.
func (p *Preview) Plan(ctx context.Context, groups map[types.NamespacedName]*groupstore.Group) (Outcome, bool) {
	snapshot := p.config.Types.Snapshot()
	views, listed := viewsOf(ctx, p.sources, snapshot)
	if labelled := p.namespaces.addTo(ctx, views, snapshot); !listed || !labelled {
		return Outcome{}, false
	}
	run := previewRun{views: views, Outcome: Outcome{Needs: map[types.NamespacedName][]Scope{}, Unread: map[Scope]reflector.Health{}, Due: age(p.config, views)}}
	if len(views) > 0 {
		run.NamespaceLabels = views[0].labelling.namespaces.health
	}
	next := newPlan(run.joinedViews(), groups, scope.NewLocator(p.config.Policy, snapshot))
	for key, wanted := range next.wanted {
		for _, member := range wanted.members {
			run.noteNeeds(key, member, p.config.Sources)
		}
	}
	for _, c := range next.changes {
		if c.wanted == nil {
			run.Deleted = append(run.Deleted, c.key)
		} else {
			run.Saved = append(run.Saved, c.wanted.group(c.key, c.stored))
		}
	}
	return run.Outcome, true
}

// previewRun is one call of Plan.
type previewRun struct {
	Outcome
	views []sourceView
}

// view returns the zero value for a scope that is not covered.
func (r *previewRun) view(wanted Scope) sourceView {
	for _, view := range r.views {
		if (Scope{view.Source, view.namespace}).Covers(wanted) {
			return view
		}
	}
	return sourceView{}
}

// joinedViews lets the views of one source's namespaces see each other, and notes those that cannot be read.
func (r *previewRun) joinedViews() (joined []sourceView) {
	for _, view := range r.views {
		health := view.records.health
		if view.Gather != nil {
			_, health = partsOf(view)
		}
		if !health.Readable() {
			r.Unread[Scope{view.Source, view.namespace}] = health
		}
		if view.Owners != nil {
			joined = append(joined, r.unreadBehindOwners(view))
		}
		if view.Complete != nil {
			view.Source = r.withInputsAnywhere(view.Source)
		}
		joined = append(joined, view)
	}
	return joined
}

// unreadBehindOwners stands in for the records that owners lead to and that
// cannot be read. Without it, a parent would be Ready without those subgroups.
func (r *previewRun) unreadBehindOwners(view sourceView) sourceView {
	unread := records{items: map[types.NamespacedName]inventory.Inventory{}, health: reflector.Health{Phase: reflector.Live}}
	for _, owner := range view.owners.items {
		if health := r.view(Scope{view.Source, owner.Key.Namespace}).records.health; !owner.Absent && health.Phase == reflector.Failing {
			unread.items[owner.Key] = inventory.Inventory{Key: owner.Key, SourceStatus: cannotWatch(health)}
		}
	}
	return sourceView{Source: view.Source, namespace: noNamespace, records: unread}
}

func (r *previewRun) withInputsAnywhere(source *inventory.Source) *inventory.Source {
	joined := *source
	joined.Complete = func(record inventory.Inventory, _ inventory.FindInput) inventory.Inventory {
		return source.Complete(record, func(kind schema.GroupKind, key types.NamespacedName) (inventory.Inventory, bool) {
			inputs := r.need(source.GroupKey(record.Key), Scope{source, key.Namespace}).inputs[kind]
			if !inputs.health.Readable() {
				return inventory.Inventory{}, false
			}
			return inputs.items[key], true
		})
	}
	return &joined
}

// noteNeeds notes where the subgroup that a member stands for would come from.
func (r *previewRun) noteNeeds(group types.NamespacedName, member kpt.ObjectRef, sources []*inventory.Source) {
	kind := schema.GroupKind{Group: member.Group, Kind: member.Kind}
	object := types.NamespacedName{Namespace: cmp.Or(member.Namespace, group.Namespace), Name: member.Name}
	for _, source := range sources {
		if kind != source.Kind && (source.Owners == nil || kind != source.Owners.Kind) {
			continue
		}
		if owner, found := r.need(group, Scope{source, object.Namespace}).owners.items[object]; found && !owner.Absent {
			r.need(group, Scope{source, owner.Key.Namespace})
		}
	}
}

func (r *previewRun) need(group types.NamespacedName, needed Scope) sourceView {
	if !slices.Contains(r.Needs[group], needed) {
		r.Needs[group] = append(r.Needs[group], needed)
	}
	return r.view(needed)
}
