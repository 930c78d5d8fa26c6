// Command demo plays a small shop through a rollout that breaks and heals, with
// the real controller on a real control plane on loopback.
package main

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"io"
	"os"
	"os/signal"
	"path/filepath"
	"syscall"

	"rollcall.dev/rollcall/e2e/framework/controller"
	"rollcall.dev/rollcall/e2e/framework/controlplane"
	"rollcall.dev/rollcall/e2e/framework/process"
	"rollcall.dev/rollcall/e2e/framework/simulator"
	"rollcall.dev/rollcall/e2e/tools"
)

func main() {
	keep := flag.Bool("keep", false, "leave the cluster running after the story, until interrupted")
	flag.Parse()
	// SIGPIPE is caught so that `make demo | head` cleans up too.
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM, syscall.SIGHUP, syscall.SIGPIPE)
	err := run(ctx, os.Stdout, *keep)
	if err != nil && ctx.Err() != nil {
		err = errors.New("interrupted")
	}
	stop()
	if err != nil {
		fmt.Fprintln(os.Stderr, "demo:", err)
		os.Exit(1)
	}
}

func run(ctx context.Context, out io.Writer, keep bool) (err error) {
	s := &stage{out: out}
	s.say("Building Rollcall. The first run takes a few minutes.")
	if err := s.findPrograms(); err != nil {
		return err
	}

	s.say("Starting etcd, kube-apiserver and Rollcall on loopback. A simulator plays the kubelet.")
	if s.cluster, err = controlplane.Start(ctx, controlplane.Options{}); err != nil {
		return err
	}
	defer func() { err = errors.Join(err, s.cluster.Stop()) }()
	stopSimulator, err := simulator.Start(ctx, s.cluster.Admin(), simulator.Options{})
	if err != nil {
		return err
	}
	defer stopSimulator()
	// The story edits the admin's own kubeconfig.
	kubeconfig, err := s.cluster.WriteKubeconfig(s.cluster.Admin())
	if err != nil {
		return err
	}
	rollcall, err := controller.Start(controller.Options{Kubeconfig: kubeconfig})
	if err != nil {
		return err
	}
	defer rollcall.Kill()

	if err := s.play(ctx, story); err != nil {
		return fmt.Errorf("%w\nThe controller's log ends:\n%s", err, process.Tail(rollcall.Log(), 20))
	}
	if keep {
		s.say(keepNotice, s.cluster.Kubeconfig, s.path)
		<-ctx.Done()
	}
	s.say("\nStopping the cluster and removing its data.")
	return nil
}

const keepNotice = `
The cluster runs until you press Ctrl-C. In another terminal:

  export KUBECONFIG=%q
  export PATH=%q:"$PATH"
  kubectl set image deployment/web web=shop/web:crash
  kubectl rollcall status shop

The image tags broken, crash and unready fail; any other works.`

// findPrograms installs or builds all that the story runs, before any server starts.
func (s *stage) findPrograms() error {
	if _, err := tools.Rollcall(); err != nil {
		return err
	}
	plugin, err := tools.Plugin()
	if err != nil {
		return err
	}
	s.kubectl, err = tools.Kubectl.Path()
	s.path = filepath.Dir(plugin) + string(filepath.ListSeparator) + filepath.Dir(s.kubectl)
	return err
}
