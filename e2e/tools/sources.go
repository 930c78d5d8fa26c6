package tools

import (
	"crypto/sha256"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
)

const (
	setupEnvtest  = "sigs.k8s.io/controller-runtime/tools/setup-envtest@v0.25.3"
	envtestBundle = "1.34.x"
)

func (t Tool) fromConda() (string, error) {
	dir, err := installOnce(strings.ReplaceAll(t.conda, "=", "-"), func(dir string) error {
		return run(exec.Command("micromamba", "create", "--yes", "--quiet", "--prefix", dir,
			"--override-channels", "--channel", "conda-forge", t.conda))
	})
	return filepath.Join(dir, "bin", t.Name), err
}

// fromModule builds a package of one of our nested modules, once for each
// version of that module's go.mod and code.
func (t Tool) fromModule() (string, error) {
	root, err := Root()
	if err != nil {
		return "", err
	}
	pins, err := moduleText(filepath.Join(root, t.module))
	if err != nil {
		return "", err
	}
	dir, err := installOnce(t.Name+"-"+digest(pins), func(dir string) error {
		return run(exec.Command("go", "build", "-C", filepath.Join(root, t.module), "-o", filepath.Join(dir, t.Name), t.pkg))
	})
	return filepath.Join(dir, t.Name), err
}

// SourceDir returns the directory that holds the source of a tool which is the
// root package of a Go module, downloading it first if need be.
func (t Tool) SourceDir() (string, error) {
	root, err := Root()
	if err != nil {
		return "", err
	}
	var problem strings.Builder
	list := exec.Command("go", "list", "-C", filepath.Join(root, t.module), "-find", "-f", "{{.Dir}}", t.pkg)
	list.Stderr = &problem
	dir, err := list.Output()
	if err != nil {
		return "", fmt.Errorf("finding the source of %s: %w\n%s", t.Name, err, &problem)
	}
	return strings.TrimSpace(string(dir)), nil
}

func moduleText(dir string) ([]byte, error) {
	entries, err := os.ReadDir(dir)
	if err != nil {
		return nil, err
	}
	var text []byte
	for _, entry := range entries {
		if entry.Name() != "go.mod" && filepath.Ext(entry.Name()) != ".go" {
			continue
		}
		content, err := os.ReadFile(filepath.Join(dir, entry.Name()))
		if err != nil {
			return nil, err
		}
		text = append(text, content...)
	}
	return text, nil
}

func (t Tool) fromGoInstall() (string, error) {
	dir, err := installOnce(t.Name+"-"+digest([]byte(t.goInstall)), func(dir string) error {
		install := exec.Command("go", "install", t.goInstall)
		install.Env = append(os.Environ(), "GOBIN="+dir)
		return run(install)
	})
	return filepath.Join(dir, t.Name), err
}

func (t Tool) fromSetupEnvtest() (string, error) {
	dir, err := installOnce("envtest-"+envtestBundle, func(dir string) error {
		return run(exec.Command("go", "run", setupEnvtest, "use", envtestBundle, "--bin-dir", dir))
	})
	if err != nil {
		return "", fmt.Errorf("set KUBEBUILDER_ASSETS or install micromamba, since setup-envtest failed: %w", err)
	}
	found, err := filepath.Glob(filepath.Join(dir, "k8s", "*", t.Name))
	if err != nil || len(found) == 0 {
		return "", fmt.Errorf("setup-envtest did not put it under %s", dir)
	}
	return found[0], nil
}

func run(cmd *exec.Cmd) error {
	if output, err := cmd.CombinedOutput(); err != nil {
		return fmt.Errorf("%s: %w\n%s", strings.Join(cmd.Args, " "), err, output)
	}
	return nil
}

func digest(data []byte) string {
	sum := sha256.Sum256(data)
	return fmt.Sprintf("%x", sum[:6])
}
