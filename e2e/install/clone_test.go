package install

import (
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"sync"
	"testing"

	"rollcall.dev/rollcall/e2e/framework"
	"rollcall.dev/rollcall/e2e/tools"
)

const hostPlatform = runtime.GOOS + "/" + runtime.GOARCH

// outputIn runs a program that must succeed, and returns its standard output.
func outputIn(t *testing.T, dir string, env []string, program string, args ...string) string {
	t.Helper()
	var stderr strings.Builder
	cmd := exec.CommandContext(t.Context(), program, args...)
	cmd.Dir, cmd.Env, cmd.Stderr = dir, slices.Concat(os.Environ(), env), &stderr
	stdout, err := cmd.Output()
	if err != nil {
		t.Fatalf("%s %s: %v\n%s%s", program, strings.Join(args, " "), err, stdout, stderr.String())
	}
	return string(stdout)
}

// cloneOfSource commits the source as it is now to a new repository, tags it
// v0.1.0, and returns a clone of that repository's URL.
func cloneOfSource(t *testing.T) string {
	t.Helper()
	origin, clone := t.TempDir(), t.TempDir()
	for _, dir := range []string{"charts", "cmd", "e2e/tools", "internal", "manifests", "mk", "pkg", "runner", "tools"} {
		if err := os.CopyFS(filepath.Join(origin, dir), os.DirFS("../../"+dir)); err != nil {
			t.Fatal(err)
		}
	}
	outputIn(t, "../..", nil, "cp", ".gitignore", "LICENSE", "Makefile", "go.mod", "go.sum", origin)
	// A git hook that runs the tests sets variables that name the real repository.
	outputIn(t, origin, []string{"GIT_CONFIG_GLOBAL=" + os.DevNull}, "sh", "-ec", `
		unset $(git rev-parse --local-env-vars)
		git init --quiet
		git add --all
		git -c user.name=test -c user.email=test@example.com commit --quiet --message=Source
		git tag v0.1.0
		git clone --quiet "file://$PWD" "$0"`, clone)
	return clone
}

// oneMake keeps a cold build cache from being filled several times at once.
var oneMake sync.Mutex

// makeIn runs make untouched by the variables of a make that runs the tests.
func makeIn(t *testing.T, clone string, args ...string) string {
	t.Helper()
	oneMake.Lock()
	defer oneMake.Unlock()
	env := []string{"MAKEFLAGS=", "VERSION=", "PLATFORMS=", "PUSH=", "IMAGE=", "DOWNLOAD_BASE=", "DOCKER_CONFIG=" + t.TempDir()}
	return outputIn(t, clone, env, "make", args...)
}

// expectPluginWorks runs the plugin in a directory through kubectl, from outside any checkout.
func expectPluginWorks(f *framework.Fixture, dir string) {
	f.T.Helper()
	if got := kubectlWithPlugins(f, dir, "rollcall", "--version"); got != "kubectl-rollcall v0.1.0\n" {
		f.T.Errorf("the plugin's version is %q", got)
	}
	kubectlWithPlugins(f, dir, "rollcall", "wait", "inventory", "--namespace="+f.Namespace)
	if got := kubectlWithPlugins(f, dir, "rollcall", "status", "inventory", "--namespace="+f.Namespace); !strings.Contains(got, "inventory") {
		f.T.Errorf("the plugin's status is:\n%s", got)
	}
}

func kubectlWithPlugins(f *framework.Fixture, dir string, args ...string) string {
	f.T.Helper()
	kubectl, err := tools.Kubectl.Path()
	f.Must(err)
	cmd := f.Cluster.Command(f.Ctx, kubectl, args...)
	cmd.Dir, cmd.Env = f.T.TempDir(), append(cmd.Env, "PATH="+dir)
	output, err := cmd.CombinedOutput()
	if err != nil {
		f.T.Fatalf("kubectl %s: %v\n%s", strings.Join(args, " "), err, output)
	}
	return string(output)
}
