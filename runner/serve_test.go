package runner

import (
	"context"
	"errors"
	"io"
	"net/http"
	"testing"

	"rollcall.dev/rollcall/internal/kube/kubetest"
	"rollcall.dev/rollcall/internal/metrics"
)

// TestMain fails if a term leaves a goroutine behind.
func TestATermStopsWithItsContext(t *testing.T) {
	ctx, stop := context.WithCancel(t.Context())
	server := kubetest.Server(func(*http.Request) (*http.Response, error) {
		stop()
		return nil, errors.New("connection refused")
	})
	opts, err := parseOptions([]string{"--mirror=flux"}, io.Discard)
	if err != nil {
		t.Fatal(err)
	}
	p := &process{opts: opts, metrics: metrics.NewStore(), target: cluster{config: server.Config(), httpClient: &http.Client{Transport: server}, client: server.Client(t)}}
	if err := p.serve(ctx); err != nil || p.engine.Load() != nil {
		t.Errorf("serve returned %v, and left the engine %v", err, p.engine.Load())
	}
}
