package main

import (
	"context"
	"errors"
	"fmt"
	"log"
	"regexp"
	"strings"
	"time"
)

// scenario is one measurement. It leaves its workload's members as it found them.
type scenario struct {
	name     string
	workload *workload
	// paged runs the API server without streamed lists.
	paged   bool
	measure func(context.Context, *bench) ([]row, error)
}

// scenarios that share a workload stand together, so that it is seeded once.
var scenarios = []scenario{
	{name: "change-configmap", workload: &changing, measure: changeConfigMap},
	{name: "change-deployment", workload: &changing, measure: changeDeployment},
	{name: "rollout", workload: &changing, measure: rollout},
	{name: "cold-100", workload: &hundredGroups, measure: coldHundred},
	{name: "plugin", workload: &hundredGroups, measure: pluginStatus},
	{name: "cold-100-paged", workload: &hundredGroups, paged: true, measure: peakMemory(hundredGroupsMemory)},
	{name: "cold-1000", workload: &thousandGroups, measure: coldThousand},
	{name: "simulation", workload: &thousandGroups, measure: checkSimulation},
	{name: "cold-1000-paged", workload: &thousandGroups, paged: true, measure: peakMemory(thousandGroupsMemory)},
	{name: "empty", workload: &oneEmptyGroup, measure: idleOnEmpty},
	{name: "kinds", workload: &fiftyKinds, measure: coldKinds},
	{name: "churn", workload: &fiftyKinds, measure: churn},
	{name: "restart", workload: &fiftyKinds, measure: restart},
	{name: "idle", workload: &fiftyKinds, measure: idle},
	{name: "kinds-paged", workload: &fiftyKinds, paged: true, measure: coldKinds},
	{name: "follow-deployments", workload: &crowdOfDeployments, measure: followDeployments.measure},
	{name: "follow-pods", workload: &crowdOfPods, measure: followPods.measure},
	{name: "follow-custom", workload: &crowdOfCustom, measure: followCustom.measure},
	{name: "revisions", workload: &fewNeighbours, measure: revisions},
	{name: "endpoints", workload: &services, measure: endpoints},
	{name: "bad-day", workload: &outage, measure: badDay},
	{name: "secrets", workload: &oneSecret, measure: unlistedSecrets},
	{name: "secrets-paged", workload: &oneSecret, paged: true, measure: unlistedSecrets},
	{name: "tenant-members", workload: &oneSecret, measure: flood{groups: 20, size: 18_000, member: absentConfigMap}.measure},
	{name: "tenant-entries", workload: &oneSecret, measure: flood{groups: 30, size: 3_000, member: absentConfigMap}.measure},
	{name: "tenant-kinds", workload: &oneSecret, measure: flood{groups: 20, size: 9_000, member: madeUpKind}.measure},
	{name: "tenant-helm", workload: &oneSecret, measure: helmBombs},
	{name: "million", workload: &oneSecret, measure: million},
	{name: "direct-wait", workload: &oneApp, measure: directWait},
	{name: "fleet", workload: &oneApp, measure: fleet},
	{name: "manifests", workload: &oneApp, measure: largeLists},
	{name: "direct-status", workload: &helmReleases, measure: directStatus},
	{name: "wait-parent", workload: &noMembers, measure: waitForParent},
	{name: "wait-selector", workload: &noMembers, measure: waitForSelected},
}

func choose(only string) ([]scenario, error) {
	pattern, err := regexp.Compile(only)
	if err != nil {
		return nil, fmt.Errorf("ONLY must be a regular expression: %w", err)
	}
	var chosen []scenario
	var names []string
	for _, s := range scenarios {
		names = append(names, s.name)
		if pattern.MatchString(s.name) {
			chosen = append(chosen, s)
		}
	}
	if len(chosen) == 0 {
		return nil, fmt.Errorf("ONLY=%s matches none of %s", only, strings.Join(names, ", "))
	}
	return chosen, nil
}

// bench runs one control plane at a time.
type bench struct {
	program program
	site    *site
	// hundredGroupsCPU is the yardstick for the CPU of ten times as many.
	hundredGroupsCPU time.Duration
}

// measure goes on after a scenario that fails, so that one does not cost the whole table.
func (b *bench) measure(ctx context.Context, chosen []scenario) (table, error) {
	var results table
	var failures []error
	for _, s := range chosen {
		rows, err := b.measureOne(ctx, s)
		if ctx.Err() != nil {
			return results, ctx.Err()
		}
		if err != nil {
			log.Printf("%s: %v", s.name, err)
			failures = append(failures, fmt.Errorf("%s could not be measured", s.name))
			rows = []row{{figure: "could not be measured", verdict: missed}}
			failures = append(failures, b.leave())
		}
		results = append(results, section{name: s.name, rows: rows})
	}
	return results, errors.Join(failures...)
}

func (b *bench) measureOne(ctx context.Context, s scenario) ([]row, error) {
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	if s.name == "cold-1000" && b.hundredGroupsCPU == 0 {
		if _, err := b.measureOne(ctx, scenario{name: "cold-100, for its CPU", workload: &hundredGroups, measure: coldHundred}); err != nil {
			return nil, err
		}
	}
	if err := b.enter(ctx, s.workload, s.paged); err != nil {
		return nil, err
	}
	log.Printf("Measuring %s", s.name)
	return s.measure(ctx, b)
}

func (b *bench) enter(ctx context.Context, load *workload, paged bool) (err error) {
	if b.site != nil && b.site.workload == load {
		return b.site.setPaged(ctx, paged)
	}
	if err := b.leave(); err != nil {
		return err
	}
	log.Printf("Seeding %s", load.description)
	b.site, err = startSite(ctx, load, paged)
	return err
}

func (b *bench) leave() error {
	if b.site == nil {
		return nil
	}
	cluster := b.site.cluster
	b.site = nil
	return cluster.Stop()
}
