package watch

import (
	"context"
	"time"

	"golang.org/x/sync/errgroup"
	"k8s.io/apimachinery/pkg/fields"
	"k8s.io/apimachinery/pkg/types"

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
// was made to a group's members before some moment. It works in the
// background, so that a slow API holds up no other group.
type Confirmation struct {
	cancel context.CancelFunc
	done   chan struct{}
}

// Confirm starts a confirmation, which touches the group when it is Done. It
// goes on until then, or until it is cancelled.
func (m *Manager) Confirm(ctx context.Context, group types.NamespacedName, after time.Time) *Confirmation {
	ctx, cancel := context.WithCancel(ctx)
	confirmation := &Confirmation{cancel: cancel, done: make(chan struct{})}
	checkpoints := m.Map.Checkpoints(group, after)
	go func() {
		defer cancel()
		var lists errgroup.Group
		lists.SetLimit(parallelLists)
		for _, checkpoint := range checkpoints {
			lists.Go(func() error { return m.reach(ctx, checkpoint) })
		}
		if lists.Wait() == nil {
			close(confirmation.done)
			m.Map.Touch(group)
		}
	}()
	return confirmation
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
	for !checkpoint.Moot() {
		if checkpoint.Live() {
			if m.catchUp(ctx, checkpoint) {
				return nil
			}
			if ctx.Err() == nil {
				m.distrust(checkpoint)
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
	for err := m.stamp(ctx, checkpoint); err != nil; err = m.stamp(ctx, checkpoint) {
		if !kube.Sleep(ctx, backoff.Next(err)) {
			return false
		}
	}
	// An event that changes no verdict wakes nobody, so this has to look.
	for delay := time.Millisecond; !checkpoint.Reached() && !checkpoint.Moot(); delay = min(2*delay, 50*time.Millisecond) {
		if !kube.Sleep(ctx, delay) {
			return false
		}
	}
	return true
}

// stamp fills in the checkpoint from one metadata list.
func (m *Manager) stamp(ctx context.Context, checkpoint *resourcemap.Checkpoint) (err error) {
	target := reflector.Target{Resource: checkpoint.Type.GVR(), Namespace: checkpoint.Namespace, MetadataOnly: true}
	for name := range checkpoint.Members {
		checkpoint.Members[name] = resourcemap.Stamp{}
		if len(checkpoint.Members) == 1 {
			target.FieldSelector = fields.OneTermEqualSelector("metadata.name", name).String()
		}
	}
	feed := reflector.NewFeed(m.Client, target, func(object *reflector.Header) resourcemap.Stamp {
		return resourcemap.Stamp{Exists: true, Generation: object.Metadata.Generation, Version: reflector.ParseVersion(object.GetResourceVersion())}
	})
	checkpoint.ListVersion, err = feed.List(ctx, func(key types.NamespacedName, stamp resourcemap.Stamp) {
		if _, listed := checkpoint.Members[key.Name]; listed {
			checkpoint.Members[key.Name] = stamp
		}
	})
	return err
}

func (m *Manager) distrust(checkpoint *resourcemap.Checkpoint) {
	m.mu.Lock()
	defer m.mu.Unlock()
	if !checkpoint.Live() || checkpoint.Moot() {
		return
	}
	for _, watch := range m.kinds {
		if watch.served.GroupKind == checkpoint.Type.GroupKind {
			m.Log.Info("A watch is behind; listing again", "kind", watch.served.GroupKind.String())
			m.relist(watch, watch.served)
		}
	}
}
