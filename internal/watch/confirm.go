package watch

import (
	"context"
	"time"

	"golang.org/x/sync/errgroup"
	"k8s.io/apimachinery/pkg/fields"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/sets"

	"rollcall.dev/rollcall/internal/kube"
	"rollcall.dev/rollcall/internal/kube/reflector"
	"rollcall.dev/rollcall/internal/resourcemap"
)

const (
	// lagLimit is how long a watch may stay behind a list, or the list may
	// take, before the watch is no longer taken for live.
	lagLimit      = 5 * time.Second
	parallelLists = 8
)

// Confirmation finds out whether the watches have delivered every change that
// was made to some groups' members before some moment. It works in the
// background, so that a slow API holds up no other group.
type Confirmation struct {
	groups sets.Set[types.NamespacedName]
	after  time.Time
	cancel context.CancelFunc
	done   chan struct{}
}

// Confirm starts a confirmation of some groups, and touches the group that asks
// when it is Done. It goes on until then, or until it is cancelled.
func (m *Manager) Confirm(ctx context.Context, asker types.NamespacedName, groups []types.NamespacedName, after time.Time) *Confirmation {
	ctx, cancel := context.WithCancel(ctx)
	confirmation := &Confirmation{groups: sets.New(groups...), after: after, cancel: cancel, done: make(chan struct{})}
	checkpoints := m.Map.Checkpoints(groups, after)
	m.starting.RLock()
	defer m.starting.RUnlock()
	if m.stopped {
		return confirmation
	}
	m.running.Go(func() {
		defer cancel()
		var lists errgroup.Group
		lists.SetLimit(parallelLists)
		for _, checkpoint := range checkpoints {
			lists.Go(func() error { return m.reach(ctx, checkpoint) })
		}
		if lists.Wait() == nil {
			close(confirmation.done)
			m.Map.Touch(asker)
		}
	})
	return confirmation
}

// Covers reports whether the confirmation is about all of these groups, up to a moment.
func (c *Confirmation) Covers(groups []types.NamespacedName, after time.Time) bool {
	return !c.after.Before(after) && c.groups.HasAll(groups...)
}

// Done reports whether the changes have been delivered.
func (c *Confirmation) Done() bool {
	select {
	case <-c.done:
		return true
	default:
		return false
	}
}

// Cancel gives the confirmation up.
func (c *Confirmation) Cancel() { c.cancel() }

// reach fails only when the context ends. A watch that does not catch up is
// replaced by a new list, which either has the changes or makes the kind Failing.
func (m *Manager) reach(ctx context.Context, checkpoint *resourcemap.Checkpoint) error {
	if named := checkpoint.Type; named.Resource == "" {
		found := m.Types.Snapshot().Resolve(named.Group, named.Kind)
		if found.Status != "" {
			return nil
		}
		checkpoint.Type = found.Type
	}
	for checkpoint.Needed() {
		if checkpoint.Live() {
			if m.catchUp(ctx, checkpoint) {
				return nil
			}
			if ctx.Err() == nil {
				m.relistLagging(checkpoint)
			}
		}
		if !kube.Sleep(ctx, 100*time.Millisecond) {
			return ctx.Err()
		}
	}
	return nil
}

func (m *Manager) catchUp(ctx context.Context, checkpoint *resourcemap.Checkpoint) bool {
	ctx, cancel := context.WithTimeout(ctx, lagLimit)
	defer cancel()
	var backoff kube.Backoff
	for err := m.listVersions(ctx, checkpoint); err != nil; err = m.listVersions(ctx, checkpoint) {
		if !kube.Sleep(ctx, backoff.Next(err)) {
			return false
		}
	}
	// An event that changes no verdict touches no group, so this polls.
	for delay := time.Millisecond; !checkpoint.Reached() && checkpoint.Needed(); delay = min(2*delay, 50*time.Millisecond) {
		if !kube.Sleep(ctx, delay) {
			return false
		}
	}
	return true
}

// listVersions fills in the checkpoint from one metadata list.
func (m *Manager) listVersions(ctx context.Context, checkpoint *resourcemap.Checkpoint) (err error) {
	target := reflector.Target{Resource: checkpoint.Type.GVR(), Namespace: checkpoint.Namespace, MetadataOnly: true}
	for name := range checkpoint.Members {
		checkpoint.Members[name] = resourcemap.ObjectVersion{}
		if len(checkpoint.Members) == 1 {
			target.FieldSelector = fields.OneTermEqualSelector("metadata.name", name).String()
		}
	}
	feed := reflector.NewFeed(m.Client, target, func(object *reflector.Header) resourcemap.ObjectVersion {
		return resourcemap.ObjectVersion{Exists: true, Generation: object.Metadata.Generation, Version: reflector.ParseVersion(object.GetResourceVersion())}
	})
	checkpoint.ListVersion, err = feed.List(ctx, func(key types.NamespacedName, version resourcemap.ObjectVersion) {
		if _, listed := checkpoint.Members[key.Name]; listed {
			checkpoint.Members[key.Name] = version
		}
	})
	return err
}

func (m *Manager) relistLagging(checkpoint *resourcemap.Checkpoint) {
	m.mu.Lock()
	defer m.mu.Unlock()
	if !checkpoint.Live() || !checkpoint.Needed() {
		return
	}
	if store := checkpoint.Related(); store != nil {
		if watch, started := m.related[store]; started {
			m.Log.Info("A watch is behind; listing again", "kind", checkpoint.Type.GroupKind.String(), "namespace", checkpoint.Namespace)
			watch.relist()
		}
		return
	}
	for _, watch := range m.kinds {
		if watch.served.GroupKind == checkpoint.Type.GroupKind {
			m.Log.Info("A watch is behind; listing again", "kind", watch.served.GroupKind.String())
			m.relist(watch, watch.served)
		}
	}
}
