package main

import (
	"context"
	"fmt"
	"path/filepath"
	"slices"
	"time"

	"k8s.io/client-go/tools/clientcmd"
	clientcmdapi "k8s.io/client-go/tools/clientcmd/api"

	"rollcall.dev/rollcall/e2e/framework/proxy"
)

const (
	fleetSize = 20
	// The nth context's requests each take n delaySteps longer.
	delayStep = 15 * time.Millisecond
	fleetRuns = 5
)

// fleet compares commands on all contexts with the same on the slowest.
func fleet(ctx context.Context, b *bench) ([]row, error) {
	running, err := b.settle(ctx)
	if err != nil {
		return nil, err
	}
	defer running.stop() // Without its heartbeat, no wait passes.
	file, err := b.site.writeManifest()
	if err != nil {
		return nil, err
	}
	kubeconfig, closeAll, err := b.site.startFleet()
	defer closeAll()
	if err != nil {
		return nil, err
	}

	var rows []row
	app := b.site.groups[0].Name
	for _, run := range []struct {
		figure string
		args   []string
	}{
		{"status -A in 20 contexts", []string{"status", "-A"}},
		{"wait NAME in 20 contexts", []string{"wait", app}},
		{"wait -f in 20 contexts", []string{"wait", "-f", file}},
	} {
		args := slices.Concat([]string{"rollcall"}, run.args, []string{"--kubeconfig", kubeconfig, "--namespace", app})
		allCurrent := fmt.Sprintf("%d/%[1]d", appSize)
		took, floor, err := b.site.race(ctx, fleetRuns,
			command{args: append(slices.Clone(args), "--contexts", "*"), wanted: allCurrent, times: fleetSize},
			command{args: append(slices.Clone(args), "--context", contextName(fleetSize)), wanted: allCurrent})
		if err != nil {
			return nil, err
		}
		rows = append(rows, timeRow(run.figure, took, floor, 1.5))
	}
	return rows, nil
}

func contextName(n int) string { return fmt.Sprintf("cluster-%02d", n) }

// startFleet gives each context a proxy of its own to the one API server.
func (s *site) startFleet() (kubeconfig string, closeAll func(), err error) {
	var proxies []*proxy.Proxy
	closeAll = func() {
		for _, p := range proxies {
			p.Close()
		}
	}
	all := clientcmdapi.NewConfig()
	for n := 1; n <= fleetSize; n++ {
		slow, err := proxy.Start(s.cluster.Admin())
		if err != nil {
			return "", closeAll, err
		}
		proxies = append(proxies, slow)
		slow.Intercept(func(proxy.Request) proxy.Answer {
			time.Sleep(time.Duration(n) * delayStep)
			return proxy.Answer{}
		})
		name, config := contextName(n), slow.Config(s.cluster.Admin())
		all.Clusters[name] = &clientcmdapi.Cluster{Server: config.Host, CertificateAuthorityData: config.CAData}
		all.AuthInfos[name] = &clientcmdapi.AuthInfo{Token: config.BearerToken}
		all.Contexts[name] = &clientcmdapi.Context{Cluster: name, AuthInfo: name}
	}
	kubeconfig = filepath.Join(filepath.Dir(s.cluster.Kubeconfig), "fleet")
	return kubeconfig, closeAll, clientcmd.WriteToFile(*all, kubeconfig)
}
