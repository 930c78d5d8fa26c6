package main

import (
	"context"
	"fmt"
	"slices"
	"time"

	"golang.org/x/sync/errgroup"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"rollcall.dev/rollcall/e2e/framework/proxy"
	kpt "rollcall.dev/rollcall/pkg/apis/kpt/v1alpha1"
)

const (
	hundredGroupsMemory  mebibytes = 64
	thousandGroupsMemory mebibytes = 120
	fiftyKindsMemory     mebibytes = 80
	secretsMemory        mebibytes = 15
	// pagedAllowance widens each memory target where lists cannot be streamed.
	pagedAllowance = 1.3

	// afterglow lets work that follows the last status count too.
	afterglow = 2 * time.Second
	// floorWriters is the controller's default concurrency.
	floorWriters = 4
)

func (s *site) allow(limit mebibytes) mebibytes {
	if s.paged {
		return limit * pagedAllowance
	}
	return limit
}

// settled is a controller that has brought every group from no status to the right one.
type settled struct {
	*subject
	took   time.Duration
	groups []*kpt.ResourceGroup
}

// settle leaves the controller running.
func (b *bench) settle(ctx context.Context) (settled, error) { return b.settleUntil(ctx, allCurrent) }

func (b *bench) settleUntil(ctx context.Context, isRight func(sighting) bool) (settled, error) {
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	if err := b.site.renewGroups(ctx); err != nil {
		return settled{}, err
	}
	watching, err := observe(ctx, b.site, groupResource, "")
	if err != nil {
		return settled{}, err
	}
	if _, _, err := watching.awaitAll(ctx, b.site.groups, exists); err != nil {
		return settled{}, err
	}
	running, err := b.program.start(b.site)
	if err != nil {
		return settled{}, err
	}
	groups, last, err := watching.awaitAll(running.whileAlive(ctx), b.site.groups, isRight)
	if err == nil {
		err = pause(ctx, afterglow)
	}
	if err != nil {
		running.stop()
		return settled{}, err
	}
	return settled{subject: running, took: last.Sub(running.startedAt), groups: groups}, nil
}

// coldStart is what one cold start cost.
type coldStart struct {
	settled
	usage
	requests proxy.Requests
	watches  map[string]int
}

func (b *bench) coldStart(ctx context.Context) (coldStart, error) {
	running, err := b.settle(ctx)
	if err != nil {
		return coldStart{}, err
	}
	defer running.stop()
	if err := running.scrape(ctx); err != nil {
		return coldStart{}, err
	}
	used, err := usageOf(running.process.Pid())
	return coldStart{settled: running, usage: used, requests: running.proxy.Requests(), watches: running.proxy.OpenWatches()}, err
}

var configMapResource = corev1.SchemeGroupVersion.WithResource("configmaps")

// coldFloor lists the resources and the groups, all at once, and then writes the statuses that the controller wrote.
func (b *bench) coldFloor(ctx context.Context, written []*kpt.ResourceGroup, isRight func(sighting) bool, resources ...schema.GroupVersionResource) (time.Duration, error) {
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	f, err := startFloor(ctx, b.site, b.site.groups, "")
	if err != nil {
		return 0, err
	}
	writes := make([]func(context.Context) error, len(written))
	for i, group := range written {
		if writes[i], err = f.prepareWrite(ctx, group); err != nil {
			return 0, err
		}
	}

	start := time.Now()
	var lists errgroup.Group
	for _, resource := range append(resources, twinResource) {
		lists.Go(func() error { return f.list(ctx, resource) })
	}
	if err := lists.Wait(); err != nil {
		return 0, err
	}
	if err := inParallel(ctx, len(writes), floorWriters, func(ctx context.Context, i int) error { return writes[i](ctx) }); err != nil {
		return 0, err
	}
	_, last, err := f.observer.awaitAll(ctx, written, isRight)
	return last.Sub(start), err
}

