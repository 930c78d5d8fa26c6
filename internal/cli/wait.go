package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"rollcall.dev/rollcall/internal/cli/gate"
	"rollcall.dev/rollcall/internal/cli/query"
)

const (
	// contactTimeout is how long a cluster that has never answered is tried: a
	// wrong address should not cost a pipeline its whole time-out.
	contactTimeout = 15 * time.Second
	confirmTimeout = 10 * time.Second
	confirmRetry   = 500 * time.Millisecond
)

type waitOptions struct {
	selectionFlags
	revision           string
	timeout, stableFor time.Duration
	keepWaiting        bool
}

func (a *app) waitCommand() *cobra.Command {
	var options waitOptions
	cmd := &cobra.Command{
		Use:   "wait (NAME... | -l SELECTOR)",
		Short: "Wait until groups are ready, or have failed",
		Long: `Wait until groups are ready, or have failed. The status of an older generation
or revision never decides.

Exit codes:
  0  ready
  1  failed: a member or the apply, at the awaited revision
  2  timed out
  3  superseded: the revision was seen, then replaced by another
  4  usage or API error`,
		Example: `  # Gate a pipeline on the commit that it pushed
  kubectl rollcall wait shop --revision "$(git rev-parse HEAD)" --timeout 10m

  # Give failures time to heal, and require a quiet minute
  kubectl rollcall wait -l team=payments -A --keep-waiting --stable-for 1m`,
		ValidArgsFunction: a.completeGroups(0),
		RunE: func(cmd *cobra.Command, args []string) error {
			if err := cmp.Or(refuseEmpty(cmd, "revision"), refuseEmpty(cmd, "selector"), options.parse(args), options.validate()); err != nil {
				return err
			}
			return a.wait(cmd.Context(), options)
		},
	}
	options.addTo(cmd)
	cmd.Flags().StringVar(&options.revision, "revision", "", "Require this revision; a hash matches by 7 or more digits")
	cmd.Flags().DurationVar(&options.timeout, "timeout", 5*time.Minute, "Give up after this long; 0 checks once")
	cmd.Flags().DurationVar(&options.stableFor, "stable-for", 0, "Require the groups to stay ready for this long")
	cmd.Flags().BoolVar(&options.keepWaiting, "keep-waiting", false, "On a failure, wait until the time-out for it to heal")
	return cmd
}

func (o *waitOptions) validate() error {
	switch {
	case len(o.names) == 0 && o.selector == "":
		return errors.New("name the groups to wait for, or select them with -l")
	case o.timeout < 0 || o.stableFor < 0:
		return errors.New("--timeout and --stable-for cannot be negative")
	case o.stableFor > 0 && o.stableFor >= o.timeout:
		return fmt.Errorf("--stable-for %s can never be met within --timeout %s", o.stableFor, o.timeout)
	default:
		return nil
	}
}

// waiter is one run of the command.
type waiter struct {
	waitOptions
	client    *query.Client
	selection query.Selection
	gate      *gate.Gate
	display   *waitDisplay
	started   time.Time

	view     query.View
	decision gate.Decision
	// answered is set once the cluster has given a whole answer.
	answered    bool
	nextConfirm time.Time
}

func (a *app) wait(ctx context.Context, options waitOptions) error {
	cluster, err := a.currentCluster()
	if err != nil {
		return err
	}
	options.revision = strings.TrimSpace(options.revision)
	w := &waiter{
		waitOptions: options, client: cluster.client, selection: options.in(cluster, true),
		gate: gate.New(options.revision, options.stableFor), started: time.Now(),
		view: query.View{Loading: true}, decision: gate.Decision{Outcome: gate.Waiting},
	}
	w.display = &waitDisplay{out: a.stdout, started: w.started, nothingFound: options.nothingFound(cluster.namespace)}
	defer a.stdout.print("")
	ctx, stop := context.WithCancel(ctx)
	defer stop()
	return w.run(ctx)
}

func (w *waiter) run(ctx context.Context) error {
	views := w.client.Follow(ctx, w.selection)
	ticks := time.NewTicker(frameInterval)
	defer ticks.Stop()
	for {
		select {
		case w.view = <-views:
			w.decision = w.gate.Observe(w.view, time.Now())
			w.answered = w.answered || (!w.view.Loading && (w.view.Trouble == nil || errors.Is(w.view.Trouble, query.ErrNotServed)))
			if w.view.Fatal {
				return w.view.Trouble
			}
			w.display.changed(w.view, w.decision)
		case <-ticks.C:
			w.display.redraw(w.view, w.decision)
		}
		if final, ok := w.decided(ctx); ok {
			return w.display.conclude(final)
		}
		if w.expired() {
			return w.giveUp()
		}
	}
}

func (w *waiter) decided(ctx context.Context) (gate.Decision, bool) {
	switch {
	case !w.decision.Final(time.Now()), w.decision.Outcome == gate.Failed && w.keepWaiting:
		return w.decision, false
	case w.decision.Outcome == gate.Superseded, w.view.Ordered && w.decision.Hold == 0:
		return w.decision, true
	case time.Now().Before(w.nextConfirm):
		return w.decision, false
	}
	defer func() { w.nextConfirm = time.Now().Add(confirmRetry) }()
	return w.confirm(ctx)
}

// confirm reads the groups afresh. One of several watches can lag behind the
// others, and a watch that has silently died looks like a stable group.
func (w *waiter) confirm(ctx context.Context) (gate.Decision, bool) {
	ctx, cancel := context.WithTimeout(ctx, confirmTimeout)
	defer cancel()
	fresh, err := w.client.Read(ctx, w.selection)
	if err != nil {
		// Tell the gate of the gap, so that the hold starts again.
		broken := w.view
		broken.Trouble = err
		w.display.changed(broken, w.gate.Observe(broken, time.Now()))
		w.decision = w.gate.Observe(w.view, time.Now())
		return w.decision, false
	}
	decision := w.gate.Judge(fresh)
	mustHaveLasted := decision.Outcome == gate.Ready && decision.Hold > 0
	return decision, decision.Outcome == w.decision.Outcome && decision.Hold <= w.decision.Hold && (!mustHaveLasted || fresh.SameVersions(w.view))
}

// expired lets even the shortest time-out wait for the cluster's first answer.
func (w *waiter) expired() bool {
	elapsed := time.Since(w.started)
	if !w.answered && (w.view.Loading && w.view.Trouble == nil || elapsed < w.timeout) {
		return elapsed >= contactTimeout && (w.view.Trouble != nil || elapsed >= w.timeout)
	}
	return elapsed >= w.timeout
}

func (w *waiter) giveUp() error {
	switch {
	case !w.answered:
		return fmt.Errorf("cannot reach the cluster: %w", cmp.Or(withoutURL(w.view.Trouble), errors.New("no answer")))
	case w.decision.Outcome == gate.Failed && w.decision.Final(time.Now()):
		return w.display.conclude(w.decision)
	default:
		return w.display.timedOut(w.view, w.decision, w.timeout)
	}
}
