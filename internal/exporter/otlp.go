package exporter

import (
	"cmp"
	"context"
	"fmt"
	"strconv"
	"strings"
	"time"

	"github.com/go-logr/logr"
	"go.opentelemetry.io/otel/attribute"
	"go.opentelemetry.io/otel/exporters/otlp/otlpmetric/otlpmetricgrpc"
	"go.opentelemetry.io/otel/sdk/instrumentation"
	"go.opentelemetry.io/otel/sdk/metric/metricdata"
	"go.opentelemetry.io/otel/sdk/resource"
	"google.golang.org/grpc"
	"google.golang.org/grpc/backoff"
	"sigs.k8s.io/controller-runtime/pkg/manager"

	"rollcall.dev/rollcall/internal/metrics"
	"rollcall.dev/rollcall/internal/version"
)

// otlpCollector is a sink for OTLP over gRPC. It feeds the exporter directly:
// the SDK's instruments would cap the series and keep a copy of each.
type otlpCollector struct {
	exporter *otlpmetricgrpc.Exporter
	resource *resource.Resource
}

func newOTLP(store *metrics.Store, opts Options) (manager.Runnable, error) {
	if envIsTrue("OTEL_SDK_DISABLED") || strings.EqualFold(env("OTEL_METRICS_EXPORTER"), "none") {
		return nil, nil
	}
	if protocol := otlpEnv("PROTOCOL"); protocol != "" && !strings.EqualFold(protocol, "grpc") {
		return nil, fmt.Errorf("protocol %q is not supported: set OTEL_EXPORTER_OTLP_METRICS_PROTOCOL=grpc", protocol)
	}
	if err := normalizeOTLPEndpoint(); err != nil {
		return nil, err
	}
	return &pusher{
		store:    store,
		log:      opts.Log,
		interval: envMilliseconds(opts.Log, "OTEL_METRIC_EXPORT_INTERVAL", defaultPushInterval),
		timeout:  envMilliseconds(opts.Log, "OTEL_METRIC_EXPORT_TIMEOUT", defaultPushTimeout),
		open: func(ctx context.Context) (sink, error) {
			exporter, err := otlpmetricgrpc.New(ctx, otlpOptions()...)
			if err != nil {
				return nil, fmt.Errorf("check OTEL_EXPORTER_OTLP_ENDPOINT: %w", err)
			}
			return &otlpCollector{exporter, otlpResource(ctx, opts.Log)}, nil
		},
	}, nil
}

func otlpOptions() []otlpmetricgrpc.Option {
	reconnect := grpc.ConnectParams{Backoff: backoff.DefaultConfig, MinConnectTimeout: defaultPushTimeout}
	reconnect.Backoff.MaxDelay = reconnectPeriod
	options := []otlpmetricgrpc.Option{
		// The next push is a better retry: it has newer values.
		otlpmetricgrpc.WithRetry(otlpmetricgrpc.RetryConfig{Enabled: false}),
		otlpmetricgrpc.WithDialOption(grpc.WithConnectParams(reconnect), grpc.WithDisableServiceConfig()),
	}
	if otlpDefaultsToPlaintext() {
		options = append(options, otlpmetricgrpc.WithInsecure())
	}
	return options
}

// otlpDefaultsToPlaintext overrides the library's default of TLS, which a
// sidecar on localhost:4317 does not speak.
func otlpDefaultsToPlaintext() bool {
	return otlpEnv("ENDPOINT") == "" && otlpEnv("INSECURE") == ""
}

func otlpResource(ctx context.Context, log logr.Logger) *resource.Resource {
	described, err := resource.New(ctx,
		resource.WithAttributes(attribute.String("service.name", serviceName), attribute.String("service.version", version.String())),
		resource.WithFromEnv(),
	)
	if err != nil {
		log.Info("Ignoring part of OTEL_RESOURCE_ATTRIBUTES: write it as key=value,other=value", "cause", err.Error())
	}
	return described
}

func otlpEnv(setting string) string {
	return cmp.Or(env("OTEL_EXPORTER_OTLP_METRICS_"+setting), env("OTEL_EXPORTER_OTLP_"+setting))
}

// envMilliseconds warns of a bad value and goes on, as OpenTelemetry specifies.
func envMilliseconds(log logr.Logger, name string, fallback time.Duration) time.Duration {
	text := env(name)
	if text == "" {
		return fallback
	}
	milliseconds, err := strconv.ParseInt(text, 10, 32)
	if err != nil || milliseconds <= 0 {
		log.Info("Ignoring "+name+": write a positive number of milliseconds", "value", text)
		return fallback
	}
	return time.Duration(milliseconds) * time.Millisecond
}

func (c *otlpCollector) send(ctx context.Context, snapshot *metrics.Snapshot, b batch) error {
	return c.exporter.Export(ctx, &metricdata.ResourceMetrics{
		Resource: c.resource,
		ScopeMetrics: []metricdata.ScopeMetrics{{
			Scope:   instrumentation.Scope{Name: serviceName},
			Metrics: otlpMetrics(snapshot, b),
		}},
	})
}

func (c *otlpCollector) close() {
	_ = c.exporter.Shutdown(context.Background()) // It only closes the connection.
}
