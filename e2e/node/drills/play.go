package drills

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"
	"time"

	"rollcall.dev/rollcall/e2e/node/cluster"
)

// stagger is the time between the starts of two drills. Two cores start about a pod a second.
const stagger = 2 * time.Second

// Play plays the drills side by side, and prints a row for each as it ends.
// Each wait's output is kept in a directory under logs.
func (g Gate) Play(ctx context.Context, drills []Drill, logs string, out io.Writer) (Score, error) {
	logs = filepath.Join(logs, g.Name)
	if err := os.Mkdir(logs, 0o755); err != nil {
		return Score{}, err
	}
	fmt.Fprintf(out, "\n"+rowFormat, "DRILL ("+g.Name+")", "EXIT", "TIME", "RESULT")
	score := Score{gate: g.Name}
	var mu sync.Mutex
	var playing sync.WaitGroup
	for i, drill := range drills {
		playing.Go(func() {
			sleep(ctx, time.Duration(i)*stagger)
			run, err := g.play(ctx, drill, logs)
			if ctx.Err() != nil {
				return
			}
			result := drill.judge(run, err)
			mu.Lock()
			defer mu.Unlock()
			score.results = append(score.results, result)
			fmt.Fprint(out, result)
		})
	}
	playing.Wait()
	return score, ctx.Err()
}

// Clear removes all that the drills have deployed.
func Clear(ctx context.Context, drills []Drill) error {
	args := []string{"kubectl", "delete", "namespace", "--ignore-not-found", "--timeout=5m"}
	for _, drill := range drills {
		args = append(args, drill.Name)
	}
	return cluster.Run(ctx, args, []string{"kubectl", "delete", "validatingwebhookconfiguration", webhookName, "--ignore-not-found"})
}

func newNamespace(ctx context.Context, name string) error {
	return cluster.Run(ctx,
		[]string{"kubectl", "create", "namespace", name},
		in(name, "kubectl", "wait", "--for=create", "serviceaccount/default", "--timeout=2m"),
	)
}

func (g Gate) play(ctx context.Context, drill Drill, logs string) (run, error) {
	if err := newNamespace(ctx, drill.Name); err != nil {
		return run{}, err
	}
	for i, objects := range drill.Before {
		if _, err := g.deploy(ctx, Drill{Name: drill.Name, Deploy: objects}, fmt.Sprint("r", i+1), logs); err != nil {
			return run{}, err
		}
	}
	return g.deploy(ctx, drill, fmt.Sprint("r", len(drill.Before)+1), logs)
}

func (g Gate) deploy(ctx context.Context, drill Drill, revision, logs string) (run, error) {
	wait, err := g.prepare(ctx, drill.Name, revision, drill.Deploy)
	if err != nil {
		return run{}, err
	}
	if drill.Strict {
		wait = append(wait, g.strict...)
	}
	stepped := make(chan error, 1)
	go func() { stepped <- runSteps(ctx, drill.Name, drill.Meanwhile) }()
	r, err := runWait(ctx, wait)
	log := fmt.Appendf(nil, "$ %s\n%s\nExit code %d after %s\n", strings.Join(wait, " "), r.output, r.exitCode, r.took.Round(time.Second))
	return r, errors.Join(err, <-stepped, os.WriteFile(filepath.Join(logs, fmt.Sprintf("%s.%s.log", drill.Name, revision)), log, 0o644))
}

func runWait(ctx context.Context, wait []string) (run, error) {
	// A gate that overruns its own time-out must not hang the run.
	ctx, cancel := context.WithTimeout(ctx, 2*timeout)
	defer cancel()
	start := time.Now()
	cmd := cluster.Command(ctx, wait...)
	output, err := cmd.CombinedOutput()
	if exit, ok := errors.AsType[*exec.ExitError](err); ok && exit.Exited() {
		err = nil
	}
	return run{exitCode: cmd.ProcessState.ExitCode(), took: time.Since(start), output: string(output)}, err
}

func runSteps(ctx context.Context, namespace string, steps []Step) error {
	for _, step := range steps {
		sleep(ctx, step.After)
		if err := cluster.Run(ctx, in(namespace, append([]string{"kubectl"}, step.Kubectl...)...)); err != nil {
			return err
		}
	}
	return nil
}

func sleep(ctx context.Context, d time.Duration) {
	select {
	case <-ctx.Done():
	case <-time.After(d):
	}
}
