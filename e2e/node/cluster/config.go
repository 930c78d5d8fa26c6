package cluster

import (
	"bytes"
	"crypto/rand"
	"embed"
	"os"
	"strings"
	"text/template"

	"rollcall.dev/rollcall/e2e/framework/loopback"
	"rollcall.dev/rollcall/e2e/node/sandbox"
)

const (
	bridge   = "pods0"
	podRange = "10.244.0.0/16"
	nodeIP   = "10.244.0.1"
	// apiServerIP is that of the Service named kubernetes. With no kube-proxy, the API server listens there itself.
	apiServerIP  = "10.96.0.1"
	serviceRange = "10.96.0.0/16"
	// LoopbackIP is an address of the sandbox's loopback device that pods can reach too.
	LoopbackIP = apiServerIP

	configDir  = sandbox.Home + "/config/"
	kubeconfig = configDir + "kubeconfig.yaml"
	signingKey = configDir + "service-accounts.key"
)

//go:embed config
var templates embed.FS

func writeConfig() error {
	// An unprivileged kubelet may not lower the score that it inherits.
	oomScoreAdj, err := os.ReadFile("/proc/self/oom_score_adj")
	if err != nil {
		return err
	}
	values := map[string]string{
		"Home": sandbox.Home, "Bin": sandbox.Bin, "PauseImage": pauseImage,
		"Bridge": bridge, "PodRange": podRange, "NodeIP": nodeIP, "APIServerIP": apiServerIP,
		"Token": rand.Text(), "OOMScoreAdj": strings.TrimSpace(string(oomScoreAdj)),
	}
	if err := os.Mkdir(configDir, 0o700); err != nil {
		return err
	}
	for _, file := range template.Must(template.ParseFS(templates, "config/*")).Templates() {
		var text bytes.Buffer
		if err := file.Option("missingkey=error").Execute(&text, values); err != nil {
			return err
		}
		if err := os.WriteFile(configDir+file.Name(), text.Bytes(), 0o600); err != nil {
			return err
		}
	}
	_, key, err := loopback.Certificate()
	if err != nil {
		return err
	}
	return os.WriteFile(signingKey, key, 0o600)
}
