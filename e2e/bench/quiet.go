package main

import (
	"context"
	"fmt"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"rollcall.dev/rollcall/e2e/framework/objects"
	"rollcall.dev/rollcall/e2e/framework/proxy"
	kpt "rollcall.dev/rollcall/pkg/apis/kpt/v1alpha1"
)

const (
	churnRate    = 200
	churnLength  = 15 * time.Second
	restartWatch = 10 * time.Second
	idleLength   = 5 * time.Minute
)

// writesSince first has the controller serve a new group: one that hangs writes nothing either.
func (b *bench) writesSince(ctx context.Context, running *subject, mark int) (int, error) {
	model := b.site.groups[0]
	sentinel := objects.Group(model.Namespace, "sentinel")
	sentinel.Spec = model.Spec
	if err := b.site.cluster.Client.Create(ctx, sentinel.DeepCopy()); err != nil {
		return 0, err
	}
	if err := b.site.awaitCurrent(running.whileAlive(ctx), sentinel); err != nil {
		return 0, err
	}
	writes := running.proxy.Since(mark).Where(func(r proxy.Request) bool { return r.IsWrite() && !r.IsHeartbeat() && r.Name != sentinel.Name })
	return len(writes), b.site.cluster.Client.Delete(ctx, sentinel)
}

// cpuDuring returns the CPU that the controller used while action ran.
func (s *subject) cpuDuring(action func() error) (time.Duration, error) {
	before, err := usageOf(s.process.Pid())
	if err != nil {
		return 0, err
	}
	if err := action(); err != nil {
		return 0, err
	}
	after, err := usageOf(s.process.Pid())
	return after.cpu - before.cpu, err
}

// churn relabels the dearest members to judge: the Deployments and custom resources.
func churn(ctx context.Context, b *bench) ([]row, error) {
	running, err := b.settle(ctx)
	if err != nil {
		return nil, err
	}
	defer running.stop()
	var members []kpt.ObjectRef
	for _, group := range b.site.groups {
		for _, ref := range group.Spec.Resources {
			if ref.Kind == "Deployment" || ref.Group == customGroup {
				members = append(members, ref)
			}
		}
	}

	const updates = churnRate * int(churnLength/time.Second)
	mark, start := running.proxy.Mark(), time.Now()
	cpu, err := running.cpuDuring(func() error {
		return atRate(ctx, updates, seeders, time.Second/churnRate, func(ctx context.Context, i int) error {
			return b.site.relabel(ctx, members[i%len(members)])
		})
	})
	if err != nil {
		return nil, err
	}
	rate := float64(updates) / time.Since(start).Seconds()
	writes, err := b.writesSince(ctx, running.subject, mark)
	// By the planned length, so that an API server that cannot keep the rate flatters nobody.
	cores := float64(cpu) / float64(churnLength)
	return []row{
		countRow(fmt.Sprintf("writes at %.0f updates/s", rate), writes, 0),
		{figure: "CPU for 200 updates/s", measured: fmt.Sprintf("%.3f core", cores), target: "≤ 0.25 core", verdict: holdsIf(cores <= 0.25)},
	}, err
}

func (s *site) relabel(ctx context.Context, ref kpt.ObjectRef) error {
	member := &metav1.PartialObjectMetadata{ObjectMeta: named(ref.Namespace, ref.Name)}
	member.SetGroupVersionKind(schema.GroupVersionKind{Group: ref.Group, Version: "v1", Kind: ref.Kind})
	patch := fmt.Appendf(nil, `{"metadata": {"labels": {"touched": "%d"}}}`, time.Now().UnixNano())
	return s.cluster.Client.Patch(ctx, member, client.RawPatch(types.MergePatchType, patch))
}

func restart(ctx context.Context, b *bench) ([]row, error) {
	first, err := b.settle(ctx)
	if err != nil {
		return nil, err
	}
	first.stop()
	second, err := b.program.start(b.site)
	if err != nil {
		return nil, err
	}
	defer second.stop()
	if err := pause(ctx, first.took+restartWatch); err != nil {
		return nil, err
	}
	writes, err := b.writesSince(ctx, second, 0)
	return []row{countRow("writes", writes, 0)}, err
}

func idle(ctx context.Context, b *bench) ([]row, error) {
	running, err := b.settle(ctx)
	if err != nil {
		return nil, err
	}
	defer running.stop()
	mark := running.proxy.Mark()
	cpu, err := running.cpuDuring(func() error { return pause(ctx, idleLength) })
	if err != nil {
		return nil, err
	}
	writes, err := b.writesSince(ctx, running.subject, mark)
	return []row{countRow("writes in 5 minutes", writes, 0), {figure: "CPU in 5 minutes", measured: formatTime(cpu)}}, err
}
