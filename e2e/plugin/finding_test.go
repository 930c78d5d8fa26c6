package plugin

import (
	"os"
	"path/filepath"
	"strings"

	"rollcall.dev/rollcall/e2e/framework"
)

// findsThingsWithoutTheCRD needs a cluster with nothing installed.
func findsThingsWithoutTheCRD(f *framework.Fixture) {
	startPlugin(f, "status").expectExit(0, "no group found", "-f DIR makes one")
	installRelease(f, "podinfo", "{apiVersion: v1, kind: ConfigMap, metadata: {name: settings}}")
	applied(f, webManifest("web:crash"))

	startPlugin(f, "status", "--watch", "--problems").awaitOutput("CrashLoopBackOff")
	problems := startPlugin(f, "status", "--problems", "-o", "name")
	if problems.expectExit(0, "resourcegroup.kpt.dev/workloads-in-"); strings.Contains(problems.text(), "podinfo") {
		f.T.Errorf("it names what is Ready:\n%s", problems.text())
	}
	startPlugin(f, "status", "podinfo").expectExit(4, "did you mean release-podinfo?")
	startPluginIn(f, pluginEnv(f, viewer(f)), "status", "deploy/web").expectExit(4, "deploy/web was read as NAMESPACE/NAME")
	startPlugin(f, "__complete", "status", "-n", "default", f.Namespace).expectExit(0, f.Namespace+"/\n", "NoSpace")
	startPlugin(f, "__complete", "status", "-n", "default", f.Namespace+"/r").expectExit(0, f.Namespace+"/release-podinfo")
	startPlugin(f, "__complete", "wait", "--release", "p").expectExit(0, "podinfo\n")

	// The hint about objects holds for one that a controller owns.
	pods := filepath.Join(f.T.TempDir(), "pods.yaml")
	f.Must(os.WriteFile(pods, []byte(f.Kubectl("get", "pods", "-o", "yaml")), 0o600))
	startPlugin(f, "status", "-f", pods).expectExit(0, "Pod "+f.Namespace+"/web-", "CrashLoopBackOff")
}
