package exporter

import (
	"strings"
	"testing"

	"rollcall.dev/rollcall/internal/metrics"
)

var endpointVariables = []string{"OTEL_EXPORTER_OTLP_ENDPOINT", "OTEL_EXPORTER_OTLP_METRICS_ENDPOINT"}

// No pusher is started here, so nothing is dialled.
func TestOTLPEndpointsAsPeopleTypeThem(t *testing.T) {
	for _, c := range []struct{ typed, setting, want string }{
		{"192.0.2.7:4317", "", "http://192.0.2.7:4317"},
		{"[2001:db8::7]:4317", "", "http://[2001:db8::7]:4317"},
		{"localhost:4317", "", "http://localhost:4317"},
		{"192.0.2.7:4317", "INSECURE=false", "https://192.0.2.7:4317"},
		{"192.0.2.7:4317", "METRICS_CERTIFICATE=/ca.pem", "https://192.0.2.7:4317"},
		{"192.0.2.7:4317", "HEADERS=authorization=secret", "https://192.0.2.7:4317"},
		{"collector.example:4317", "", "https://collector.example:4317"},
		{"otel_collector:4317", "INSECURE=true", "http://otel_collector:4317"},
		{"1st.example:4317/v1/metrics", "", "https://1st.example:4317/v1/metrics"},
		{"dns:4317", "", "https://dns:4317"},
		{"https://collector.example", "INSECURE=true", "https://collector.example"},
		{"HTTP://[::1]:4317/", "", "http://[::1]:4317/"},
		{"unix:///run/otel.sock", "", "unix:///run/otel.sock"},
		{"dns:///collector.example:4317", "", "dns:///collector.example:4317"},
	} {
		for _, variable := range endpointVariables {
			t.Run(c.typed+" "+c.setting, func(t *testing.T) {
				t.Setenv(variable, c.typed)
				if name, value, given := strings.Cut(c.setting, "="); given {
					t.Setenv("OTEL_EXPORTER_OTLP_"+name, value)
				}
				if _, err := newOTLP(metrics.NewStore(), Options{}); err != nil || otlpEnv("ENDPOINT") != c.want {
					t.Errorf("%s gave %q, %v; want %q", variable, otlpEnv("ENDPOINT"), err, c.want)
				}
			})
		}
	}
}

func TestUnusableOTLPEndpointIsRefused(t *testing.T) {
	for _, typed := range []string{
		"$(HOST_IP):4317", "http://$(HOST_IP):4317", ":4317", "http://", "2001:db8::7:4317", "http://2001:db8::7:4317", "192.0.2.7:",
		"192.0.2.7:0", "192.0.2.7:99999", "192.0.2.7:otlp", "grpc://collector.example:4317", "two words:4317", "http:/collector.example",
		"https://user:secret@collector.example:otlp",
	} {
		for _, variable := range endpointVariables {
			t.Run(typed, func(t *testing.T) {
				t.Setenv(variable, typed)
				_, err := newOTLP(metrics.NewStore(), Options{})
				if err == nil || !strings.Contains(err.Error(), variable) || strings.Contains(err.Error(), "secret") {
					t.Errorf("got %v, want an error that names %s and no password", err, variable)
				}
			})
		}
	}
}
