package controllers_test

import (
	"context"
	"slices"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"go.uber.org/goleak"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/utils/clock"
	clocktesting "k8s.io/utils/clock/testing"
	"sigs.k8s.io/controller-runtime/pkg/metrics"

	"rollcall.dev/rollcall/internal/controllers"
)

func TestMain(m *testing.M) { goleak.VerifyTestMain(m) }

// recorder is a controller that notes each key before it reconciles it.
type recorder struct {
	*controllers.Controller
	mu    sync.Mutex
	names []string
}

func newRecorder(t *testing.T, clock clock.WithTicker, reconcile func(ctx context.Context, calls int) time.Time) *recorder {
	r := &recorder{}
	r.Controller = controllers.New(controllers.Options{
		Name: t.Name(), Clock: clock,
		Reconcile: func(ctx context.Context, key types.NamespacedName) time.Time {
			r.mu.Lock()
			r.names = append(r.names, key.Name)
			calls := len(r.names)
			r.mu.Unlock()
			return reconcile(ctx, calls)
		},
	})
	return r
}

func noRequeue(context.Context, int) time.Time { return time.Time{} }

// start runs the controller until stop is called, or the test ends.
func (r *recorder) start(t *testing.T) (stop func()) {
	ctx, cancel := context.WithCancel(t.Context())
	var running sync.WaitGroup
	running.Go(func() {
		if err := r.Start(ctx); err != nil {
			t.Error(err)
		}
	})
	stop = func() { cancel(); running.Wait() }
	t.Cleanup(stop)
	return stop
}

func (r *recorder) enqueue(names ...string) {
	for _, name := range names {
		r.Enqueue(types.NamespacedName{Name: name})
	}
}

func (r *recorder) expect(t *testing.T, want ...string) {
	t.Helper()
	synctest.Wait()
	r.mu.Lock()
	defer r.mu.Unlock()
	if !slices.Equal(r.names, want) {
		t.Fatalf("reconciled %q, want %q", r.names, want)
	}
}

// metricOf returns a counter of the test's controller.
func metricOf(t *testing.T, name string) (sum float64) {
	t.Helper()
	families, err := metrics.Registry.Gather()
	if err != nil {
		t.Fatal(err)
	}
	for _, family := range families {
		for _, metric := range family.GetMetric() {
			for _, label := range metric.GetLabel() {
				if family.GetName() == name && label.GetName() == "controller" && label.GetValue() == t.Name() {
					sum += metric.GetCounter().GetValue()
				}
			}
		}
	}
	return sum
}

func TestKeysEnqueuedBeforeStartAreReconciledOnce(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		r := newRecorder(t, clock.RealClock{}, noRequeue)
		r.enqueue("a", "b", "a")
		r.expect(t)
		r.start(t)
		r.expect(t, "a", "b")
		r.enqueue("a")
		r.expect(t, "a", "b", "a")
	})
}

func TestRequeueFollowsThePassedClock(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		passed := clocktesting.NewFakeClock(time.Date(2026, 3, 1, 12, 0, 0, 0, time.UTC))
		r := newRecorder(t, passed, func(context.Context, int) time.Time { return passed.Now().Add(time.Minute) })
		r.start(t)
		r.enqueue("a")
		time.Sleep(time.Hour)
		r.expect(t, "a")
		passed.Step(59 * time.Second)
		r.expect(t, "a")
		passed.Step(time.Second)
		r.expect(t, "a", "a")
	})
}

func TestRequeueInThePastIsNotLost(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		r := newRecorder(t, clock.RealClock{}, func(context.Context, int) time.Time { return time.Now().Add(-time.Hour) })
		r.start(t)
		r.enqueue("a")
		time.Sleep(time.Millisecond)
		r.expect(t, "a", "a")
	})
}

func TestPanicIsCountedAndRetriedWithBackoff(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		const panics = "controller_runtime_reconcile_panics_total"
		before := metricOf(t, panics)
		r := newRecorder(t, clock.RealClock{}, func(_ context.Context, calls int) time.Time {
			if calls <= 2 {
				panic("a bug")
			}
			return time.Time{}
		})
		r.start(t)
		r.enqueue("a")
		r.expect(t, "a")
		time.Sleep(299 * time.Millisecond)
		r.expect(t, "a", "a")
		time.Sleep(time.Hour)
		r.expect(t, "a", "a", "a")
		if got := metricOf(t, panics) - before; got != 2 {
			t.Errorf("counted %v panics, want 2", got)
		}
	})
}

func TestQueueAndReconcilesHaveMetrics(t *testing.T) {
	for _, metric := range []string{"workqueue_adds_total", "controller_runtime_reconcile_total"} {
		synctest.Test(t, func(t *testing.T) {
			before := metricOf(t, metric)
			r := newRecorder(t, clock.RealClock{}, noRequeue)
			r.start(t)
			r.enqueue("a", "b")
			r.expect(t, "a", "b")
			if got := metricOf(t, metric) - before; got != 2 {
				t.Errorf("%s rose by %v, want 2", metric, got)
			}
		})
	}
}

func TestStopWaitsForTheWorkerAndDropsQueuedKeys(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		r := newRecorder(t, clock.RealClock{}, func(ctx context.Context, _ int) time.Time {
			<-ctx.Done()
			time.Sleep(time.Second)
			return time.Time{}
		})
		stop := r.start(t)
		r.enqueue("a", "b")
		r.expect(t, "a")
		stopping := time.Now()
		if stop(); time.Since(stopping) != time.Second {
			t.Errorf("Start returned after %s, and its worker needs 1s", time.Since(stopping))
		}
		r.expect(t, "a")
	})
}
