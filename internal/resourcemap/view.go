package resourcemap

import (
	"time"

	"k8s.io/apimachinery/pkg/types"

	"rollcall.dev/rollcall/internal/aggregate"
	"rollcall.dev/rollcall/internal/kube/reflector"
	"rollcall.dev/rollcall/internal/related"
	"rollcall.dev/rollcall/internal/scope"
	kpt "rollcall.dev/rollcall/pkg/apis/kpt/v1alpha1"
	"rollcall.dev/rollcall/pkg/health"
)

// ObjectNotFound is what is known of an object that a live watch does not have.
var ObjectNotFound = aggregate.Observed{Status: kpt.NotFound, Reason: string(kpt.NotFound), Message: "the object does not exist"}

// View is what is known about one group's members at one moment.
type View struct {
	Spec *Spec
	// Members and Subgroups follow Spec. Items that are groups have only their
	// ID: the map does not hold groups.
	Members, Subgroups []aggregate.Observed
	// Syncing is true while a first list that the view needs is under way. The
	// view is incomplete, and the group will be touched when the list ends.
	Syncing bool
	// CausesSyncing is like Syncing, but only causes are missing.
	CausesSyncing bool
	// Interrupted is true if the view depends on a watch that is not live.
	Interrupted bool
	// OldestList is when the longest-watched kind with a status was listed, or
	// zero. A change made after it may not have arrived yet: see Checkpoint.
	OldestList time.Time
	// NextChange is when time alone may change a verdict, or zero.
	NextChange time.Time
	// ChangedAt is when the oldest change since the last Subscribe was observed, or zero.
	ChangedAt time.Time

	// queries are those that the refinements made.
	queries map[related.Query]relatedVersion
}

// DependOn notes the health of a store that the view needs, and reports whether it can be read.
func (v *View) DependOn(state reflector.Health) bool {
	v.Syncing = v.Syncing || state.Phase == reflector.Syncing
	v.Interrupted = v.Interrupted || state.Phase == reflector.Interrupted
	return state.Readable()
}

// Unreadable is what is known of an object whose store cannot be read.
func Unreadable(state reflector.Health) aggregate.Observed {
	return aggregate.Observed{Status: kpt.Unknown, Reason: state.Reason, Message: state.Message}
}

// View reports false for a group that is not tracked. It changes nothing, and
// holds no lock while a refinement runs.
func (m *Map) View(key types.NamespacedName, now time.Time) (View, bool) {
	v := &viewer{m: m, namespace: key.Namespace, now: now}
	if !v.observeGroup(key) {
		return View{}, false
	}
	for _, member := range v.toRefine {
		verdict, next := member.refinement.Refine(related.Member{Namespace: member.ID.Namespace, Verdict: member.verdict, Now: now, Finder: v})
		member.Status, member.Reason, member.Message = verdict.Status, verdict.Reason, verdict.Message
		v.NextChange = related.Earlier(v.NextChange, next)
	}
	return v.View, true
}

// viewer builds one view.
type viewer struct {
	View
	m *Map
	// namespace is the group's.
	namespace string
	now       time.Time
	toRefine  []unrefined
}

type unrefined struct {
	*aggregate.Observed
	verdict    health.Verdict
	refinement related.Refinement
}

func (v *viewer) observeGroup(key types.NamespacedName) (tracked bool) {
	v.m.mu.RLock()
	defer v.m.mu.RUnlock()
	g := v.m.groups[key]
	if g == nil {
		return false
	}
	v.Spec, v.ChangedAt = g.spec, g.changedAt
	v.Members, v.Subgroups = v.observeAll(g.spec.Members), v.observeAll(g.spec.Subgroups)
	return true
}

func (v *viewer) observeAll(members []scope.Member) []aggregate.Observed {
	observed := make([]aggregate.Observed, len(members))
	for i, member := range members {
		if member.IsWatched() {
			v.observe(v.m.kinds[member.Kind.GroupKind], member.Key, &observed[i])
		} else {
			observed[i] = aggregate.Observed{Status: member.Kind.Status, Reason: member.Kind.Reason, Message: member.Kind.Message}
		}
		observed[i].ID = member.ID()
	}
	return observed
}

func (v *viewer) observe(kind *Kind, key types.NamespacedName, into *aggregate.Observed) {
	if !v.DependOn(kind.health) {
		*into = Unreadable(kind.health)
		return
	}
	if kind.hasStatus {
		v.OldestList = related.Earlier(v.OldestList, kind.listedAt)
	}
	observation, ok := kind.objects[key]
	if !ok || observation.removed() {
		if *into = ObjectNotFound; ok && observation.detail.removedAt.After(v.Spec.SeenAt) {
			into.Completed, into.Marks = true, observation.marks.Value()
		}
		return
	}
	finding := observation.finding()
	verdict := finding.Verdict.At(v.now)
	if verdict.Next != nil {
		v.NextChange, verdict.Next = related.Earlier(v.NextChange, verdict.Next.At), nil
	}
	*into = aggregate.Observed{
		Status: verdict.Status, Reason: verdict.Reason, Message: verdict.Message,
		Exists: true, Marks: observation.marks.Value(), Conditions: finding.Conditions, Completed: finding.Completed,
	}
	if finding.Refinement != nil {
		v.toRefine = append(v.toRefine, unrefined{into, verdict, finding.Refinement})
	}
}

// Find implements related.Finder. A tenant can forge any reference, so related
// objects pass the same check as members.
func (v *viewer) Find(query related.Query, role related.Role) ([]related.Object, bool) {
	if !query.Kind.Public && !v.m.policy.MaySee(v.namespace, query.Namespace) {
		return nil, false
	}
	objects, state, version := v.m.findRelated(query)
	if v.queries == nil {
		v.queries = map[related.Query]relatedVersion{}
	}
	if _, asked := v.queries[query]; !asked {
		v.queries[query] = version
	}
	if role == related.Decides {
		v.DependOn(state)
	} else if state.Phase == reflector.Syncing {
		v.CausesSyncing = true
	}
	if !state.Readable() {
		return nil, false
	}
	return objects, true
}
