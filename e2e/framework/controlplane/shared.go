package controlplane

import (
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"syscall"

	"k8s.io/client-go/tools/clientcmd"

	"rollcall.dev/rollcall/e2e/tools"
)

// Shared returns the control plane that this process shares with the others of
// the same parent and checkout: the test binaries of one go test. It has the
// default Options, and its servers belong to a keeper process; see KeepIfAsked,
// which the program must have called. Stop only gives up the caller's use of
// it, as the end of the process does. Its API server cannot be stopped.
func Shared() (*ControlPlane, error) {
	if !canKeep {
		return nil, errors.New("the shared control plane needs a TestMain that calls framework.Main")
	}
	setLogger()
	socket, err := keeperSocket()
	if err != nil {
		return nil, err
	}
	// A keeper that is just leaving hangs up, and the next try starts a new one.
	for range 3 {
		var keeper net.Conn
		if keeper, err = dialOrStartKeeper(socket); err != nil {
			break
		}
		var answer greeting
		if err = json.NewDecoder(keeper).Decode(&answer); err == nil {
			return attach(keeper, answer)
		}
		_ = keeper.Close()
	}
	return nil, fmt.Errorf("reaching the keeper of the shared control plane: %w", err)
}

func keeperSocket() (string, error) {
	root, err := tools.Root()
	if err != nil {
		return "", err
	}
	cache, err := os.UserCacheDir()
	if err != nil {
		return "", err
	}
	dir := filepath.Join(cache, "rollcall", "keepers")
	name := fmt.Sprintf("%.4x-%d", sha256.Sum256([]byte(root)), os.Getppid())
	return filepath.Join(dir, name), os.MkdirAll(dir, 0o700)
}

// dialOrStartKeeper locks the socket's directory, so that only one caller starts a keeper.
func dialOrStartKeeper(socket string) (net.Conn, error) {
	dir, err := os.Open(filepath.Dir(socket))
	if err != nil {
		return nil, err
	}
	defer dir.Close()
	if err := syscall.Flock(int(dir.Fd()), syscall.LOCK_EX); err != nil {
		return nil, err
	}
	if keeper, err := net.Dial("unix", socket); err == nil {
		return keeper, nil
	}
	_ = os.Remove(socket) // A keeper that was killed leaves it behind.
	listener, err := net.ListenUnix("unix", &net.UnixAddr{Name: socket})
	if err != nil {
		return nil, err
	}
	listener.SetUnlinkOnClose(false)
	defer listener.Close()
	if err := startKeeper(listener); err != nil {
		return nil, err
	}
	return net.Dial("unix", socket)
}

// startKeeper runs this program again. The keeper gets none of our output,
// whose end go test waits for, and a session of its own, so that it outlives
// Ctrl-C and cleans up.
func startKeeper(listener *net.UnixListener) error {
	self, err := os.Executable()
	if err != nil {
		return err
	}
	file, err := listener.File()
	if err != nil {
		return err
	}
	defer file.Close()
	cmd := exec.Command(self)
	cmd.Env = append(os.Environ(), keepForEnv+"="+strconv.Itoa(os.Getppid()), "GORACE=atexit_sleep_ms=0")
	cmd.ExtraFiles = []*os.File{file}
	cmd.SysProcAttr = &syscall.SysProcAttr{Setsid: true}
	if err := cmd.Start(); err != nil {
		return err
	}
	return cmd.Process.Release()
}

func attach(keeper net.Conn, answer greeting) (_ *ControlPlane, err error) {
	defer func() {
		if err != nil {
			_ = keeper.Close()
		}
	}()
	if answer.Error != "" {
		return nil, errors.New(answer.Error)
	}
	c := &ControlPlane{Kubeconfig: answer.Kubeconfig, dir: filepath.Dir(answer.Kubeconfig), keeper: keeper}
	if c.admin, err = clientcmd.BuildConfigFromFlags("", c.Kubeconfig); err != nil {
		return nil, err
	}
	c.admin.QPS = -1
	if c.Client, err = NewClient(c.admin); err != nil {
		return nil, err
	}
	return c, nil
}
