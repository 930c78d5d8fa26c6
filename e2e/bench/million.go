package main

import (
	"context"
	"errors"
	"fmt"
	"math"
	"reflect"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"rollcall.dev/rollcall/e2e/bench/simulated"
	"rollcall.dev/rollcall/e2e/framework/objects"
	"rollcall.dev/rollcall/e2e/framework/proxy"
	kpt "rollcall.dev/rollcall/pkg/apis/kpt/v1alpha1"
)

const (
	millionMemory mebibytes = 800
	// memoryTolerance and cpuTolerance are how far a simulated start may be from a real one.
	memoryTolerance, cpuTolerance = 0.15, 0.5
)

// simulatedStart is a cold start on groups of ConfigMaps that only the simulated API server has.
func (b *bench) simulatedStart(ctx context.Context, groups []*kpt.ResourceGroup) (coldStart, error) {
	server, err := simulated.Start(ctx, b.site.cluster, groups, configMap("", "member", 0))
	if err != nil {
		return coldStart{}, err
	}
	simulation := bench{program: b.program, site: &site{cluster: b.site.cluster, groups: groups, simulation: server}}
	cold, err := simulation.coldStart(ctx)
	return cold, errors.Join(err, server.Close())
}

// unseededGroups are those that teams would seed.
func unseededGroups(count int) []*kpt.ResourceGroup {
	groups := teams(count).emptyGroups()
	for _, group := range groups {
		for i := range group.Spec.Resources {
			group.Spec.Resources[i] = objects.Ref(objects.ConfigMap(group.Namespace, memberName(group, i)))
		}
	}
	return groups
}

// million compares two simulated starts, so that what the simulation saves counts in both.
func million(ctx context.Context, b *bench) ([]row, error) {
	var cpus []time.Duration
	var tenthPeak mebibytes
	for range 3 {
		tenth, err := b.simulatedStart(ctx, unseededGroups(1_000))
		if err != nil {
			return nil, err
		}
		cpus, tenthPeak = append(cpus, tenth.cpu), max(tenthPeak, tenth.peak)
	}
	cold, err := b.simulatedStart(ctx, unseededGroups(10_000))
	if err != nil {
		return nil, err
	}
	return []row{
		memoryRow("peak memory", cold.peak, millionMemory),
		{figure: "peak memory of 100,000 members", measured: formatMemory(tenthPeak)},
		timeRow("CPU, against 100,000 members", cold.cpu, median(cpus), 12),
		countRow("status writes", len(cold.requests.Where(proxy.Request.IsStatusWrite)), len(cold.groups)),
	}, nil
}

// checkSimulation starts the controller on the same groups, real and simulated.
func checkSimulation(ctx context.Context, b *bench) ([]row, error) {
	genuine, err := b.coldStart(ctx)
	if err != nil {
		return nil, err
	}
	imitated, err := b.simulatedStart(ctx, b.site.groups)
	if err != nil {
		return nil, err
	}
	return []row{
		countRow("statuses that differ", differentStatuses(imitated.groups, genuine.groups), 0),
		countRow("requests that differ", differentRequests(imitated.requests, genuine.requests), 0),
		nearRow("peak memory, against the real", imitated.peak, genuine.peak, memoryTolerance, formatMemory),
		nearRow("CPU, against the real", imitated.cpu, genuine.cpu, cpuTolerance, formatTime),
	}, nil
}

func formatMemory(m mebibytes) string { return fmt.Sprintf("%.1f MiB", m) }

func nearRow[T mebibytes | time.Duration](figure string, measured, reference T, tolerance float64, format func(T) string) row {
	ratio := float64(measured) / float64(reference)
	return row{
		figure: figure, measured: format(measured), floor: format(reference), ratio: fmt.Sprintf("%.2f×", ratio),
		target: fmt.Sprintf("1 ± %g×", tolerance), verdict: holdsIf(math.Abs(ratio-1) <= tolerance),
	}
}

// differentStatuses takes the same groups in the same order, and ignores their times.
func differentStatuses(some, others []*kpt.ResourceGroup) (count int) {
	timeless := func(group *kpt.ResourceGroup) kpt.ResourceGroupStatus {
		status := group.DeepCopy().Status
		for i := range status.Conditions {
			status.Conditions[i].LastTransitionTime = metav1.Time{}
		}
		return status
	}
	for i := range some {
		if !reflect.DeepEqual(timeless(some[i]), timeless(others[i])) {
			count++
		}
	}
	return count
}

// isComparable leaves out the heartbeat, which time alone causes, and the reads that go to the real server in both starts.
func isComparable(r proxy.Request) bool {
	return r.Resource == kpt.Resource || r.Resource == configMapResource.Resource || r.IsWrite() && !r.IsHeartbeat()
}

// differentRequests counts those without a match.
func differentRequests(some, others proxy.Requests) (count int) {
	surplus := map[string]int{}
	for sign, requests := range map[int]proxy.Requests{1: some, -1: others} {
		for _, request := range requests.Where(isComparable) {
			surplus[fmt.Sprint(request.Verb, request.Path, request.MetadataOnly, request.Code)] += sign
		}
	}
	for _, unmatched := range surplus {
		count += max(unmatched, -unmatched)
	}
	return count
}
