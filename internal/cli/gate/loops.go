package gate

import (
	"slices"
	"time"

	"rollcall.dev/rollcall/internal/podstate"
	kpt "rollcall.dev/rollcall/pkg/apis/kpt/v1alpha1"
)

const (
	// runTime is how long a run is given to end a loop where it cannot be seen.
	runTime = 30 * time.Second
	// readInterval is how often a member's pods are read while they decide.
	readInterval = 2 * time.Second
	// readPatience is how long pods that were readable may fail to be.
	readPatience = 10 * time.Second
)

// Runs counts the runs of a container that has crashed. Unlike times, counts
// do not depend on the node's clock.
type Runs struct {
	Ended   int32
	Running bool
}

func (r Runs) started() int32 {
	if r.Running {
		return r.Ended + 1
	}
	return r.Ended
}

// Crashes has the crashed containers of a member, each under a key that no
// container of another pod has. It is empty if the pods cannot be read.
type Crashes map[string]Runs

// loop decides whether a crash loop has had its chance.
type loop struct {
	// owed is true if the loop gets one more start, since it ran beside progress.
	owed bool
	// owedSince is when that progress ended, or zero until then.
	owedSince time.Time
	// atOwed and atLimit are the first readings after owedSince and after the limit.
	atOwed, atLimit Crashes
	// readAt is the time of the last reading, and seenAt of the last that was not empty.
	readAt, seenAt time.Time
	// readAtLimit is true once there has been a reading after the limit, and confirmed once one has shown the loop to go on.
	readAtLimit, confirmed bool
}

// observe starts over if renewed, which means that what the container lacked may have come.
func (l *loop) observe(crashing, paused, renewed bool, now time.Time) {
	if renewed {
		*l = loop{owed: l.owed || crashing}
	}
	if l.owed && l.owedSince.IsZero() && !paused {
		l.owedSince = now
	}
}

func (l *loop) wantsReading(overdue bool, now time.Time) bool {
	if overdue {
		return !l.confirmed && (!l.readAtLimit || now.Sub(l.readAt) >= readInterval)
	}
	return l.owed && l.readAt.IsZero()
}

func (l *loop) read(crashes Crashes, overdue bool, now time.Time) {
	l.readAt, l.readAtLimit = now, overdue
	if len(crashes) == 0 {
		return
	}
	l.seenAt = now
	if l.owed && l.atOwed == nil {
		l.atOwed = crashes
	}
	if !overdue {
		return
	}
	if l.atLimit == nil {
		l.atLimit = crashes
	}
	for container, runs := range crashes {
		// A container that had not crashed yet may have been in its first run.
		hadItsStart := !l.owed || runs.Ended > max(l.atOwed[container].started(), 1)
		// A container that a probe kills can be restarted before it is ever seen down.
		atLimit, known := l.atLimit[container]
		l.confirmed = l.confirmed || hadItsStart && (!runs.Running || known && runs.Ended > atLimit.Ended)
	}
}

func (l *loop) mayYetEnd(began, now time.Time) bool {
	switch {
	case l.confirmed:
		return false
	case !l.readAtLimit, !l.seenAt.IsZero() && l.readAt.Sub(l.seenAt) < readPatience:
		return true
	default:
		return l.owed && now.Sub(l.owedSince) < backOffAfter(l.owedSince.Sub(began))+runTime
	}
}

// backOffAfter is the longest back-off of a loop of that age. The back-offs
// before one add up to FirstBackOff less than it, and the loop may be that much
// older again than is known.
func backOffAfter(age time.Duration) time.Duration {
	backOff := podstate.FirstBackOff
	for backOff < podstate.LongestBackOff && 2*backOff <= age+2*podstate.FirstBackOff {
		backOff *= 2
	}
	return min(backOff, podstate.LongestBackOff)
}

// PodsWanted returns the members whose pods the gate wants read, those that
// have waited longest first. It decides on none of them before ObserveCrashes.
func (g *Gate) PodsWanted() []kpt.ObjectRef {
	clocks := g.wantingPods()
	slices.SortFunc(clocks, func(a, b *trouble) int { return a.loop.readAt.Compare(b.loop.readAt) })
	var ids []kpt.ObjectRef
	for _, clock := range clocks {
		if !slices.Contains(ids, clock.id) {
			ids = append(ids, clock.id)
		}
	}
	return ids
}

// ObserveCrashes takes what was read for a member of PodsWanted. No view may be observed in between.
func (g *Gate) ObserveCrashes(id kpt.ObjectRef, crashes Crashes) {
	for _, clock := range g.wantingPods() {
		if clock.id == id {
			clock.loop.read(crashes, clock.lasted >= g.FailAfter, g.now)
		}
	}
}

func (g *Gate) wantingPods() (clocks []*trouble) {
	for _, root := range g.roots {
		if root.troubles.runningSince.IsZero() {
			continue
		}
		for _, clock := range root.troubles.clocks {
			if clock.crashing && clock.loop.wantsReading(clock.lasted >= g.FailAfter, g.now) {
				clocks = append(clocks, clock)
			}
		}
	}
	return clocks
}
