package chaos

import (
	"context"
	"fmt"
	"regexp"
	"testing"
	"time"

	"k8s.io/client-go/dynamic"

	"rollcall.dev/rollcall/e2e/framework/controller"
	"rollcall.dev/rollcall/e2e/framework/controlplane"
	"rollcall.dev/rollcall/e2e/framework/objects"
	"rollcall.dev/rollcall/e2e/framework/process"
	"rollcall.dev/rollcall/e2e/framework/proxy"
)

const (
	namespace = "chaos"
	// patience allows for a busy machine. Only a failure takes this long.
	patience = 2 * time.Minute
)

// stage is a control plane, and controllers that must never end by themselves.
type stage struct {
	t        *testing.T
	ctx      context.Context
	cluster  *controlplane.ControlPlane
	dynamic  dynamic.Interface
	replicas []replica
}

type replica struct {
	*controller.Controller
	proxy *proxy.Proxy
}

func newStage(t *testing.T) *stage {
	t.Helper()
	t.Parallel()
	s := &stage{t: t, ctx: t.Context()}
	var err error
	s.cluster, err = controlplane.Start(s.ctx, controlplane.Options{})
	s.must(err)
	t.Cleanup(func() { s.must(s.cluster.Stop()) })
	s.dynamic, err = dynamic.NewForConfig(s.cluster.Admin())
	s.must(err)
	s.must(s.cluster.Client.Create(s.ctx, objects.Namespace(namespace)))
	return s
}

func (s *stage) startReplica(flags ...string) replica {
	s.t.Helper()
	between, err := proxy.Start(s.cluster.Admin())
	s.must(err)
	s.t.Cleanup(between.Close)
	kubeconfig, err := s.cluster.WriteKubeconfig(between.Config(s.cluster.Admin()))
	s.must(err)
	running, err := controller.Start(controller.Options{Kubeconfig: kubeconfig, Flags: flags})
	s.must(err)
	s.t.Cleanup(func() {
		running.Kill()
		if err := running.CheckLog(false); err != nil {
			s.t.Error(err)
		}
		if s.t.Failed() {
			s.t.Logf("a controller's log ends:\n%s", process.Tail(running.Log(), 60))
		}
	})
	s.replicas = append(s.replicas, replica{running, between})
	return s.replicas[len(s.replicas)-1]
}

// roles waits until one of two replicas leads, and the other asks for the lease.
func (s *stage) roles() (leader, standby replica) {
	s.t.Helper()
	s.eventually("a leader and a standby", func() error {
		for i := range s.replicas {
			if leader, standby = s.replicas[i], s.replicas[1-i]; leader.role() == "Successfully acquired" && standby.role() == "Attempting to acquire" {
				return nil
			}
		}
		return fmt.Errorf("they last logged %q and %q", leader.role(), standby.role())
	})
	return leader, standby
}

var electionStep = regexp.MustCompile(`Attempting to acquire|Successfully acquired|Failed to renew`)

// role returns the last step of the election that the present process logged.
func (r replica) role() string {
	steps := electionStep.FindAllString(r.Process().Log(), -1)
	if len(steps) == 0 {
		return ""
	}
	return steps[len(steps)-1]
}

// poll returns check's last error if it has not passed within patience.
func (s *stage) poll(check func() error) error {
	s.t.Helper()
	deadline := time.Now().Add(patience)
	for pause := 20 * time.Millisecond; ; pause = min(2*pause, 200*time.Millisecond) {
		if err := check(); err == nil || time.Now().After(deadline) {
			return err
		}
		for _, r := range s.replicas {
			s.must(r.Died())
		}
		time.Sleep(pause)
	}
}

func (s *stage) eventually(what string, check func() error) {
	s.t.Helper()
	if err := s.poll(check); err != nil {
		s.t.Fatalf("waited %s for %s: %v", patience, what, err)
	}
}

func (s *stage) must(err error) {
	s.t.Helper()
	if err != nil {
		s.t.Fatal(err)
	}
}
