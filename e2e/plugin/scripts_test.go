package plugin

import (
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"

	"rollcall.dev/rollcall/e2e/framework"
)

// Each script has a namespace, $NS, and no controller: it writes the statuses
// itself, so it can show the plugin what any writer would.
func TestPluginScripts(t *testing.T) {
	t.Parallel()
	scripts, err := filepath.Glob("testdata/*.txtar")
	if err != nil || len(scripts) == 0 {
		t.Fatal("no scripts", err)
	}
	for _, script := range scripts {
		t.Run(strings.TrimSuffix(filepath.Base(script), ".txtar"), func(t *testing.T) {
			f := framework.New(t)
			env := append(pluginEnv(f, f.Cluster.Admin()), "CLOSED=https://"+f.Address())
			testscript.Run(t, testscript.Params{
				Files: []string{script},
				Setup: func(e *testscript.Env) error {
					e.Vars = slices.Concat(env, []string{"WORK=" + e.WorkDir})
					return nil
				},
				Cmds: map[string]func(*testscript.TestScript, bool, []string){"exits": scriptExits, "apply": scriptApply, "serve": scriptServe},
			})
		})
	}
}

// scriptExits is `exits CODE PROGRAM ARG...`.
func scriptExits(ts *testscript.TestScript, _ bool, args []string) {
	code, err := 0, ts.Exec(args[1], args[2:]...)
	if exit, ok := errors.AsType[*exec.ExitError](err); ok {
		code, err = exit.ExitCode(), nil
	}
	ts.Check(err)
	if strconv.Itoa(code) != args[0] {
		ts.Fatalf("exit code %d, want %s", code, args[0])
	}
}

// scriptApply is `apply FILE [FLAG...]`, with the variables in the file expanded.
func scriptApply(ts *testscript.TestScript, _ bool, args []string) {
	expanded := ts.MkAbs("expanded.yaml")
	ts.Check(os.WriteFile(expanded, []byte(os.Expand(ts.ReadFile(args[0]), ts.Getenv)), 0o600))
	ts.Check(ts.Exec("kubectl", append([]string{"apply", "--server-side", "--validate=false", "-f", expanded}, args[1:]...)...))
}

// scriptServe is `serve FILE`: it applies groups, and then their statuses.
func scriptServe(ts *testscript.TestScript, _ bool, args []string) {
	scriptApply(ts, false, args)
	scriptApply(ts, false, append(args, "--subresource=status"))
}
