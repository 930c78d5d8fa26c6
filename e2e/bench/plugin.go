package main

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"rollcall.dev/rollcall/e2e/framework/objects"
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

	took, floor, err := b.site.race(ctx, pluginRuns,
		command{args: []string{"rollcall", "status", large.Name, "--namespace", large.Namespace}, wanted: large.Name},
		command{args: []string{"get", "rg", large.Name, "--namespace", large.Namespace, "-o", "json"}, wanted: large.Name})
	if err != nil {
		return nil, err
	}
	return []row{timeRow("status of 5,000 members", took, floor, 1.5)}, b.site.cluster.Client.Delete(ctx, large)
}

// directWait runs no controller.
func directWait(ctx context.Context, b *bench) ([]row, error) {
	file, err := b.site.writeManifest()
	if err != nil {
		return nil, err
	}
	took, floor, err := b.site.race(ctx, pluginRuns,
		command{args: []string{"rollcall", "wait", "-f", file}, wanted: fmt.Sprintf("%d/%[1]d current", appSize)},
		command{args: []string{"get", "-f", file}, wanted: "member-", times: appSize})
	if err != nil {
		return nil, err
	}
	return []row{timeRow("wait -f on 50 objects", took, floor, 1.5)}, nil
}

// writeManifest saves the members of oneApp in a file that goes with the control plane.
func (s *site) writeManifest() (string, error) {
	manifest, err := manifestOf(theApp.members(s.groups[0].Name, 0))
	if err != nil {
		return "", err
	}
	file := filepath.Join(filepath.Dir(s.cluster.Kubeconfig), "app.yaml")
	return file, os.WriteFile(file, []byte(manifest), 0o600)
}

// directStatus runs no controller.
func directStatus(ctx context.Context, b *bench) ([]row, error) {
	var kinds []string
	for kind := range b.site.memberKinds() {
		kinds = append(kinds, strings.ToLower(kind.GroupKind().String()))
	}
	status := command{args: []string{"rollcall", "status", "-A", "--direct"}, wanted: " Ready ", times: releaseCount}
	get := command{args: []string{"get", strings.Join(kinds, ","), "-A", "-o", "json"}, wanted: `"name": "member-`, times: releaseCount * appSize}
	took, floor, err := b.site.race(ctx, 3, status, get)
	if err != nil {
		return nil, err
	}
	peak, err := b.site.peakOf(ctx, status)
	if err != nil {
		return nil, err
	}
	return []row{timeRow("status of 200 releases", took, floor, 1), memoryRow("peak memory", peak, 150)}, nil
}
