package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"sync"
	"time"

	"rollcall.dev/rollcall/internal/cli/gate"
	"rollcall.dev/rollcall/internal/cli/inspect"
	"rollcall.dev/rollcall/internal/cli/query"
)

const (
	// contactTimeout is how long a cluster that has never answered is tried: a
	// wrong address should not cost a pipeline its whole time-out.
	contactTimeout = 15 * time.Second
	confirmTimeout = 10 * time.Second
	confirmRetry   = 500 * time.Millisecond
	// The pods of at most membersPerPodRead members are read in each podReadInterval.
	membersPerPodRead = 5
	podReadInterval   = time.Second
)

// waiter is one run of the wait command.
type waiter struct {
	waitOptions
	client    query.Reader
	inspector *inspect.Client
	selection query.Selection
	gate      *gate.Gate
	display   *waitDisplay
	// out gets the closing report.
	out     *console
	started time.Time

	view     query.View
	decision gate.Decision
	// answered is set once the cluster has given a whole answer.
	answered                 bool
	nextConfirm, nextPodRead time.Time
}

func (w *waiter) run(ctx context.Context) error {
	views := w.client.Follow(ctx, w.selection)
	ticks := time.NewTicker(frameInterval)
	defer ticks.Stop()
	for {
		select {
		case w.view = <-views:
			w.answered = w.answered || (!w.view.Loading && (w.view.Trouble == nil || errors.Is(w.view.Trouble, query.ErrNotServed)))
			if w.view.Fatal {
				return w.view.Trouble
			}
			w.decision = w.gate.Observe(w.view, time.Now())
			w.display.changed(w.view, w.decision)
		case <-ticks.C:
			w.tick(ctx)
		}
		if final, ok := w.decided(ctx); ok {
			return w.conclude(ctx, reportOn(final))
		}
		if w.expired() {
			return w.giveUp(ctx)
		}
	}
}

// tick lets time pass for the gate.
func (w *waiter) tick(ctx context.Context) {
	before := w.decision
	w.decision = w.gate.Observe(w.view, time.Now())
	if w.decision.Outcome != before.Outcome || w.decision.Deferred != before.Deferred {
		w.display.changed(w.view, w.decision)
	}
	w.display.redraw(w.view, w.decision)
	w.readPods(ctx)
}

func (w *waiter) readPods(ctx context.Context) {
	if time.Now().Before(w.nextPodRead) {
		return
	}
	members := w.gate.PodsWanted()
	if len(members) == 0 {
		return
	}
	crashes := make([]gate.Crashes, min(len(members), membersPerPodRead))
	var reads sync.WaitGroup
	for i := range crashes {
		reads.Go(func() { crashes[i] = w.inspector.Crashes(ctx, members[i]) })
	}
	reads.Wait()
	for i := range crashes {
		w.gate.ObserveCrashes(members[i], crashes[i])
	}
	w.nextPodRead = time.Now().Add(podReadInterval)
}

func (w *waiter) decided(ctx context.Context) (gate.Decision, bool) {
	switch {
	case !w.decision.Final(time.Now()), w.decision.Outcome == gate.Failed && w.keepWaiting:
		return w.decision, false
	case w.decision.Outcome == gate.Superseded, w.view.Ordered && w.decision.Hold == 0 && !w.decision.Timed:
		return w.decision, true
	case time.Now().Before(w.nextConfirm):
		return w.decision, false
	}
	defer func() { w.nextConfirm = time.Now().Add(confirmRetry) }()
	fresh, err := w.read(ctx)
	if err != nil {
		// Tell the gate of the gap, so that the hold starts again.
		broken := w.view
		broken.Trouble = err
		w.display.changed(broken, w.gate.Observe(broken, time.Now()))
		w.decision = w.gate.Observe(w.view, time.Now())
		return w.decision, false
	}
	return w.confirm(fresh)
}

func (w *waiter) read(ctx context.Context) (query.View, error) {
	ctx, cancel := context.WithTimeout(ctx, confirmTimeout)
	defer cancel()
	return w.client.Read(ctx, w.selection)
}

// confirm checks the decision against groups that were read afresh. One of
// several watches can lag behind the others, and a watch that has silently died
// looks like a stable group.
func (w *waiter) confirm(fresh query.View) (gate.Decision, bool) {
	decision := w.gate.Judge(fresh)
	agrees := decision.Outcome == w.decision.Outcome && decision.Hold <= w.decision.Hold && decision.Deferred == ""
	mustHaveLasted := decision.Outcome == gate.Ready && decision.Hold > 0
	return decision, agrees && (!mustHaveLasted || fresh.SameVersions(w.view))
}

// expired lets even the shortest time-out wait for the cluster's first answer.
func (w *waiter) expired() bool {
	elapsed := time.Since(w.started)
	if !w.answered && (w.view.Loading && w.view.Trouble == nil || elapsed < w.timeout) {
		return elapsed >= contactTimeout && (w.view.Trouble != nil || elapsed >= w.timeout)
	}
	return elapsed >= w.timeout
}

// giveUp ends the wait at the time-out, where what was deferred counts.
func (w *waiter) giveUp(ctx context.Context) error {
	if !w.answered {
		return fmt.Errorf("cannot reach the cluster: %w", cmp.Or(withoutURL(w.view.Trouble), errors.New("no answer")))
	}
	w.gate.Expire()
	w.decision = w.gate.Observe(w.view, time.Now())
	switch final := w.decision.Final(time.Now()); {
	case final && w.decision.Timed:
		fresh, err := w.read(ctx)
		if w.view.Trouble = err; err != nil {
			break
		}
		decision, confirmed := w.confirm(fresh)
		if confirmed || decision.Outcome >= gate.Failed && decision.Hold == 0 {
			return w.conclude(ctx, reportOn(decision))
		}
		if decision.Outcome != gate.Ready {
			w.decision = decision
		}
	case final && w.decision.Outcome == gate.Failed:
		return w.conclude(ctx, reportOn(w.decision))
	}
	return w.conclude(ctx, w.reportOnTimeout())
}
