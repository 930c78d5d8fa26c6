package direct

import (
	"maps"
	"slices"

	"k8s.io/apimachinery/pkg/types"

	"rollcall.dev/rollcall/internal/cli/query"
	"rollcall.dev/rollcall/internal/groupstatus"
	kpt "rollcall.dev/rollcall/pkg/apis/kpt/v1alpha1"
)

// nextView reports false if there is nothing new, or if what is new is not yet whole.
func (s *session) nextView() (query.View, bool) {
	view, whole := s.viewOfGroups()
	switch view.Trouble = *s.trouble.Load(); {
	case whole:
	case s.answered:
		view.Roots, view.Index, view.Notes = s.last.Roots, s.last.Index, s.last.Notes
	case view.Trouble != nil:
		view.Roots = s.selection.Names
	default:
		return view, false
	}
	if s.last != nil && (s.answered || !whole) && same(view, *s.last) {
		return view, false
	}
	if whole && !s.answered {
		// Every list is fresh. From now on, one watch can be behind another.
		s.answered, view.Ordered = true, true
		s.refuseIfForbidden(&view)
	}
	view.ServerAhead = s.client.ServerAhead()
	s.last = &view
	return view, true
}

func same(a, b query.View) bool {
	return (a.Trouble == nil) == (b.Trouble == nil) && slices.Equal(a.Roots, b.Roots) && slices.Equal(a.Notes, b.Notes) && maps.Equal(a.Index, b.Index)
}

func (s *session) viewOfGroups() (view query.View, whole bool) {
	if s.plan == nil {
		return view, false
	}
	if view.Index, whole = s.memory.index(s.plan, !s.answered); !whole {
		return view, false
	}
	view.Roots = slices.Clone(s.plan.roots)
	for _, hidden := range s.plan.gaps {
		// A list must not look complete.
		if len(s.selection.Names) == 0 && hidden.isIn(s.selection) && !slices.Contains(view.Roots, hidden.pattern()) {
			view.Roots, view.Index[hidden.pattern()] = append(view.Roots, hidden.pattern()), groupstatus.Lookup{Denied: hidden}
		}
		view.Notes = append(view.Notes, hidden.note())
	}
	for _, lookup := range view.Index {
		if lookup.Group != nil && hasForbiddenSecret(lookup.Group) {
			view.Notes = append(view.Notes, secretsAdvice)
			break
		}
	}
	view.Notes = append(view.Notes, s.options.otherTemplates(view.Index)...)
	if s.rulesForbidden.Load() {
		view.Notes = append(view.Notes, rulesNote)
	}
	return view, true
}

// refuseIfForbidden ends a wait for a group that the user may not read, as for a stored one.
func (s *session) refuseIfForbidden(view *query.View) {
	if !s.watching || !s.selection.Subgroups {
		return
	}
	for _, root := range view.Roots {
		if hidden, ok := view.Index[root].Denied.(gap); ok && hidden.forbidden() { //nolint:errorlint // It is never wrapped.
			*view = query.View{Roots: view.Roots, Trouble: refusal{hidden}, Fatal: true}
			return
		}
	}
}

// refusal is a gap that says how to go on.
type refusal struct{ gap }

func (r refusal) Error() string { return r.note() }

// index has the settled version of each needed group, and reports false if one
// has none. If exact is set, each must also be the newest, with its causes, and
// be computed from the newest version of its subgroups.
func (m *memory) index(wanted *plan, exact bool) (groupstatus.Index, bool) {
	m.mu.Lock()
	defer m.mu.Unlock()
	for key := range wanted.needed {
		if e := m.groups[key]; e != nil && (e.settled.Object == nil || exact && !m.isFinal(e)) {
			return nil, false
		}
	}
	index := make(map[kpt.GroupRef]groupstatus.Lookup, len(wanted.needed))
	for key := range wanted.needed {
		index[refOf(key)] = m.lookup(key)
	}
	return index, true
}

func (m *memory) isFinal(e *entry) bool {
	for key, seen := range e.settled.Subgroups {
		if m.served[key] != seen {
			return false
		}
	}
	return !e.settled.LacksCauses && e.settled.Object.ResourceVersion == e.object.ResourceVersion
}

func (m *memory) lookup(key types.NamespacedName) groupstatus.Lookup {
	e := m.groups[key]
	if e == nil {
		if hidden, ok := m.gaps.hiding(key); ok {
			return groupstatus.Lookup{Denied: hidden}
		}
		return groupstatus.Lookup{}
	}
	if e.reading == nil || e.reading.ResourceVersion != e.settled.Object.ResourceVersion {
		e.reading = groupstatus.NewGroup(m.options.shown(e.settled.Object))
	}
	return groupstatus.Lookup{Group: e.reading}
}
