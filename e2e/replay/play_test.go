package replay

import (
	"runtime/debug"
	"slices"
	"testing"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"

	"rollcall.dev/rollcall/internal/engine/enginetest"
	"rollcall.dev/rollcall/internal/inventory"
	kpt "rollcall.dev/rollcall/pkg/apis/kpt/v1alpha1"
)

const (
	// warmUp is how long Rollcall runs on what was there before a recording.
	warmUp = 30 * time.Second
	// aftermath is how long it runs after the last change.
	aftermath = 2 * time.Minute
)

// TestMain trades a little memory for time: a replay makes much garbage, and keeps almost none.
func TestMain(m *testing.M) {
	debug.SetGCPercent(400)
	m.Run()
}

// scenario is a recording, and what else happens while it plays.
type scenario struct {
	// name is the path below testdata, without the suffix.
	name string
	// edit may change the recording, once the members have been added.
	edit func(trace) trace
	// prepare runs before Rollcall starts.
	prepare func(*enginetest.Harness)
	// restarts are the times at which Rollcall starts afresh.
	restarts []time.Duration
}

// play runs Rollcall, with every mirror, through a scenario.
func play(t *testing.T, s scenario) *history {
	t.Helper()
	recorded, zero := read(t, s.name)
	if recorded = withMembers(t, recorded, zero); s.edit != nil {
		recorded = s.edit(recorded)
	}
	result := &history{t: t, zero: zero, trace: recorded}
	enginetest.Run(t, zero.Add(-warmUp), func(t *testing.T, h *enginetest.Harness) {
		p := &player{t: t, h: h, zero: zero, restarts: s.restarts, exists: map[kpt.ObjectRef]bool{}}
		p.setUp(recorded)
		if s.prepare != nil {
			s.prepare(h)
		}
		result.histories = h.KeepHistories()
		h.Start()
		for _, c := range recorded {
			if !c.Initial {
				p.advanceTo(c.At)
				p.apply(c)
			}
		}
		p.advanceTo(h.Now().Sub(zero) + aftermath)
		result.end, result.writes = h.Now().Sub(zero), h.History()
	})
	return result
}

type player struct {
	t        *testing.T
	h        *enginetest.Harness
	zero     time.Time
	restarts []time.Duration
	exists   map[kpt.ObjectRef]bool
}

func (p *player) setUp(recorded trace) {
	p.h.Mirrors = []*inventory.Source{inventory.Flux, inventory.ArgoCD, inventory.Helm}
	// Recorded kinds come first: that of a member which was added has a made-up version.
	for _, added := range []bool{false, true} {
		for _, c := range recorded {
			if kind := c.Object.GroupVersionKind(); added == (c.Object.GetResourceVersion() == "") && !p.h.Cluster.Serves(kind) {
				p.h.Cluster.Serve(kind, c.Object.GetNamespace() != "")
			}
		}
	}
	for _, c := range recorded {
		if c.Initial {
			p.apply(c)
		}
	}
}

func (p *player) advanceTo(at time.Duration) {
	for ; len(p.restarts) > 0 && p.restarts[0] <= at; p.restarts = p.restarts[1:] {
		p.h.Advance(p.zero.Add(p.restarts[0]).Sub(p.h.Now()))
		p.h.Start()
	}
	p.h.Advance(p.zero.Add(at).Sub(p.h.Now()))
}

func (p *player) apply(c change) {
	switch {
	case c.isGroup():
		p.applyToGroup(c)
	case c.Deleted:
		// A member may be NotFound from the start, and no watch reports that.
		if p.exists[idOf(c.Object)] {
			p.h.Cluster.Delete(c.Object)
		}
	default:
		// A recording has no managedFields. The API server dates each write of a status there.
		object := c.Object.DeepCopy()
		object.SetManagedFields([]metav1.ManagedFieldsEntry{{Subresource: "status", Time: new(metav1.NewTime(p.h.Now()))}})
		p.h.Cluster.Put(object)
	}
	p.exists[idOf(c.Object)] = !c.Deleted
}

// applyToGroup stores what was there before, and repeats Config Sync's writes. It
// writes the spec and then the entries, and keeps the conditions that it finds.
func (p *player) applyToGroup(c change) {
	if !c.Initial && !c.BySyncer {
		return
	}
	recorded := c.group(p.t)
	p.h.Edit(types.NamespacedName{Namespace: recorded.Namespace, Name: recorded.Name}, func(group *kpt.ResourceGroup) {
		wroteSpec := group.Generation != recorded.Generation
		group.Labels, group.Annotations, group.Generation, group.Spec = recorded.Labels, recorded.Annotations, recorded.Generation, recorded.Spec
		switch {
		case c.Initial:
			group.Status = recorded.Status
		case !wroteSpec:
			group.Status.ObservedGeneration, group.Status.ResourceStatuses = recorded.Status.ObservedGeneration, slices.Clone(recorded.Status.ResourceStatuses)
		}
	})
}
