package mirror

import (
	"context"
	"encoding/json"
	"maps"
	"strings"
	"time"

	"github.com/go-logr/logr"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/client-go/rest"

	"rollcall.dev/rollcall/internal/groupstore"
	"rollcall.dev/rollcall/internal/kube"
)

const (
	writeTimeout = 10 * time.Second
	// storePatience ends the wait for the store to show a write. It never will if
	// the group was created and deleted again between two passes.
	storePatience = 30 * time.Second
	refusalMemory = time.Minute
)

// writer makes changes, each of them once.
type writer struct {
	client      rest.Interface
	log         logr.Logger
	beforeWrite func(types.NamespacedName)
	attempts    map[types.NamespacedName]*attempt
	// foldsSubgroups is set once the cluster's CRD has turned out to lack them.
	foldsSubgroups bool
}

// attempt is what is remembered of a group until it is as wanted.
type attempt struct {
	// notBefore holds off the next write, unless the store moves on from version.
	notBefore time.Time
	version   string
	backoff   kube.Backoff
	failing   bool

	refused      *content
	refusal      error
	refusedUntil time.Time
}

// keepOnly forgets the groups that need no change.
func (w *writer) keepOnly(changes []change) {
	needed := make(map[types.NamespacedName]bool, len(changes))
	for _, c := range changes {
		needed[c.key] = true
	}
	maps.DeleteFunc(w.attempts, func(key types.NamespacedName, _ *attempt) bool { return !needed[key] })
}

// nextRetry returns the first end of a wait after a moment, or zero.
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
	if a.version == version && time.Now().Before(a.notBefore) {
		return false
	}
	standsIn := c.wanted != nil && time.Now().Before(a.refusedUntil) && c.wanted.equal(a.refused)
	if standsIn {
		if c.wanted = c.wanted.refused(c.stored, a.refusal); c.stored != nil && c.wanted.isHeldBy(c.stored) {
			return false
		}
	}

	w.beforeWrite(c.key)
	err := w.write(ctx, c)
	a.version, a.notBefore = version, time.Now().Add(storePatience)
	switch {
	case err == nil:
		w.log.V(1).Info("Wrote a mirrored group", "group", c.key.String(), "deleted", c.wanted == nil)
		a.backoff, a.failing = kube.Backoff{}, standsIn
		return true
	case ctx.Err() != nil, apierrors.IsConflict(err), apierrors.IsAlreadyExists(err), c.stored != nil && apierrors.IsNotFound(err):
		return true // The store will show why.
	case c.wanted != nil && !standsIn && refusesContent(err):
		a.refused, a.refusal, a.refusedUntil = c.wanted, err, time.Now().Add(refusalMemory)
	}
	a.notBefore = time.Now().Add(a.backoff.Next(err))
	if !a.failing {
		a.failing = true
		w.log.Info("Cannot write a mirrored group; retrying", "group", c.key.String(), "cause", explain(err))
	}
	return true
}

// refusesContent reports whether other content might be accepted.
func refusesContent(err error) bool {
	return apierrors.IsInvalid(err) || apierrors.IsBadRequest(err) || kube.Classify(err) == kube.TooLarge
}

func explain(err error) string {
	if apierrors.IsForbidden(err) {
		return err.Error() + " (mirrors need the RBAC of manifests/components/mirrors)"
	}
	return err.Error()
}

// write touches no version of a group but the stored one, which is known to be ours.
func (w *writer) write(ctx context.Context, c change) error {
	groups := groupstore.Target(c.key.Namespace).Path()
	if c.wanted == nil {
		only := &metav1.Preconditions{UID: &c.stored.UID, ResourceVersion: &c.stored.ResourceVersion}
		return send(ctx, w.client.Delete().AbsPath(groups, c.key.Name), &metav1.DeleteOptions{Preconditions: only})
	}
	request := w.client.Post().AbsPath(groups)
	if c.stored != nil {
		request = w.client.Put().AbsPath(groups, c.key.Name)
	}
	wanted := c.wanted
	if w.foldsSubgroups && len(wanted.subgroups) > 0 {
		wanted = wanted.folded()
	}
	// Were subgroups pruned in silence, the group could be Ready without them.
	request.Param("fieldManager", "rollcall").Param("fieldValidation", metav1.FieldValidationStrict)
	err := send(ctx, request, wanted.group(c.key, c.stored))
	if !w.foldsSubgroups && apierrors.IsBadRequest(err) && strings.Contains(err.Error(), `unknown field "spec.subgroups"`) {
		w.log.Info("The ResourceGroup CRD has no subgroups; listing them as members")
		w.foldsSubgroups = true
		return w.write(ctx, c)
	}
	return err
}

func send[T any](ctx context.Context, request *rest.Request, object *T) error {
	body, err := json.Marshal(object)
	if err != nil {
		return err
	}
	ctx, cancel := context.WithTimeout(ctx, writeTimeout)
	defer cancel()
	return request.SetHeader("Content-Type", "application/json").SetHeader("Accept", kube.AcceptMetadata).
		MaxRetries(0).Body(body).Do(ctx).Error()
}
