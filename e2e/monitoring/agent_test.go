package monitoring

import (
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"net"
	"slices"
	"strings"
	"time"

	"rollcall.dev/rollcall/e2e/framework"
	"rollcall.dev/rollcall/e2e/framework/process"
	"rollcall.dev/rollcall/e2e/tools"
)

// metricsAgent is a real receiver of the OpenTelemetry Collector, in a process of its own.
type metricsAgent struct {
	*process.Process
	protocol, address string
}

// agentPoint is a line of the agent's output. A histogram's Value is its count.
type agentPoint struct {
	Name, Type       string
	Time             time.Time
	Labels, Resource map[string]string
	Value            int64
	Bounds           []float64
}

// agentPush maps name{label=value,label=value} to that series' point.
type agentPush map[string]agentPoint

func startMetricsAgent(f *framework.Fixture, protocol, address string) metricsAgent {
	f.T.Helper()
	path, err := tools.MetricsAgent.Path()
	f.Must(err)
	running, err := process.Start(path, []string{"-protocol=" + protocol, "-addr=" + address}, process.Environ(f.T.TempDir()))
	f.Must(err)
	f.T.Cleanup(running.Kill)
	f.Eventually("the agent to listen", func() error {
		connection, err := net.Dial("tcp", address)
		if err != nil {
			return fmt.Errorf("%w; it logged: %s", err, running.Log())
		}
		return connection.Close()
	})
	return metricsAgent{Process: running, protocol: protocol, address: address}
}

// startMetricsAgents starts an agent for each protocol, and returns the setup of a controller that pushes to both.
func startMetricsAgents(f *framework.Fixture) ([]metricsAgent, framework.ControllerSetup) {
	f.T.Helper()
	openCensus, otlp := startMetricsAgent(f, "ocagent", f.Address()), startMetricsAgent(f, "otlp", f.Address())
	return []metricsAgent{openCensus, otlp}, framework.ControllerSetup{
		Push:  true,
		Flags: []string{"--metrics-exporters=ocagent,otlp", "--ocagent-addr=" + openCensus.address},
		Env: []string{
			`OC_RESOURCE_LABELS=k8s.container.name="manager"`,
			"OTEL_RESOURCE_ATTRIBUTES=k8s.container.name=manager",
			"OTEL_EXPORTER_OTLP_ENDPOINT=http://" + otlp.address,
		},
	}
}

// awaitPush waits until the agent's latest push passes the check, and returns it.
func awaitPush(f *framework.Fixture, agent metricsAgent, check func(agentPush) error) agentPush {
	f.T.Helper()
	var push agentPush
	f.Eventually("a push by "+agent.protocol, func() (err error) {
		if push, err = agent.latestPush(); err != nil {
			return err
		}
		return check(push)
	})
	return push
}

func (a metricsAgent) latestPush() (agentPush, error) {
	var latest, arriving agentPush
	var arrivingTime time.Time
	for line := range strings.Lines(a.Log()) {
		if !strings.HasSuffix(line, "\n") {
			break
		}
		var point agentPoint
		if err := json.Unmarshal([]byte(line), &point); err != nil {
			return nil, fmt.Errorf("the agent printed %q: %w", line, err)
		}
		if !point.Time.Equal(arrivingTime) {
			arriving, arrivingTime = agentPush{}, point.Time
		}
		arriving[point.series()] = point
		// Every push ends with this metric.
		if point.Name == "rollcall_leader" {
			latest = arriving
		}
	}
	if latest == nil {
		return nil, errors.New("none has arrived")
	}
	return latest, nil
}

func (p agentPoint) series() string {
	var labels []string
	for _, name := range slices.Sorted(maps.Keys(p.Labels)) {
		labels = append(labels, name+"="+p.Labels[name])
	}
	return p.Name + "{" + strings.Join(labels, ",") + "}"
}

func pushHasGauges(want map[string]int64) func(agentPush) error {
	return func(push agentPush) error {
		var errs []error
		for series, value := range want {
			if got := push[series]; got.Type != "Gauge" || got.Value != value {
				errs = append(errs, fmt.Errorf("want the gauge %s = %d, got %+v", series, value, got))
			}
		}
		return errors.Join(errs...)
	}
}
