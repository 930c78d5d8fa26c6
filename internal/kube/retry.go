package kube

import (
	"context"
	"math/rand/v2"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
)

const (
	firstRetryDelay = 200 * time.Millisecond
	// MaxRetryDelay caps a Backoff, so that Rollcall recovers soon after an outage ends.
	MaxRetryDelay = 5 * time.Second
)

// Backoff spaces out retries. The zero value starts at the shortest delay.
type Backoff struct{ ceiling time.Duration }

// Next returns a jittered, growing delay, no shorter than an error's Retry-After.
func (b *Backoff) Next(err error) time.Duration {
	b.ceiling = min(max(2*b.ceiling, firstRetryDelay), MaxRetryDelay)
	jitter := rand.N(b.ceiling / 2) //nolint:gosec // Jitter needs no secure source.
	if seconds, ok := apierrors.SuggestsClientDelay(err); ok {
		return max(b.ceiling/2, time.Duration(seconds)*time.Second) + jitter
	}
	return b.ceiling/2 + jitter
}

// Sleep waits for a delay, and reports false if the context ended first.
func Sleep(ctx context.Context, delay time.Duration) bool {
	select {
	case <-ctx.Done():
		return false
	case <-time.After(delay):
		return true
	}
}
