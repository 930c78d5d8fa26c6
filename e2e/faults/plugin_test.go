package faults

import (
	"errors"
	"fmt"
	"strings"

	"k8s.io/client-go/rest"

	"rollcall.dev/rollcall/e2e/framework"
	"rollcall.dev/rollcall/e2e/framework/process"
	"rollcall.dev/rollcall/e2e/framework/proxy"
	"rollcall.dev/rollcall/e2e/tools"
	"rollcall.dev/rollcall/pkg/apis/kpt/v1alpha1"
)

// startPlugin runs the plugin in the test's namespace. Unlike one that kubectl runs, it can be paused.
func startPlugin(f *framework.Fixture, identity *rest.Config, args ...string) *process.Process {
	f.T.Helper()
	path, err := tools.Plugin()
	f.Must(err)
	last := len(args) - 1 // Completion wants its word at the end.
	args = append(args[:last:last], "--namespace="+f.Namespace, args[last])
	run, err := process.Start(path, args, append(process.Environ(f.T.TempDir()), "KUBECONFIG="+f.Kubeconfig(identity)))
	f.Must(err)
	f.T.Cleanup(run.Kill)
	return run
}

// startWait returns once the plugin watches the group, through a proxy of its own.
func startWait(f *framework.Fixture, args ...string) (*process.Process, *proxy.Proxy) {
	f.T.Helper()
	between := f.StartProxy()
	run := startPlugin(f, between.Config(f.Cluster.Admin()), append([]string{"wait", "--timeout=10m"}, args...)...)
	f.Eventually("the plugin's watch", func() error {
		if between.OpenWatches()[v1alpha1.Resource] == 0 {
			return errors.New(run.Log())
		}
		return nil
	})
	return run, between
}

func awaitOutput(f *framework.Fixture, run *process.Process, text string) {
	f.T.Helper()
	f.Eventually("the plugin's output", func() error {
		exited := run.Exited()
		if strings.Contains(run.Log(), text) {
			return nil
		}
		if exited {
			f.T.Fatalf("the plugin ended with %s before it said %q:\n%s", run.Wait(), text, run.Log())
		}
		return fmt.Errorf("no %q in:\n%s", text, run.Log())
	})
}

func expectExit(f *framework.Fixture, run *process.Process, code int, texts ...string) {
	f.T.Helper()
	f.Eventually("the plugin to exit", func() error {
		if !run.Exited() {
			return errors.New(run.Log())
		}
		return nil
	})
	if got := run.Wait().ExitCode(); got != code {
		f.T.Fatalf("the plugin exited with %d, want %d:\n%s", got, code, run.Log())
	}
	for _, text := range texts {
		awaitOutput(f, run, text)
	}
}
