package install

import (
	"debug/elf"
	"encoding/json"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"testing"

	authorizationv1 "k8s.io/api/authorization/v1"
	rbacv1 "k8s.io/api/rbac/v1"

	"rollcall.dev/rollcall/e2e/framework"
	"rollcall.dev/rollcall/e2e/framework/process"
	"rollcall.dev/rollcall/e2e/tools"
)

func TestImageRunsAfterAPushAndAPull(t *testing.T) {
	f := framework.New(t)
	cranePath, err := tools.Crane.Path()
	f.Must(err)
	address, root := f.Address(), t.TempDir()
	registry, err := process.Start(cranePath, []string{"registry", "serve", "--address=" + address}, process.Environ(t.TempDir()))
	f.Must(err)
	t.Cleanup(registry.Kill)
	f.AwaitHTTP("http://"+address+"/v2/", http.StatusOK)
	crane := func(args ...string) string {
		t.Helper()
		return outputIn(t, root, []string{"DOCKER_CONFIG=" + t.TempDir()}, cranePath, append(args, "--platform="+hostPlatform)...)
	}

	// Two clones, in different places and from different times, give one image.
	image := address + "/rollcall:v0.1.0"
	makeIn(t, cloneOfSource(t), "image", "PLATFORMS="+hostPlatform, "PUSH="+address+"/rollcall")
	makeIn(t, cloneOfSource(t), "image", "PLATFORMS="+hostPlatform, "PUSH="+image+"-again")
	if first, second := crane("digest", image), crane("digest", image+"-again"); first != second {
		t.Errorf("two builds gave %s and %s", first, second)
	}

	var settings struct{ Config struct{ User string } }
	f.Must(json.Unmarshal([]byte(crane("config", image)), &settings))
	if settings.Config.User != "65532:65532" {
		t.Errorf("the image's user is %q", settings.Config.User)
	}
	archive := filepath.Join(t.TempDir(), "root.tar")
	crane("export", image, archive)
	outputIn(t, root, nil, "tar", "-xpf", archive)
	expectStaticBinary(t, filepath.Join(root, "rollcall"))

	f.Grant("image", f.Namespace, rbacv1.PolicyRule{APIGroups: []string{"*"}, Resources: []string{"*"}, Verbs: []string{"*"}})
	identity := f.Cluster.User("image")
	f.AwaitPermission(identity, authorizationv1.ResourceAttributes{Verb: "list", Resource: "configmaps", Namespace: f.Namespace})
	kubeconfig, err := os.ReadFile(f.Kubeconfig(identity))
	f.Must(err)
	f.Must(os.WriteFile(filepath.Join(root, "kubeconfig"), kubeconfig, 0o444))
	f.Must(os.Chmod(root, 0o555))
	t.Cleanup(func() { f.Must(os.Chmod(root, 0o700)) })

	if got, err := commandInImage(t, root, "rollcall", "--version").CombinedOutput(); err != nil || string(got) != "rollcall v0.1.0\n" {
		t.Errorf("the version is %q: %v", got, err)
	}
	var log strings.Builder
	running := commandInImage(t, root, "resource-group",
		"--kubeconfig=kubeconfig", "--namespace="+f.Namespace, "--enable-leader-election", "--metrics-addr=0", "--health-addr=0")
	running.Stderr = &log
	f.Must(running.Start())
	defer func() {
		_ = running.Process.Signal(syscall.SIGTERM)
		if err := running.Wait(); err != nil || t.Failed() {
			t.Errorf("the controller ended with %v:\n%s", err, log.String())
		}
	}()
	expectInventoryServed(f)
}

// commandInImage runs a program as user 1000, with the unpacked image as its
// root. Only root may arrange that: anyone else runs it there as themselves.
func commandInImage(t *testing.T, root, program string, args ...string) *exec.Cmd {
	cmd := exec.CommandContext(t.Context(), "./"+program, args...)
	cmd.Dir, cmd.Env = root, []string{"DISABLE_MONITORING=true"}
	cmd.SysProcAttr = &syscall.SysProcAttr{Pdeathsig: syscall.SIGKILL}
	if os.Getuid() == 0 {
		cmd.Dir, cmd.SysProcAttr.Chroot, cmd.SysProcAttr.Credential = "/", root, &syscall.Credential{Uid: 1000, Gid: 1000}
	}
	return cmd
}

func expectStaticBinary(t *testing.T, path string) {
	t.Helper()
	binary, err := elf.Open(path)
	if err != nil {
		t.Fatal(err)
	}
	defer binary.Close()
	if slices.ContainsFunc(binary.Progs, func(p *elf.Prog) bool { return p.Type == elf.PT_INTERP }) {
		t.Error("the binary needs a dynamic loader, which the image lacks")
	}
}
