package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os/exec"
	"strings"
	"time"

	"k8s.io/apimachinery/pkg/util/wait"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"rollcall.dev/rollcall/e2e/framework/controlplane"
	"rollcall.dev/rollcall/e2e/tools"
	"rollcall.dev/rollcall/pkg/apis/kpt/v1alpha1"
)

// stage runs the story's commands against a cluster, and prints what they print.
type stage struct {
	out     io.Writer
	cluster *controlplane.ControlPlane
	kubectl string
	// path is a PATH with kubectl and the plugin.
	path string
}

func (s *stage) say(format string, args ...any) {
	_, _ = fmt.Fprintf(s.out, format+"\n", args...)
}

func (s *stage) play(ctx context.Context, scenes []scene) error {
	if _, err := s.cluster.Kubectl(ctx, "", "config", "set-context", "--current", "--namespace="+namespace); err != nil {
		return err
	}
	for i, scene := range scenes {
		s.say("\n# %d. %s", i+1, scene.title)
		if err := s.run(ctx, scene.act); err != nil {
			return err
		}
		for group, text := range scene.until {
			if err := s.await(ctx, group, text); err != nil {
				return err
			}
		}
		if err := s.run(ctx, scene.show); err != nil {
			return err
		}
	}
	return nil
}

func (s *stage) run(ctx context.Context, commands []command) error {
	root, err := tools.Root()
	if err != nil {
		return err
	}
	for _, c := range commands {
		s.say("\n$ %s", c)
		cmd := s.cluster.Command(ctx, s.kubectl, c.args...)
		cmd.Dir, cmd.Stdout, cmd.Stderr = root, s.out, s.out
		cmd.Env = append(cmd.Env, "PATH="+s.path)
		if err := cmd.Run(); err != nil && !errors.As(err, new(*exec.ExitError)) {
			return err
		}
		if code := cmd.ProcessState.ExitCode(); code != c.exitCode {
			return fmt.Errorf("%s exited with %d, not %d", c, code, c.exitCode)
		}
		if c.exitCode != 0 {
			s.say("(exit code %d)", c.exitCode)
		}
	}
	return nil
}

// String returns the command as one would type it.
func (c command) String() string {
	line := "kubectl"
	for _, arg := range c.args {
		if strings.ContainsAny(arg, `{" `) {
			arg = "'" + arg + "'"
		}
		line += " " + arg
	}
	return line
}

func (s *stage) await(ctx context.Context, name, text string) error {
	var says string
	err := wait.PollUntilContextTimeout(ctx, 50*time.Millisecond, 2*time.Minute, true, func(ctx context.Context) (bool, error) {
		group := &v1alpha1.ResourceGroup{}
		if err := s.cluster.Client.Get(ctx, client.ObjectKey{Namespace: namespace, Name: name}, group); err != nil {
			return false, err
		}
		if ready := v1alpha1.FindCondition(group.Status.Conditions, v1alpha1.ConditionReady); ready != nil {
			says = ready.Reason + ": " + ready.Message
		}
		return group.Status.ObservedGeneration == group.Generation && strings.Contains(says, text), nil
	})
	if err != nil {
		return fmt.Errorf("waiting for group %s to say %q, while it says %q: %w", name, text, says, err)
	}
	return nil
}
