package mirror

import (
	"context"
	"maps"
	"time"

	"github.com/go-logr/logr"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/utils/clock"

	"rollcall.dev/rollcall/internal/controllers"
	"rollcall.dev/rollcall/internal/kube"
	kpt "rollcall.dev/rollcall/pkg/apis/kpt/v1alpha1"
)

const (
	// storeTimeout ends the wait for the store to show a write. It never will if
	// the group was created and deleted again between two passes.
	storeTimeout = 30 * time.Second
	// refusedRetry is how long to wait before sending refused content again.
	refusedRetry = time.Minute
)

// writer applies changes. It does not repeat a write while the store lags behind it.
type writer struct {
	groups      kube.Writer
	clock       clock.PassiveClock
	log         logr.Logger
	beforeWrite func(types.NamespacedName)
	attempts    map[types.NamespacedName]*attempt
	// crdLacksSubgroups is set once the API server has refused spec.subgroups.
	crdLacksSubgroups bool
}

// attempt is the state of a group's writes, kept until the group is as wanted.
type attempt struct {
	// No write is sent before notBefore, unless the stored resourceVersion differs from version.
	notBefore time.Time
	version   string
	backoff   kube.Backoff
	// logged is true once the current series of failures has been logged.
	logged bool
	// failing is true from a failed write until one succeeds, be it a placeholder's.
	failing bool

	// Until refusedUntil, a placeholder is written instead of the refused content.
	refused      *content
	refusal      error
	refusedUntil time.Time
}

func newWriter(config Config, beforeWrite func(types.NamespacedName)) *writer {
	groups := kube.NewWriter(config.Client, kpt.GroupVersion.WithResource(kpt.Resource))
	return &writer{
		groups: groups.WithTimeout(controllers.SerialWriteTimeout), clock: config.Clock, log: config.Log,
		beforeWrite: beforeWrite, attempts: map[types.NamespacedName]*attempt{},
	}
}

// keepOnly forgets the groups that need no change.
func (w *writer) keepOnly(changes []change) {
	needed := make(map[types.NamespacedName]bool, len(changes))
	for _, c := range changes {
		needed[c.key] = true
	}
	maps.DeleteFunc(w.attempts, func(key types.NamespacedName, _ *attempt) bool { return !needed[key] })
}

// nextRetry returns the earliest time after the given one at which a write is due, or zero.
func (w *writer) nextRetry(after time.Time) (next time.Time) {
	for _, a := range w.attempts {
		for _, end := range []time.Time{a.notBefore, a.refusedUntil} {
			if end.After(after) && (next.IsZero() || end.Before(next)) {
				next = end
			}
		}
	}
	return next
}

// apply reports whether it sent a request.
func (w *writer) apply(ctx context.Context, c change) bool {
	a, version := w.attempts[c.key], ""
	if a == nil {
		a = &attempt{}
		w.attempts[c.key] = a
	}
	if c.stored != nil {
		version = c.stored.ResourceVersion
	}
	if a.version == version && w.clock.Now().Before(a.notBefore) {
		return false
	}
	isPlaceholder := c.wanted != nil && w.clock.Now().Before(a.refusedUntil) && c.wanted.equal(a.refused)
	if isPlaceholder {
		if c.wanted = c.wanted.placeholder(c.stored, a.refusal); c.stored != nil && c.wanted.matches(c.stored) {
			a.failing = false
			return false
		}
	}

	w.beforeWrite(c.key)
	err := w.send(ctx, c)
	now := w.clock.Now()
	a.version, a.notBefore = version, now.Add(storeTimeout)
	switch failure := kube.Classify(err); {
	case failure == kube.NoFailure:
		w.log.V(1).Info("Wrote a mirrored group", "group", c.key.String(), "deleted", c.wanted == nil)
		a.backoff, a.logged, a.failing = kube.Backoff{}, isPlaceholder, false
		return true
	case failure == kube.Outdated, ctx.Err() != nil:
		return true
	case (failure == kube.Refused || failure == kube.TooLarge) && c.wanted != nil && !isPlaceholder:
		a.refused, a.refusal, a.refusedUntil = c.wanted, err, now.Add(refusedRetry)
	}
	a.notBefore, a.failing = now.Add(a.backoff.Next(err)), true
	if !a.logged {
		a.logged = true
		w.log.Info("Cannot write a mirrored group; retrying", "group", c.key.String(), "cause", explain(err))
	}
	return true
}

func explain(err error) string {
	if apierrors.IsForbidden(err) {
		return err.Error() + " (mirrors need the RBAC of manifests/components/mirrors)"
	}
	return err.Error()
}

// send changes only the stored version of a group, which is known to be ours.
func (w *writer) send(ctx context.Context, c change) error {
	if c.wanted == nil {
		return w.groups.Delete(ctx, c.stored)
	}
	wanted, save := c.wanted, w.groups.Create
	if c.stored != nil {
		save = w.groups.Update
	}
	if w.crdLacksSubgroups && len(wanted.subgroups) > 0 {
		wanted = wanted.subgroupsAsMembers()
	}
	// The write is strict: if subgroups were silently pruned, the group could be Ready without them.
	err := save(ctx, wanted.group(c.key, c.stored))
	if !w.crdLacksSubgroups && kube.IsUnknownField(err, "spec.subgroups") {
		w.log.Info("The ResourceGroup CRD has no subgroups; listing them as members")
		w.crdLacksSubgroups = true
		return w.send(ctx, c)
	}
	return err
}
