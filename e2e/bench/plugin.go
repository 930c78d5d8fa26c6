package main

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"time"

	"rollcall.dev/rollcall/e2e/framework/objects"
	"rollcall.dev/rollcall/e2e/tools"
)

const (
	pluginMembers = 5000
	pluginRuns    = 11
)

// pluginStatus runs both commands through kubectl, in turn.
func pluginStatus(ctx context.Context, b *bench) ([]row, error) {
	running, err := b.program.start(b.site)
	if err != nil {
		return nil, err
	}
	defer running.stop()
	large := objects.Group(b.site.groups[0].Namespace, "large")
	for _, group := range b.site.groups[:pluginMembers/groupSize] {
		large.Spec.Resources = append(large.Spec.Resources, group.Spec.Resources...)
	}
	if err := b.site.cluster.Client.Create(ctx, large.DeepCopy()); err != nil {
		return nil, err
	}
	if err := b.site.awaitCurrent(running.whileAlive(ctx), large); err != nil {
		return nil, err
	}
	running.stop()

	var times, floors []time.Duration
	for range 1 + pluginRuns { // The first fills kubectl's discovery cache.
		took, err := b.site.timeKubectl(ctx, large.Name, "rollcall", "status", large.Name, "--namespace", large.Namespace)
		if err != nil {
			return nil, err
		}
		floor, err := b.site.timeKubectl(ctx, large.Name, "get", "rg", large.Name, "--namespace", large.Namespace, "-o", "json")
		if err != nil {
			return nil, err
		}
		times, floors = append(times, took), append(floors, floor)
	}
	return []row{timeRow("status of 5,000 members", median(times[1:]), median(floors[1:]), 1.5)}, b.site.cluster.Client.Delete(ctx, large)
}

// timeKubectl fails unless the output has the wanted text.
func (s *site) timeKubectl(ctx context.Context, wanted string, args ...string) (time.Duration, error) {
	kubectl, err := tools.Kubectl.Path()
	if err != nil {
		return 0, err
	}
	plugin, err := tools.Plugin()
	if err != nil {
		return 0, err
	}
	cmd := s.cluster.Command(ctx, kubectl, args...)
	cmd.Env = append(cmd.Env, "PATH="+filepath.Dir(plugin)+string(os.PathListSeparator)+os.Getenv("PATH"))
	start := time.Now()
	output, err := cmd.CombinedOutput()
	took := time.Since(start)
	if err != nil || !strings.Contains(string(output), wanted) {
		return 0, fmt.Errorf("kubectl %s ended with %s and printed: %.500s", strings.Join(args, " "), cmd.ProcessState, output)
	}
	return took, nil
}
