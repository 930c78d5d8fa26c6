package heartbeat

import (
	"context"
	"slices"
	"sync/atomic"
	"time"

	"github.com/go-logr/logr"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/wait"
	"k8s.io/client-go/rest"
	"k8s.io/client-go/util/retry"

	"rollcall.dev/rollcall/internal/kube"
)

// tick is how often a sender looks at its process.
const tick = time.Second

// raceRetry is for shards that write the Lease at the same moment.
var raceRetry = wait.Backoff{Steps: 5, Duration: 20 * time.Millisecond, Factor: 2, Jitter: 1}

// Process is what a sender vouches for. Neither method may block.
type Process interface {
	// Serving reports whether it keeps statuses live now.
	Serving() bool
	// Outdated returns the groups for which it does not.
	Outdated() []types.NamespacedName
}

// Sender renews one process's beat. Set its fields, call Locate, and then Run.
type Sender struct {
	Client rest.Interface
	Shard  Shard
	// OwnNamespace is used if SharedNamespace is denied.
	OwnNamespace string
	// Election is nil without leader election.
	Election *types.NamespacedName
	Log      logr.Logger

	// namespace is nil until a Lease has been written.
	namespace atomic.Pointer[string]
	failing   atomic.Bool
}

// Locate finds the Lease that may be written, so that the first statuses can
// name it. It claims nothing, and leaves a failure to Run.
func (s *Sender) Locate(ctx context.Context) {
	_ = s.update(ctx, func(map[string]string, time.Time) error { return nil })
}

// Failing reports whether the last beat could not be written.
func (s *Sender) Failing() bool { return s.failing.Load() }

// Run beats while the process serves, until the context ends. It takes nothing
// back at the end: the beat lasts long enough for a successor to renew it.
func (s *Sender) Run(ctx context.Context, process Process) {
	var servingAt, sentAt time.Time
	var sent []string
	for kube.Sleep(ctx, tick) {
		if !process.Serving() {
			servingAt = time.Time{}
			continue
		}
		// After a pause or an outage, the statuses get a tick to catch up.
		steady, due := time.Since(servingAt) < Interval, time.Since(sentAt) >= Interval
		if steady && (due || len(sent) > 0) {
			if except, fit := exceptions(process.Outdated()); fit && (due || !slices.Equal(except, sent)) {
				sentAt, sent = time.Now(), except
				s.send(ctx, except)
			}
		}
		servingAt = time.Now()
	}
}

func (s *Sender) send(ctx context.Context, except []string) {
	err := s.update(ctx, func(annotations map[string]string, now time.Time) error {
		return record(annotations, beat{Shard: s.Shard, Time: now.UTC().Truncate(time.Second), Election: s.Election, Except: except})
	})
	if ctx.Err() != nil {
		return
	}
	switch wasFailing := s.failing.Swap(err != nil); {
	case err != nil && !wasFailing:
		s.Log.Info("Cannot write the heartbeat; retrying", "cause", err.Error())
	case err == nil && wasFailing:
		s.Log.Info("Writing the heartbeat again")
	}
}

// edit changes the annotations of a Lease, given the API server's time.
type edit func(annotations map[string]string, now time.Time) error

// update keeps to the namespace that it last wrote, until that is denied.
func (s *Sender) update(ctx context.Context, change edit) (err error) {
	ctx, cancel := context.WithTimeout(ctx, requestTimeout)
	defer cancel()
	namespaces := slices.Compact([]string{SharedNamespace, s.OwnNamespace})
	if last := s.namespace.Load(); last != nil && *last != SharedNamespace {
		slices.Reverse(namespaces)
	}
	for _, namespace := range namespaces {
		if err = s.updateIn(ctx, namespace, change); err == nil {
			s.namespace.Store(&namespace)
		}
		if !apierrors.IsForbidden(err) {
			break
		}
	}
	return err
}

// updateIn also creates the Lease by an update, which RBAC can limit to its name.
func (s *Sender) updateIn(ctx context.Context, namespace string, change edit) error {
	// An update without a version is Invalid if another shard has just created the Lease.
	lostRace := func(err error) bool { return kube.Classify(err) == kube.Outdated || apierrors.IsInvalid(err) }
	return retry.OnError(raceRetry, lostRace, func() error {
		var clock kube.AnswerClock
		object, err := getLease(kube.WithAnswerClock(ctx, &clock), s.Client, types.NamespacedName{Namespace: namespace, Name: LeaseName})
		if err != nil {
			return err
		}
		if object.Annotations == nil {
			object.Annotations = map[string]string{}
		}
		now, _ := clock.Now()
		if err := change(object.Annotations, now); err != nil {
			return err
		}
		return kube.NewWriter(s.Client, leaseResource).Update(ctx, object)
	})
}
