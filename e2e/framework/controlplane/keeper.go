package controlplane

import (
	"context"
	"encoding/json"
	"io"
	"log"
	"net"
	"os"
	"os/signal"
	"strconv"
	"sync"
	"sync/atomic"
	"syscall"
	"time"
)

const (
	// keepForEnv makes a process the keeper. It holds the pid of go test.
	keepForEnv = "ROLLCALL_E2E_KEEP_FOR"
	// listenerFD is the first of the keeper's ExtraFiles.
	listenerFD = 3
	// maxIdle bridges the gaps between the packages of one go test. It ends the
	// keeper of a test binary whose parent stays, such as a shell.
	maxIdle = time.Minute
)

// canKeep says that this program, if run again, would become a keeper.
var canKeep bool

// greeting is all that a keeper says. Its client then holds the connection
// open for as long as it uses the control plane.
type greeting struct {
	Kubeconfig string
	Error      string
}

// KeepIfAsked returns at once, unless Shared started this process as the keeper
// of the shared control plane. A keeper exits when it has no client, and either
// go test has ended or a minute has passed.
func KeepIfAsked() {
	canKeep = true
	parent, err := strconv.Atoi(os.Getenv(keepForEnv))
	if err != nil {
		return
	}
	if err := keep(parent); err != nil {
		log.Fatal(err)
	}
	os.Exit(0)
}

func keep(parent int) error {
	inherited := os.NewFile(listenerFD, "listener")
	listener, err := net.FileListener(inherited)
	if err != nil {
		return err
	}
	_ = inherited.Close() // The servers must not inherit it in turn.

	ctx, cancel := signal.NotifyContext(context.Background(), syscall.SIGTERM, syscall.SIGINT)
	defer cancel()
	k := &keeper{start: sync.OnceValues(func() (*ControlPlane, error) { return Start(ctx, Options{}) })}
	go k.accept(listener)
	k.awaitDisuse(ctx, parent)

	// While we listen, the path is still ours to remove.
	_ = os.Remove(listener.Addr().String())
	_ = listener.Close()
	cancel()
	cluster, err := k.start()
	if err != nil {
		return err
	}
	return cluster.Stop()
}

type keeper struct {
	start func() (*ControlPlane, error)
	// clients counts the open connections. It is negative once the keeper leaves.
	clients atomic.Int64
}

const leaving = -1 << 32

func (k *keeper) accept(listener net.Listener) {
	for {
		client, err := listener.Accept()
		if err != nil {
			return
		}
		go k.serve(client)
	}
}

func (k *keeper) serve(client net.Conn) {
	defer client.Close()
	defer k.clients.Add(-1)
	if k.clients.Add(1) < 0 {
		return
	}
	go k.greet(client) // The client may die while the control plane starts.
	_, _ = io.Copy(io.Discard, client)
}

func (k *keeper) greet(client net.Conn) {
	var answer greeting
	if cluster, err := k.start(); err != nil {
		answer.Error = err.Error()
	} else {
		answer.Kubeconfig = cluster.Kubeconfig
	}
	_ = json.NewEncoder(client).Encode(answer)
}

func (k *keeper) awaitDisuse(ctx context.Context, parent int) {
	for lastUsed := time.Now(); ; {
		select {
		case <-ctx.Done():
			return
		case <-time.After(100 * time.Millisecond):
		}
		if k.clients.Load() > 0 {
			lastUsed = time.Now()
		}
		expected := syscall.Kill(parent, 0) == nil && time.Since(lastUsed) < maxIdle
		if !expected && k.clients.CompareAndSwap(0, leaving) {
			return
		}
	}
}
