package reflector

import (
	"context"
	"fmt"
	"net/http"
	"strings"
	"sync"
	"time"

	"github.com/go-logr/logr"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"rollcall.dev/rollcall/internal/kube"
)

// DefaultGrace is how long a store may go without a live watch, or a first
// list without progress, before it is Failing.
const DefaultGrace = 30 * time.Second

// serverErrorsToFail is how many server errors in a row fail a first list. A
// single one is routine, and must not turn members Unknown on a restart.
const serverErrorsToFail = 3

// Phase says how far a store can be believed.
type Phase int

const (
	// Syncing means that the first list is under way.
	Syncing Phase = iota
	// Live means that the store follows the cluster.
	Live
	// Interrupted means that the store was live less than the grace ago.
	Interrupted
	// Failing means that the store says nothing about the cluster.
	Failing
)

// The reasons for which a store is Failing.
const (
	ReasonForbidden        = "Forbidden"
	ReasonAPIUnavailable   = "APIUnavailable"
	ReasonConversionFailed = "ConversionFailed"
	ReasonWatchFailed      = "WatchFailed"
)

// Health is the state of a store.
type Health struct {
	Phase Phase
	// Reason and Message are set when Failing. They do not change with each retry.
	Reason, Message string
	// Missing is true if the server last said that it has no such resource.
	Missing bool
}

// Readable reports whether the store's items may be used.
func (h Health) Readable() bool { return h.Phase == Live || h.Phase == Interrupted }

// healthTracker turns a reflector's successes and errors into a Health.
type healthTracker struct {
	resource schema.GroupResource
	grace    time.Duration
	report   func(Health)
	log      logr.Logger

	mu      sync.Mutex
	health  Health
	lastErr error
	// serverErrors counts the 5xx answers to the first list.
	serverErrors int
	mostItems    int
	// deadline is when the grace ends. The timer fires no later.
	deadline time.Time
	timer    *time.Timer
	stopped  bool
}

func (t *healthTracker) start() {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.deadline, t.timer = time.Now().Add(t.grace), time.AfterFunc(t.grace, t.expire)
}

func (t *healthTracker) stop() {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.stopped = true
	t.timer.Stop()
}

func (t *healthTracker) failing() bool {
	t.mu.Lock()
	defer t.mu.Unlock()
	return t.health.Phase == Failing
}

// progress extends the wait for a first list that has got further than any
// attempt before it. One that always breaks off must fail in the end.
func (t *healthTracker) progress(items int) {
	t.mu.Lock()
	defer t.mu.Unlock()
	if t.health.Phase == Syncing && items > t.mostItems {
		t.mostItems, t.deadline = items, time.Now().Add(t.grace)
	}
}

// listed makes a first list live at once. A later one waits for its watch, so
// that a resource that can be listed but not watched does not flap.
func (t *healthTracker) listed(ctx context.Context) {
	t.mu.Lock()
	defer t.mu.Unlock()
	if t.health.Phase == Syncing && ctx.Err() == nil {
		t.set(Health{Phase: Live})
	}
}

// live does nothing once the context of the watch has ended.
func (t *healthTracker) live(ctx context.Context) {
	t.mu.Lock()
	defer t.mu.Unlock()
	if ctx.Err() != nil {
		return
	}
	if t.health.Phase == Failing {
		t.log.Info("Watching again")
	}
	t.lastErr = nil
	t.set(Health{Phase: Live})
}

// lost records that there is no watch, because of an error or, with nil, on purpose.
func (t *healthTracker) lost(err error) (wasLive bool) {
	t.mu.Lock()
	defer t.mu.Unlock()
	code := kube.StatusCode(err)
	refused := code == http.StatusForbidden || code == http.StatusMethodNotAllowed
	serverError := code >= http.StatusInternalServerError
	if serverError {
		t.serverErrors++
	}
	if err != nil {
		t.lastErr = err
		t.log.V(2).Info("Watch ended", "cause", err.Error())
	}

	next := t.health
	next.Missing = code == http.StatusNotFound
	wasLive = next.Phase == Live
	switch {
	case wasLive:
		// Even a refusal gets the grace: a starting API server refuses for a moment.
		next.Phase, t.deadline = Interrupted, time.Now().Add(t.grace)
		t.timer.Reset(t.grace)
	case next.Phase == Syncing && (refused || t.serverErrors >= serverErrorsToFail),
		next.Phase == Failing && (refused || serverError) && t.failure().Reason != next.Reason:
		next = t.failure()
	}
	t.set(next)
	return wasLive
}

func (t *healthTracker) expire() {
	t.mu.Lock()
	defer t.mu.Unlock()
	if t.stopped || t.health.Phase == Live || t.health.Phase == Failing {
		return
	}
	if left := time.Until(t.deadline); left > 0 {
		t.timer.Reset(left)
		return
	}
	t.set(t.failure())
}

func (t *healthTracker) set(next Health) {
	if next == t.health || t.stopped {
		return
	}
	if next.Phase == Failing && next.Reason != t.health.Reason {
		t.log.Info("Cannot watch; retrying", "reason", next.Reason, "cause", fmt.Sprint(t.lastErr))
	}
	t.health = next
	t.report(next)
}

// failure quotes only the API server: the text of a network error differs
// from one attempt to the next.
func (t *healthTracker) failure() Health {
	code := kube.StatusCode(t.lastErr)
	health := Health{Phase: Failing, Reason: ReasonWatchFailed, Missing: code == http.StatusNotFound}
	if code == 0 {
		health.Message = fmt.Sprintf("there has been no live watch of %s for %s", t.resource, t.grace)
		return health
	}
	health.Message = fmt.Sprintf("cannot watch %s: %v", t.resource, t.lastErr)
	switch {
	case code == http.StatusForbidden:
		health.Reason = ReasonForbidden
		health.Message = fmt.Sprintf("Rollcall needs permission to list and watch %s: %v", t.resource, t.lastErr)
	case strings.Contains(health.Message, "conversion webhook"):
		health.Reason = ReasonConversionFailed
	case code == http.StatusServiceUnavailable:
		health.Reason = ReasonAPIUnavailable
	}
	return health
}
