package kube_test

import (
	"context"
	"io"
	"testing"
	"testing/synctest"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"

	"rollcall.dev/rollcall/internal/kube"
)

func TestBackoffDoublesUpToItsCap(t *testing.T) {
	firstDelays := map[time.Duration]bool{}
	for range 100 {
		var backoff kube.Backoff
		for i, milliseconds := range []int{200, 400, 800, 1600, 3200, 5000, 5000} {
			ceiling := time.Duration(milliseconds) * time.Millisecond
			delay := backoff.Next(io.EOF)
			if delay < ceiling/2 || delay >= ceiling {
				t.Fatalf("delay %d is %s, want from %s to %s", i, delay, ceiling/2, ceiling)
			}
			if i == 0 {
				firstDelays[delay] = true
			}
		}
	}
	if len(firstDelays) == 1 {
		t.Error("the delay has no jitter")
	}
}

func TestBackoffHonoursRetryAfter(t *testing.T) {
	if delay := new(kube.Backoff).Next(apierrors.NewTooManyRequests("later", 20)); delay < 20*time.Second || delay > 21*time.Second {
		t.Errorf("got %s for a Retry-After of 20s", delay)
	}
}

func TestSleepEndsWithItsContext(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		ctx, cancel := context.WithTimeout(t.Context(), time.Minute)
		defer cancel()
		start := time.Now()
		if !kube.Sleep(ctx, time.Second) || time.Since(start) != time.Second {
			t.Errorf("a sleep of 1s failed, or took %s", time.Since(start))
		}
		if kube.Sleep(ctx, time.Hour) || time.Since(start) != time.Minute {
			t.Errorf("a sleep outlasted its context: %s", time.Since(start))
		}
	})
}
