package controlplane

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"log"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
	"time"

	"go.uber.org/goleak"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/util/wait"
)

const clientEnv = "ROLLCALL_E2E_CLIENT"

func TestMain(m *testing.M) {
	KeepIfAsked()
	if os.Getenv(clientEnv) != "" {
		useShared()
		return
	}
	goleak.VerifyTestMain(m)
}

// useShared plays a test binary. It says which control plane it reached, and
// hangs until it is killed or its descriptor 3 is closed.
func useShared() {
	cluster, err := Shared()
	if err == nil {
		err = cluster.Client.List(context.Background(), &corev1.NamespaceList{})
	}
	if err != nil {
		log.Fatal(err)
	}
	defer func() { _ = cluster.Stop() }()
	fmt.Printf("%d %s %q\n", os.Getpid(), strings.TrimPrefix(cluster.Admin().Host, "https://"), cluster.Kubeconfig)
	_, _ = io.Copy(io.Discard, os.NewFile(3, "lifeline"))
}

// goTest plays go test: a parent that starts a client for each line that it reads.
type goTest struct {
	t      *testing.T
	cmd    *exec.Cmd
	input  io.WriteCloser
	output *bufio.Reader
}

type user struct {
	pid                 int
	address, kubeconfig string
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func startGoTest(t *testing.T) *goTest {
	self, err := os.Executable()
	must(t, err)
	lifeline, held, err := os.Pipe()
	must(t, err)
	defer lifeline.Close()
	t.Cleanup(func() { _ = held.Close() })

	g := &goTest{t: t, cmd: exec.Command("sh", "-c", `while read -r _; do "$0" 2>&1 & done`, self)}
	g.cmd.Env, g.cmd.ExtraFiles = append(os.Environ(), clientEnv+"=1"), []*os.File{lifeline}
	g.input, err = g.cmd.StdinPipe()
	must(t, err)
	t.Cleanup(func() { _ = g.input.Close() })
	output, err := g.cmd.StdoutPipe()
	must(t, err)
	g.output = bufio.NewReader(output)
	must(t, g.cmd.Start())
	return g
}

// startUsers starts clients at the same moment, and waits until all have a control plane.
func (g *goTest) startUsers(count int) []user {
	_, err := io.WriteString(g.input, strings.Repeat("\n", count))
	must(g.t, err)
	users := make([]user, count)
	for i := range users {
		line, err := g.output.ReadString('\n')
		must(g.t, err)
		if _, err := fmt.Sscanf(line, "%d %s %q", &users[i].pid, &users[i].address, &users[i].kubeconfig); err != nil {
			g.t.Fatalf("a client said: %s", line)
		}
	}
	return users
}

func TestOneGoTestSharesAControlPlaneAndLeavesNothing(t *testing.T) {
	run := startGoTest(t)
	together := run.startUsers(2)
	for _, u := range together {
		must(t, syscall.Kill(u.pid, syscall.SIGKILL))
	}
	later := run.startUsers(1)[0]
	for _, u := range together {
		if u.kubeconfig != later.kubeconfig {
			t.Errorf("want one control plane, got %+v and %+v", u, later)
		}
	}

	must(t, syscall.Kill(later.pid, syscall.SIGKILL))
	must(t, run.input.Close())
	// As with go test, this returns only if the keeper holds none of the output.
	_, err := io.Copy(io.Discard, run.output)
	must(t, errors.Join(err, run.cmd.Wait()))

	err = wait.PollUntilContextTimeout(t.Context(), 50*time.Millisecond, maxIdle/2, true, func(context.Context) (bool, error) {
		_, err := os.Stat(filepath.Dir(later.kubeconfig))
		return errors.Is(err, fs.ErrNotExist), nil
	})
	if err != nil {
		t.Fatalf("the control plane's data is still there: %v", err)
	}
	if connection, err := net.Dial("tcp", later.address); err == nil {
		_ = connection.Close()
		t.Error("the API server still listens")
	}
}
