package runner

import (
	"context"
	"os"
	"runtime/debug"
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

	membersPoll = 5 * time.Second
	// notableMembers take a few MiB.
	notableMembers = 5000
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

// releaseAfterLoss calls release whenever many of the members have gone, until the context ends.
// An idle process collects every two minutes, and then takes minutes more to give the pages back.
// A collection costs by what is left, so the loss must be large beside that too.
func releaseAfterLoss(ctx context.Context, members func() int, release func()) {
	for most := 0; kube.Sleep(ctx, membersPoll); {
		left := members()
		if most = max(most, left); most-left >= max(notableMembers, left/8) {
			most = left
			release()
		}
	}
}
