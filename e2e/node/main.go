// Command node starts a real cluster of one node in a sandbox, installs
// Rollcall's image from its chart, and plays the drills. See docs/drills.md.
package main

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"os"
	"regexp"
	"slices"
	"time"

	"rollcall.dev/rollcall/e2e/node/drills"
	"rollcall.dev/rollcall/e2e/node/sandbox"
)

// Where the sandbox finds the product.
const imageArchive, chart = "rollcall-image.tar", "./chart"

// plan is what to play. The first gate's score decides the exit code.
type plan struct {
	drills []drills.Drill
	gates  []drills.Gate
	// commitStatuses is played last, and needs Rollcall installed.
	commitStatuses bool
}

func main() {
	if err := run(); err != nil {
		if !errors.Is(err, sandbox.ErrFailed) {
			fmt.Fprintln(os.Stderr, "drills:", err)
		}
		os.Exit(1)
	}
}

func run() error {
	inside, err := sandbox.Enter()
	if err != nil {
		return err
	}
	only := flag.String("only", "", "a regular expression that picks drills by name")
	gate := flag.String("gate", "rollcall", "what waits for each deploy: rollcall, direct, helm, or both rollcall and helm")
	failAfter := flag.Duration("fail-after", 45*time.Second, "the --fail-after of Rollcall's gate")
	flag.Parse()
	p, err := newPlan(*only, *gate, *failAfter)
	if err != nil {
		return err
	}
	if inside {
		return p.play(context.Background())
	}
	return launch()
}

func newPlan(only, gate string, failAfter time.Duration) (plan, error) {
	pattern, err := regexp.Compile(only)
	if err != nil {
		return plan{}, fmt.Errorf("ONLY: %w", err)
	}
	picked := slices.DeleteFunc(slices.Clone(drills.All), func(d drills.Drill) bool { return !pattern.MatchString(d.Name) })
	rollcall, helm := drills.Rollcall(failAfter), drills.Helm()
	gates, ok := map[string][]drills.Gate{"rollcall": {rollcall}, "direct": {drills.Direct(failAfter)}, "helm": {helm}, "both": {rollcall, helm}}[gate]
	if !ok {
		return plan{}, fmt.Errorf("GATE must be rollcall, direct, helm or both, not %q", gate)
	}
	commitStatuses := pattern.MatchString(drills.CommitStatuses) && !gates[0].NeedsNothing
	if len(picked) == 0 && !commitStatuses {
		return plan{}, fmt.Errorf("ONLY: no drill's name matches %q", only)
	}
	return plan{picked, gates, commitStatuses}, nil
}
