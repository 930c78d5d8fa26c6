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

// flowDeployment is the same in KYAML.
const flowDeployment = `{
    apiVersion: "apps/v1", kind: "Deployment",
    metadata: {name: "member-%07[1]d", labels: {app: "member-%07[1]d"}},
    spec: {replicas: 1, template: {spec: {containers: [{name: "app", image: "registry.example/app:1", args: ["--port", "80"]}]}}},
    status: {replicas: 1, updatedReplicas: 1, readyReplicas: 1, availableReplicas: 1, conditions: [{type: "Available", status: "True"}]},
  }, `

// listStyle is how a List is written. The kind comes last, as from kubectl get.
type listStyle struct{ head, item, tail string }

var (
	blockStyle = listStyle{"apiVersion: v1\nitems:\n", listedDeployment, "kind: List\n"}
	flowStyle  = listStyle{"---\n{\n  apiVersion: \"v1\",\n  items: [", flowDeployment, "],\n  kind: \"List\",\n}\n"}
)

// largeLists measures the commands that read manifests, each with its most costly output.
func largeLists(ctx context.Context, b *bench) ([]row, error) {
	file := filepath.Join(filepath.Dir(b.site.cluster.Kubeconfig), "list.yaml")
	defer os.Remove(file)
	var rows []row
	check, create := []string{"check"}, []string{"create", "large", "--dry-run"}
	for _, list := range []struct {
		name  string
		style listStyle
		bytes int
		limit mebibytes
		verbs [][]string
	}{
		{"20 MB", blockStyle, 20e6, 200, [][]string{check, create}},
		{"20 MB KYAML", flowStyle, 20e6, 200, [][]string{check, create}},
		// Each command takes minutes here, so only the one that needs more runs.
		{"256 MiB", blockStyle, manifest.MaxBytes, 2048, [][]string{create}},
	} {
		count, err := list.style.write(file, list.bytes)
		if err != nil {
			return nil, err
		}
		for _, verb := range list.verbs {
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

func (s listStyle) write(file string, size int) (count int, err error) {
	list := bytes.NewBufferString(s.head)
	count = (size - len(s.head+s.tail)) / len(fmt.Sprintf(s.item, 0))
	for i := range count {
		fmt.Fprintf(list, s.item, i)
	}
	list.WriteString(s.tail)
	return count, os.WriteFile(file, list.Bytes(), 0o600)
}
