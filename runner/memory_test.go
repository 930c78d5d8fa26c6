package runner

import (
	"context"
	"errors"
	"math"
	"runtime/debug"
	"slices"
	"testing"
	"testing/synctest"

	"github.com/KimMachineGun/automemlimit/memlimit"
	"github.com/go-logr/logr"
)

func TestGarbageCollectorFollowsTheContainer(t *testing.T) {
	const mebibyte, none, goDefault = 1 << 20, math.MaxInt64, 100
	failing := func(err error) memlimit.Provider { return func() (uint64, error) { return 0, err } }
	for _, test := range []struct {
		name             string
		container        memlimit.Provider
		gomemlimit, gogc string
		limit            int64
		percent          int
	}{
		{name: "a limit", container: memlimit.Limit(500 * mebibyte), limit: 400 * mebibyte, percent: 50},
		{name: "no limit", container: failing(memlimit.ErrNoLimit), limit: none, percent: 50},
		{name: "no cgroups", container: failing(errors.New("not mounted")), limit: none, percent: 50},
		// The runtime read these at its start, so here they must leave the settings alone.
		{name: "the user's settings", container: memlimit.Limit(500 * mebibyte), gomemlimit: "1GiB", gogc: "200", limit: none, percent: goDefault},
	} {
		t.Run(test.name, func(t *testing.T) {
			t.Setenv("GOMEMLIMIT", test.gomemlimit)
			t.Setenv("GOGC", test.gogc)
			oldLimit, oldPercent := debug.SetMemoryLimit(none), debug.SetGCPercent(goDefault)
			tuneMemory(test.container, logr.Discard())
			limit, percent := debug.SetMemoryLimit(oldLimit), debug.SetGCPercent(oldPercent)
			if limit != test.limit || percent != test.percent {
				t.Errorf("want a limit of %d and GOGC=%d, got %d and %d", test.limit, test.percent, limit, percent)
			}
		})
	}
}

func TestMemoryIsReleasedOnlyAfterALargeLoss(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		ctx, cancel := context.WithCancel(t.Context())
		defer cancel()
		counts, polls := []int{4000, 0, 30_000, 27_000, 24_000, 24_000, 0, 1_000_000, 970_000, 800_000}, 0
		var releasedAt []int
		releaseAfterLoss(ctx, func() int {
			if polls++; polls == len(counts) {
				cancel()
			}
			return counts[polls-1]
		}, func() { releasedAt = append(releasedAt, counts[polls-1]) })
		if want := []int{24_000, 0, 800_000}; !slices.Equal(releasedAt, want) {
			t.Errorf("want releases with %v members left, got %v", want, releasedAt)
		}
	})
}
