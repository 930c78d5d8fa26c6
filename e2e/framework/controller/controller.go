// Package controller runs the controller's binary as a child process.
package controller

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"sync"
	"time"

	"rollcall.dev/rollcall/e2e/framework/process"
	"rollcall.dev/rollcall/e2e/tools"
)

const stopTimeout = 45 * time.Second

// Options say how to run a controller.
type Options struct {
	// Kubeconfig is a path from ControlPlane.WriteKubeconfig. Required.
	Kubeconfig string
	// Flags follow --metrics-addr=0 --health-addr=0, and so override them.
	Flags []string
	// Env adds NAME=value entries.
	Env []string
	// Push leaves DISABLE_MONITORING unset. Flags or Env must then aim each
	// pushing exporter at a server of the caller's own.
	Push bool
	// Binary is another program to run in place of the one built from this checkout.
	Binary string
}

// Controller is one controller through all its restarts. One goroutine may
// start and stop it while others read from it.
type Controller struct {
	options Options

	mu      sync.Mutex
	runs    []*process.Process
	stopped bool // The latest run was ended on purpose.
}

// Start returns as soon as the process runs, which is before it is ready.
func Start(options Options) (*Controller, error) {
	if options.Kubeconfig == "" {
		return nil, errors.New("a controller needs a kubeconfig")
	}
	if options.Binary == "" {
		var err error
		if options.Binary, err = tools.Rollcall(); err != nil {
			return nil, err
		}
	}
	c := &Controller{options: options}
	return c, c.launch()
}

func (c *Controller) launch() error {
	args := append([]string{"--kubeconfig=" + c.options.Kubeconfig, "--metrics-addr=0", "--health-addr=0"}, c.options.Flags...)
	env := process.Environ(filepath.Dir(c.options.Kubeconfig))
	if !c.options.Push {
		env = append(env, "DISABLE_MONITORING=true")
	}
	run, err := process.Start(c.options.Binary, args, slices.Concat(env, c.options.Env))
	if err != nil {
		return err
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	c.runs, c.stopped = append(c.runs, run), false
	return nil
}

// Process returns the latest run.
func (c *Controller) Process() *process.Process {
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.runs[len(c.runs)-1]
}

// Pid returns the process id of the latest run.
func (c *Controller) Pid() int { return c.Process().Pid() }

// Stop sends SIGTERM, and fails unless the controller exits with 0. It does
// nothing after Stop, Kill or Wait.
func (c *Controller) Stop() error {
	if c.expectExit() {
		return nil
	}
	return c.Process().Stop(stopTimeout)
}

// Pause freezes the controller, as a starved node or a suspended machine does.
// Its connections stay open, and what they deliver piles up. Resume it before Stop.
func (c *Controller) Pause() (resume func(), err error) { return c.Process().Pause() }

// Kill ends the controller with no chance to clean up.
func (c *Controller) Kill() {
	c.expectExit()
	c.Process().Kill()
}

// Wait blocks until the controller ends by itself, which then counts as
// expected, and returns its exit code and resource use.
func (c *Controller) Wait() *os.ProcessState {
	c.expectExit()
	return c.Process().Wait()
}

// Restart stops the controller if it runs, and starts it with the same options.
func (c *Controller) Restart() error {
	if err := c.Stop(); err != nil {
		return err
	}
	return c.launch()
}

func (c *Controller) expectExit() (already bool) {
	c.mu.Lock()
	defer c.mu.Unlock()
	already, c.stopped = c.stopped, true
	return already
}

// Died returns an error if the controller ended without Stop, Kill or Wait.
func (c *Controller) Died() error {
	c.mu.Lock()
	defer c.mu.Unlock()
	if run := c.runs[len(c.runs)-1]; !c.stopped && run.Exited() {
		return fmt.Errorf("the controller ended by itself with %s", run.Wait())
	}
	return nil
}

// Log returns the output of all runs.
func (c *Controller) Log() string {
	c.mu.Lock()
	defer c.mu.Unlock()
	var log strings.Builder
	for _, run := range c.runs {
		log.WriteString(run.Log())
	}
	return log.String()
}

var (
	crash     = regexp.MustCompile(`(?m)^(WARNING: DATA RACE|panic: |fatal error: )`)
	recovered = regexp.MustCompile(`(?i)observed a panic|recovered.*panic|panic.*recovered|runtime error:`)
)

// CheckLog returns an error if the log shows a data race or a panic. A panic
// that the controller recovered from counts unless the caller provoked it.
func (c *Controller) CheckLog(panicsProvoked bool) error {
	log := c.Log()
	at := crash.FindStringIndex(log)
	if at == nil && !panicsProvoked {
		at = recovered.FindStringIndex(log)
	}
	if at == nil {
		return nil
	}
	const reportBytes = 8 << 10
	return fmt.Errorf("the controller logged:\n%s", log[at[0]:min(len(log), at[0]+reportBytes)])
}
