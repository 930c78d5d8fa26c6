package runner

import (
	"context"
	"errors"
	"fmt"
	"net"
	"net/http"
	"runtime/debug"
	"strconv"
	"sync/atomic"

	"github.com/go-logr/logr"
	"sigs.k8s.io/controller-runtime/pkg/healthz"
	"sigs.k8s.io/controller-runtime/pkg/manager"
	ctrlmetrics "sigs.k8s.io/controller-runtime/pkg/metrics"
	metricsserver "sigs.k8s.io/controller-runtime/pkg/metrics/server"

	"rollcall.dev/rollcall/internal/engine"
	"rollcall.dev/rollcall/internal/exporter"
	"rollcall.dev/rollcall/internal/metrics"
)

// process is what outlasts a term as leader.
type process struct {
	target  cluster
	opts    options
	log     logr.Logger
	metrics *metrics.Store
	// engine is nil on a standby.
	engine atomic.Pointer[engine.Engine]
}

// newProcessManager runs what every replica has: the listeners, the exporters and the election.
func newProcessManager(target cluster, opts options, log logr.Logger) (manager.Manager, error) {
	p := &process{target: target, opts: opts, log: log, metrics: metrics.NewStore()}
	p.metrics.ExportLabels(opts.propagated)
	settings := manager.Options{
		Logger:  log.V(1),
		Metrics: metricsserver.Options{BindAddress: opts.metricsAddr}, HealthProbeBindAddress: opts.healthAddr,
	}
	if opts.pprof {
		settings.PprofBindAddress = net.JoinHostPort("127.0.0.1", strconv.Itoa(opts.pprofPort))
	}
	mgr, err := manager.New(target.config, settings)
	if err != nil {
		return nil, fmt.Errorf("cannot start, check --health-addr and --pprof-port: %w", err)
	}
	runnables, err := exporter.New(opts.exporters, p.metrics, exporter.Options{
		OCAgentAddr: opts.ocagentAddr, OCAgentOptional: !opts.agentAskedFor,
		Registry: ctrlmetrics.Registry, Log: log.WithName("metrics"),
	})
	if err != nil {
		return nil, err
	}
	work := p.serve
	if opts.leaderElection {
		work = p.lead
	}
	steps := []error{mgr.AddHealthzCheck("ping", healthz.Ping), mgr.AddReadyzCheck("synced", p.ready)}
	releasing := manager.RunnableFunc(func(ctx context.Context) error {
		releaseAfterBursts(ctx, heapUse, debug.FreeOSMemory)
		return nil
	})
	for _, runnable := range append(runnables, releasing, manager.RunnableFunc(work)) {
		steps = append(steps, mgr.Add(runnable))
	}
	return mgr, errors.Join(steps...)
}

// ready passes on a standby, so that a rolling update can go on.
func (p *process) ready(*http.Request) error {
	running := p.engine.Load()
	if running == nil && p.opts.leaderElection || running != nil && running.Synced() {
		return nil
	}
	return errors.New("the groups and API types have not been listed yet")
}
