// Package monitoring tests metrics, alerts and the dashboard with real agents and
// a real Prometheus.
package monitoring

import (
	"testing"

	"rollcall.dev/rollcall/e2e/framework"
)

func TestMain(m *testing.M) { framework.Main(m) }