// coldTargets are those of one size of cluster.
type coldTargets struct {
	trials   int
	ratio    float64
	memory   mebibytes
	requests int
}

// coldRows alternates controller and floor. It gives the median of times, and the worst of the rest.
func (b *bench) coldRows(ctx context.Context, targets coldTargets) (rows []row, cpu time.Duration, err error) {
	var times, floors, cpus []time.Duration
	var peak mebibytes
	var requests int
	for range targets.trials {
		cold, err := b.coldStart(ctx)
		if err != nil {
			return nil, 0, err
		}
		floor, err := b.coldFloor(ctx, cold.groups, allCurrent, configMapResource)
		if err != nil {
			return nil, 0, err
		}
		times, floors, cpus = append(times, cold.took), append(floors, floor), append(cpus, cold.cpu)
		peak, requests = max(peak, cold.peak), max(requests, len(cold.requests))
	}
	return []row{
		timeRow("time until all are right", median(times), median(floors), targets.ratio),
		memoryRow("peak memory", peak, targets.memory),
		countRow("requests", requests, targets.requests),
	}, median(cpus), nil
}

func coldHundred(ctx context.Context, b *bench) ([]row, error) {
	rows, cpu, err := b.coldRows(ctx, coldTargets{trials: 3, ratio: 2, memory: hundredGroupsMemory, requests: 150})
	b.hundredGroupsCPU = cpu
	return append(rows, row{figure: "CPU", measured: formatTime(cpu)}), err
}

func coldThousand(ctx context.Context, b *bench) ([]row, error) {
	rows, cpu, err := b.coldRows(ctx, coldTargets{trials: 1, ratio: 1.5, memory: thousandGroupsMemory, requests: 1140})
	return append(rows, timeRow("CPU, against cold-100", cpu, b.hundredGroupsCPU, 12)), err
}

func peakMemory(limit mebibytes) func(context.Context, *bench) ([]row, error) {
	return func(ctx context.Context, b *bench) ([]row, error) {
		cold, err := b.coldStart(ctx)
		return []row{memoryRow("peak memory", cold.peak, b.site.allow(limit))}, err
	}
}

func coldKinds(ctx context.Context, b *bench) ([]row, error) {
	cold, err := b.coldStart(ctx)
	if err != nil {
		return nil, err
	}
	var counts []int
	for kind := range b.site.memberKinds() {
		mapping, err := b.site.cluster.Client.RESTMapper().RESTMapping(kind.GroupKind(), kind.Version)
		if err != nil {
			return nil, err
		}
		counts = append(counts, cold.watches[mapping.Resource.Resource])
	}
	fewest, most := slices.Min(counts), slices.Max(counts)
	watches := row{figure: fmt.Sprintf("watches on each of %d kinds", len(counts)), measured: fmt.Sprint(most), target: "1", verdict: holdsIf(fewest == 1 && most == 1)}
	if fewest != most {
		watches.measured = fmt.Sprintf("%d to %d", fewest, most)
	}
	return []row{memoryRow("peak memory", cold.peak, b.site.allow(fiftyKindsMemory)), watches}, nil
}

// unlistedSecrets compares cold starts before and after they are created. A group
// lists one other Secret, so the kind is watched in both.
func unlistedSecrets(ctx context.Context, b *bench) ([]row, error) {
	const count = 8000
	before, err := b.coldStart(ctx)
	if err != nil {
		return nil, err
	}
	if _, err := (layout{prefix: "unlisted", groups: 1, size: count, member: largeSecret}).seed(ctx, b.site.cluster); err != nil {
		return nil, err
	}
	after, err := b.coldStart(ctx)
	if err != nil {
		return nil, err
	}
	rows := []row{
		memoryRow("more peak memory", after.peak-before.peak, b.site.allow(secretsMemory)),
		{figure: "more CPU", measured: formatTime(after.cpu - before.cpu)},
	}
	return rows, b.leave() // The Secrets would spoil the next baseline.
}
