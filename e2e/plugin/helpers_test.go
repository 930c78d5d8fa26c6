package plugin

import (
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"

	"k8s.io/client-go/rest"
	"k8s.io/client-go/tools/clientcmd"

	"rollcall.dev/rollcall/e2e/framework"
	"rollcall.dev/rollcall/e2e/framework/process"
	"rollcall.dev/rollcall/e2e/tools"
)

// pluginEnv is an environment in which kubectl finds the plugin, and both work
// in the test's namespace as the identity.
func pluginEnv(f *framework.Fixture, identity *rest.Config) []string {
	f.T.Helper()
	kubectl, err := tools.Kubectl.Path()
	f.Must(err)
	plugin, err := tools.Plugin()
	f.Must(err)
	home := f.T.TempDir()
	f.Must(os.Symlink(plugin, filepath.Join(home, "kubectl_complete-rollcall")))

	kubeconfig, err := clientcmd.LoadFromFile(f.Kubeconfig(identity))
	f.Must(err)
	kubeconfig.Contexts[kubeconfig.CurrentContext].Namespace = f.Namespace
	path := filepath.Join(home, "kubeconfig")
	f.Must(clientcmd.WriteToFile(*kubeconfig, path))

	search := strings.Join([]string{filepath.Dir(plugin), filepath.Dir(kubectl), home, os.Getenv("PATH")}, string(os.PathListSeparator))
	return append(process.Environ(home), "KUBECONFIG="+path, "PATH="+search, "NS="+f.Namespace)
}

// pluginRun is one `kubectl rollcall` in the background.
type pluginRun struct {
	f    *framework.Fixture
	done chan struct{}
	code int

	mutex  sync.Mutex
	output strings.Builder
	// awaited is how much of the output awaitOutput has used up.
	awaited int
}

// startPlugin runs the plugin through the real kubectl, as the admin.
func startPlugin(f *framework.Fixture, args ...string) *pluginRun {
	f.T.Helper()
	return startPluginIn(f, pluginEnv(f, f.Cluster.Admin()), args...)
}

func startPluginIn(f *framework.Fixture, env []string, args ...string) *pluginRun {
	f.T.Helper()
	kubectl, err := tools.Kubectl.Path()
	f.Must(err)
	run := &pluginRun{f: f, done: make(chan struct{})}
	cmd := exec.CommandContext(f.Ctx, kubectl, append([]string{"rollcall"}, args...)...)
	cmd.Env, cmd.Stdout, cmd.Stderr = env, run, run
	f.Must(cmd.Start())
	go func() {
		defer close(run.done)
		_ = cmd.Wait()
		run.code = cmd.ProcessState.ExitCode()
	}()
	f.T.Cleanup(func() { <-run.done })
	return run
}

func (r *pluginRun) Write(p []byte) (int, error) {
	r.mutex.Lock()
	defer r.mutex.Unlock()
	return r.output.Write(p)
}

func (r *pluginRun) text() string {
	r.mutex.Lock()
	defer r.mutex.Unlock()
	return r.output.String()
}

func (r *pluginRun) ended() bool {
	select {
	case <-r.done:
		return true
	default:
		return false
	}
}

// awaitOutput waits for the text to come after whatever was awaited before.
func (r *pluginRun) awaitOutput(text string) {
	r.f.T.Helper()
	r.f.Eventually("the plugin's output", func() error {
		ended, output := r.ended(), r.text()
		if i := strings.Index(output[r.awaited:], text); i >= 0 {
			r.awaited += i + len(text)
			return nil
		}
		if ended {
			r.f.T.Fatalf("the plugin exited with %d before it said %q:\n%s", r.code, text, output)
		}
		return fmt.Errorf("no %q in:\n%s", text, output)
	})
}

func (r *pluginRun) awaitEnd() (code int) {
	r.f.T.Helper()
	r.f.Eventually("the plugin to exit", func() error {
		if !r.ended() {
			return errors.New(r.text())
		}
		return nil
	})
	return r.code
}

// expectExit waits for the end, and wants the texts in order in the rest of the output.
func (r *pluginRun) expectExit(code int, texts ...string) {
	r.f.T.Helper()
	if got := r.awaitEnd(); got != code {
		r.f.T.Fatalf("the plugin exited with %d, want %d:\n%s", got, code, r.text())
	}
	for _, text := range texts {
		r.awaitOutput(text)
	}
}
