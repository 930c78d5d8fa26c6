package main

import (
	"bytes"
	"context"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"time"

	"rollcall.dev/rollcall/e2e/tools"
)

// command is a run of kubectl, which counts only if its output has the wanted text often enough.
type command struct {
	args   []string
	wanted string
	times  int
}

// race runs two commands in turn, and returns their median times.
func (s *site) race(ctx context.Context, runs int, measured, floor command) (took, floorTook time.Duration, err error) {
	var times [2][]time.Duration
	for range 1 + runs { // The first fills the discovery cache.
		for i, c := range []command{measured, floor} {
			took, err := s.kubectl(ctx, c, func(int) {})
			if err != nil {
				return 0, 0, err
			}
			times[i] = append(times[i], took)
		}
	}
	return median(times[0][1:]), median(times[1][1:]), nil
}

// peakOf looks until the process has ended, which slows it: such a run is not timed.
// kubectl becomes the plugin, and the peak starts again there.
func (s *site) peakOf(ctx context.Context, c command) (mebibytes, error) {
	peak := make(chan mebibytes, 1)
	_, err := s.kubectl(ctx, c, func(pid int) {
		var last usage
		for used, err := usageOf(pid); err == nil; used, err = usageOf(pid) {
			last = used
			time.Sleep(time.Millisecond)
		}
		peak <- last.peak
	})
	if err != nil {
		return 0, err
	}
	return <-peak, nil
}

// kubectl calls started with the process's id, and then waits for its end.
func (s *site) kubectl(ctx context.Context, c command, started func(pid int)) (time.Duration, error) {
	cmd, err := s.withPlugin(ctx, c.args)
	if err != nil {
		return 0, err
	}
	var output bytes.Buffer
	cmd.Stdout, cmd.Stderr = &output, &output
	start := time.Now()
	if err := cmd.Start(); err != nil {
		return 0, err
	}
	started(cmd.Process.Pid)
	err = cmd.Wait()
	took := time.Since(start)
	if err != nil || bytes.Count(output.Bytes(), []byte(c.wanted)) < max(c.times, 1) {
		return 0, fmt.Errorf("kubectl %s ended with %s and printed: %.500s", strings.Join(c.args, " "), cmd.ProcessState, &output)
	}
	return took, nil
}

func (s *site) withPlugin(ctx context.Context, args []string) (*exec.Cmd, error) {
	kubectl, err := tools.Kubectl.Path()
	if err != nil {
		return nil, err
	}
	plugin, err := tools.Plugin()
	if err != nil {
		return nil, err
	}
	cmd := s.cluster.Command(ctx, kubectl, args...)
	cmd.Env = append(cmd.Env, "PATH="+filepath.Dir(plugin)+string(os.PathListSeparator)+os.Getenv("PATH"))
	return cmd, nil
}
