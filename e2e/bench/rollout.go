package main

import (
	"context"
	"fmt"
	"sync/atomic"
	"time"

	"golang.org/x/sync/errgroup"

	"rollcall.dev/rollcall/e2e/framework/proxy"
	kpt "rollcall.dev/rollcall/pkg/apis/kpt/v1alpha1"
)

const (
	rolloutSize = 1000
	// Members start one after another over rolloutSpread, and each is InProgress for memberDowntime.
	rolloutSpread  = 9 * time.Second
	memberDowntime = 500 * time.Millisecond
	rolloutWorkers = 100
)

// rollout samples changes to quiet groups, and their floor, for as long as the large group rolls.
func rollout(ctx context.Context, b *bench) ([]row, error) {
	running, err := b.settle(ctx)
	if err != nil {
		return nil, err
	}
	defer running.stop()
	ctx = running.whileAlive(ctx)
	quiet, err := newSampler(ctx, b.site, configMapToggle)
	if err != nil {
		return nil, err
	}

	mark, group := running.proxy.Mark(), b.site.groupsIn(rolloutNamespace)[0]
	var took time.Duration
	var over atomic.Bool
	both, bothCtx := errgroup.WithContext(ctx)
	both.Go(func() (err error) {
		defer over.Store(true)
		took, err = b.site.roll(bothCtx, group.Spec.Resources)
		return err
	})
	both.Go(func() error { return quiet.sampleWhile(bothCtx, func() bool { return !over.Load() }) })
	if err := both.Wait(); err != nil {
		return nil, err
	}
	if err := b.site.awaitCurrent(ctx, group); err != nil {
		return nil, err
	}
	if err := pause(ctx, afterglow); err != nil {
		return nil, err
	}

	writes := running.proxy.Since(mark).Where(func(r proxy.Request) bool { return r.IsWrite() && r.Namespace == rolloutNamespace })
	return []row{
		countRow(fmt.Sprintf("writes, Events too, over %.1f s", took.Seconds()), len(writes), 15),
		timeRow(fmt.Sprintf("quiet group, median of %d", len(quiet.times)), median(quiet.times), median(quiet.floors), 5),
		timeRow("quiet group, p99 against p99", percentile(quiet.times, 99), percentile(quiet.floors, 99), 5),
	}, nil
}

func (s *site) roll(ctx context.Context, deployments []kpt.ObjectRef) (time.Duration, error) {
	start := time.Now()
	err := atRate(ctx, len(deployments), rolloutWorkers, rolloutSpread/rolloutSize, func(ctx context.Context, i int) error {
		back := time.Now().Add(memberDowntime)
		if err := setDeployment(ctx, s.cluster, deployments[i], kpt.InProgress); err != nil {
			return err
		}
		if err := pause(ctx, time.Until(back)); err != nil {
			return err
		}
		return setDeployment(ctx, s.cluster, deployments[i], kpt.Current)
	})
	return time.Since(start), err
}

func (s *site) awaitCurrent(ctx context.Context, group *kpt.ResourceGroup) error {
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	watching, err := observe(ctx, s, groupResource, group.Namespace)
	if err != nil {
		return err
	}
	_, err = watching.await(ctx, group.Name, allCurrent)
	return err
}
