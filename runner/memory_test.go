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

func TestMemoryIsReleasedOnceAfterEachBurst(t *testing.T) {
	for name, c := range map[string]struct {
		live uint64
		// allocated has the MiB of each poll, and want the polls that release.
		allocated []uint64
		want      []int
	}{
		"two bursts":              {5, []uint64{300, 200, 1, 0, 0, 20, 0, 0}, []int{2, 6}},
		"small ones add up":       {5, []uint64{10, 0, 10, 0}, []int{3}},
		"steady work":             {5, slices.Repeat([]uint64{50}, 100), []int{63}},
		"little beside the alive": {500, []uint64{300, 0, 0}, nil},
	} {
		synctest.Test(t, func(t *testing.T) {
			ctx, cancel := context.WithCancel(t.Context())
			defer cancel()
			var total uint64
			var got []int
			poll := -1
			releaseAfterBursts(ctx, func() (allocated, live uint64) {
				if poll++; poll == len(c.allocated)-1 {
					cancel()
				}
				total += c.allocated[poll]
				return total << 20, c.live << 20
			}, func() { got = append(got, poll) })
			if !slices.Equal(got, c.want) {
				t.Errorf("%s: want releases at the polls %v, got %v", name, c.want, got)
			}
		})
	}
}
