package controlplane

import (
	"context"
	"fmt"
	"os/exec"
	"strings"

	"rollcall.dev/rollcall/e2e/framework/process"
	"rollcall.dev/rollcall/e2e/tools"
)

// Command prepares a client program such as kubectl, helm or the plugin. It
// finds the admin's kubeconfig in KUBECONFIG, and keeps its caches in a home
// directory that goes with the control plane.
func (c *ControlPlane) Command(ctx context.Context, path string, args ...string) *exec.Cmd {
	cmd := exec.CommandContext(ctx, path, args...)
	cmd.Env = append(process.Environ(c.dir), "KUBECONFIG="+c.Kubeconfig)
	return cmd
}

// Kubectl runs the real kubectl as the admin, unless args has --kubeconfig,
// and returns its standard output. An error holds its standard error.
func (c *ControlPlane) Kubectl(ctx context.Context, stdin string, args ...string) (string, error) {
	path, err := tools.Kubectl.Path()
	if err != nil {
		return "", err
	}
	var stderr strings.Builder
	cmd := c.Command(ctx, path, args...)
	cmd.Stdin, cmd.Stderr = strings.NewReader(stdin), &stderr
	stdout, err := cmd.Output()
	if err != nil {
		err = fmt.Errorf("kubectl %s: %w: %s", strings.Join(args, " "), err, stderr.String())
	}
	return string(stdout), err
}
