package resourcemap

import (
	"slices"
	"time"

	"k8s.io/apimachinery/pkg/types"

	"rollcall.dev/rollcall/internal/aggregate"
	"rollcall.dev/rollcall/internal/kube/reflector"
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
	// AwaitsPods is like Syncing, but only causes are missing.
	AwaitsPods bool
	// Interrupted is true if the view rests on a watch that is not live.
	Interrupted bool
	// OldestList is when the longest-watched kind with a status was listed, or
	// zero. A change made after it may not have arrived yet: see Checkpoint.
	OldestList time.Time
	// NextChange is when time alone will change a verdict, or zero.
	NextChange time.Time
	// ChangedAt is when the oldest change since the last view was observed, or zero.
	ChangedAt time.Time
}

// RestOn notes that the view depends on a store, and reports whether that can be read.
func (v *View) RestOn(state reflector.Health) bool {
	v.Syncing = v.Syncing || state.Phase == reflector.Syncing
	v.Interrupted = v.Interrupted || state.Phase == reflector.Interrupted
	return state.Readable()
}

// Unseen is what is known of an object whose store cannot be read.
func Unseen(state reflector.Health) aggregate.Observed {
	return aggregate.Observed{Status: kpt.Unknown, Reason: state.Reason, Message: state.Message}
}

// View reports false for a group that is not tracked. It also records which
// pods and storage classes the group needs, so that they get watched.
func (m *Map) View(key types.NamespacedName, now time.Time) (View, bool) {
	m.mu.Lock()
	defer m.mu.Unlock()
	view, tracked := m.view(key, now)
	if tracked {
		m.groups[key].changedAt = time.Time{}
	}
	return view, tracked
}

// Peek is View for another group's sake: it leaves ChangedAt to the next view.
func (m *Map) Peek(key types.NamespacedName, now time.Time) (View, bool) {
	m.mu.Lock()
	defer m.mu.Unlock()
	return m.view(key, now)
}

func (m *Map) view(key types.NamespacedName, now time.Time) (View, bool) {
	g := m.groups[key]
	if g == nil {
		return View{}, false
	}
	v := viewer{m: m, now: now, View: View{Spec: g.spec, ChangedAt: g.changedAt}}
	v.Members, v.Subgroups = v.observeAll(g.spec.Members), v.observeAll(g.spec.Subgroups)
	m.setUses(g, v.uses, now)
	return v.View, true
}

type viewer struct {
	View
	m    *Map
	now  time.Time
	uses []*sideWatch
}

func (v *viewer) observeAll(members []scope.Member) []aggregate.Observed {
	observed := make([]aggregate.Observed, len(members))
	for i, member := range members {
		if member.IsWatched() {
			observed[i] = v.observe(v.m.kinds[member.Kind.GroupKind], member.Key)
		} else {
			observed[i] = aggregate.Observed{Status: member.Kind.Status, Reason: member.Kind.Reason, Message: member.Kind.Message}
		}
		observed[i].ID = member.ID()
	}
	return observed
}

func (v *viewer) observe(kind *Kind, key types.NamespacedName) aggregate.Observed {
	if !v.RestOn(kind.health) {
		return Unseen(kind.health)
	}
	if kind.hasStatus {
		v.OldestList = earlier(v.OldestList, kind.listedAt)
	}
	observation, ok := kind.objects[key]
	if !ok || observation.removed() {
		gone := ObjectNotFound
		if ok && observation.detail.removedAt.After(v.Spec.SeenAt) {
			gone.Completed, gone.Marks = true, observation.marks.Value()
		}
		return gone
	}
	finding := observation.finding()
	verdict := v.refine(finding, key.Namespace).At(v.now)
	if verdict.Next != nil {
		v.NextChange = earlier(v.NextChange, verdict.Next.At)
	}
	return aggregate.Observed{
		Status: verdict.Status, Reason: verdict.Reason, Message: verdict.Message,
		Exists: true, Marks: observation.marks.Value(), Conditions: finding.Conditions, Completed: finding.Completed,
	}
}

// refine leaves the verdict as it is where the other objects cannot be seen.
func (v *viewer) refine(finding Finding, namespace string) health.Verdict {
	if finding.Subject == nil {
		return finding.Verdict
	}
	if owner, ok := finding.Subject.Workload(); ok {
		pods := v.m.podsIn(namespace)
		v.use(&pods.sideWatch)
		v.AwaitsPods = v.AwaitsPods || pods.health.Phase == reflector.Syncing
		if pods.health.Readable() {
			return finding.Subject.WithPods(finding.Verdict, pods.ownedBy(owner), v.now)
		}
	}
	if name, ok := finding.Subject.StorageClass(); ok {
		classes := v.m.storageClasses()
		v.use(&classes.sideWatch)
		if v.RestOn(classes.health) {
			return finding.Subject.WithStorageClass(finding.Verdict, classes.waits[types.NamespacedName{Name: name}])
		}
	}
	return finding.Verdict
}

func (v *viewer) use(w *sideWatch) {
	if !slices.Contains(v.uses, w) {
		v.uses = append(v.uses, w)
	}
}

// earlier takes the zero time for none.
func earlier(known, next time.Time) time.Time {
	if known.IsZero() || next.Before(known) {
		return next
	}
	return known
}
