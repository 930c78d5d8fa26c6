package runner

import (
	"context"
	"os"
	"runtime/debug"
	"runtime/metrics"
	"time"

	"github.com/KimMachineGun/automemlimit/memlimit"
	"github.com/go-logr/logr"

	"rollcall.dev/rollcall/internal/kube"
)

const (
	// limitShare leaves room for what the Go runtime does not count: the binary's own pages.
	limitShare = 0.8
	// gcPercent is half of Go's default. Nearly all of the heap is long-lived, so
	// this takes a quarter off its peak, and little is allocated after the start.
	gcPercent = 50

	heapPoll      = 5 * time.Second
	smallestBurst = 16 << 20
	// A burst is over once a poll adds only one part in calmShare to it.
	calmShare = 64
)

// tuneMemory fits the garbage collector to the container. GOGC and GOMEMLIMIT win.
func tuneMemory(containerLimit memlimit.Provider, logger logr.Logger) {
	if os.Getenv("GOGC") == "" {
		debug.SetGCPercent(gcPercent)
	}
	if _, err := memlimit.Set(memlimit.WithProvider(containerLimit), memlimit.WithRatio(limitShare)); err != nil {
		logger.V(1).Info("No memory limit was set", "cause", err.Error())
	}
}

// heapUse returns all that was ever allocated, and what the last collection found alive.
func heapUse() (allocated, live uint64) {
	samples := []metrics.Sample{{Name: "/gc/heap/allocs:bytes"}, {Name: "/gc/heap/live:bytes"}}
	metrics.Read(samples)
	return samples[0].Value.Uint64(), samples[1].Value.Uint64()
}

// releaseAfterBursts calls release whenever a burst of work is over, until the context ends. Left alone,
// an idle process collects every two minutes, and then takes minutes more to give the pages back.
// A collection costs by what is alive, so a burst must have allocated at least that much.
func releaseAfterBursts(ctx context.Context, use func() (allocated, live uint64), release func()) {
	var atRelease, atLastPoll uint64
	for kube.Sleep(ctx, heapPoll) {
		allocated, live := use()
		if burst := allocated - atRelease; burst >= max(smallestBurst, live) && allocated-atLastPoll <= burst/calmShare {
			atRelease = allocated
			release()
		}
		atLastPoll = allocated
	}
}
