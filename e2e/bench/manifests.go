package main

import (
	"bytes"
	"context"
	"fmt"
	"os"
	"path/filepath"

	"rollcall.dev/rollcall/internal/manifest"
)

const listedDeployment = `- apiVersion: apps/v1
  kind: Deployment
  metadata:
    name: member-%07[1]d
    labels: {app: member-%07[1]d}
  spec:
    replicas: 1
    template:
      spec:
        containers:
        - name: app
          image: registry.example/app:1
          args: [--port, "80"]
  status: {replicas: 1, updatedReplicas: 1, readyReplicas: 1, availableReplicas: 1, conditions: [{type: Available, status: "True"}]}
`

// largeLists measures the commands that read manifests, each with its most costly output.
func largeLists(ctx context.Context, b *bench) ([]row, error) {
	file := filepath.Join(filepath.Dir(b.site.cluster.Kubeconfig), "list.yaml")
	defer os.Remove(file)
	var rows []row
	for _, list := range []struct {
		name  string
		bytes int
		limit mebibytes
	}{{"20 MB", 20e6, 200}, {"256 MiB", manifest.MaxBytes, 2048}} {
		count, err := writeList(file, list.bytes)
		if err != nil {
			return nil, err
		}
		for _, verb := range [][]string{{"check"}, {"create", "large", "--dry-run"}} {
			args := append([]string{"rollcall"}, append(verb, "-f", file, "-o", "yaml")...)
			peak, err := b.site.peakOf(ctx, command{args: args, wanted: "name: member-", times: count})
			if err != nil {
				return nil, err
			}
			rows = append(rows, memoryRow(fmt.Sprintf("%s of a %s List", verb[0], list.name), peak, list.limit))
		}
	}
	return rows, nil
}

// writeList puts the kind last, as kubectl get does.
func writeList(file string, size int) (count int, err error) {
	const head, tail = "apiVersion: v1\nitems:\n", "kind: List\n"
	list := bytes.NewBufferString(head)
	count = (size - len(head+tail)) / len(fmt.Sprintf(listedDeployment, 0))
	for i := range count {
		fmt.Fprintf(list, listedDeployment, i)
	}
	list.WriteString(tail)
	return count, os.WriteFile(file, list.Bytes(), 0o600)
}
