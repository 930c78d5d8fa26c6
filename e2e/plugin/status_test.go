package plugin

import (
	"testing"

	"k8s.io/client-go/tools/clientcmd"

	"rollcall.dev/rollcall/e2e/framework"
	"rollcall.dev/rollcall/e2e/framework/proxy"
	"rollcall.dev/rollcall/pkg/apis/kpt/v1alpha1"
)

func TestPluginStatusWatchPrintsChanges(t *testing.T) {
	f := framework.New(t)
	group := reportedGroup(f, "shop", v1alpha1.Current)
	run, between := startPluginBehindProxy(f, "status", "--watch")
	asJSON := startPlugin(f, "status", "shop", "--watch", "-o", "json")
	run.awaitOutput("shop   Ready")
	asJSON.awaitOutput(`"status": "Ready"`)

	report(f, group, v1alpha1.Failed)
	run.awaitOutput("/shop: Failed: 0/1 current")
	asJSON.awaitOutput(`"status": "Failed"`)
	between.Refuse()
	run.awaitOutput("Unreachable")
	f.Delete(group)
	reportedGroup(f, "other", v1alpha1.Current)
	f.Must(between.Accept())
	run.awaitOutput("/other: Ready")
}

func TestPluginStatusLeavesASilentClusterBehind(t *testing.T) {
	f := framework.New(t)
	reportedGroup(f, "shop", v1alpha1.Current)
	silent := f.StartProxy()
	silent.Intercept(func(proxy.Request) proxy.Answer {
		<-f.Ctx.Done()
		return proxy.Answer{}
	})
	kubeconfig, err := clientcmd.LoadFromFile(f.Cluster.Kubeconfig)
	f.Must(err)
	other, err := clientcmd.LoadFromFile(f.Kubeconfig(silent.Config(f.Cluster.Admin())))
	f.Must(err)
	context := other.Contexts[other.CurrentContext]
	kubeconfig.Clusters["silent"], kubeconfig.Contexts["silent"] = other.Clusters[context.Cluster], context
	context.Cluster = "silent"
	path := t.TempDir() + "/kubeconfig"
	f.Must(clientcmd.WriteToFile(*kubeconfig, path))

	startPlugin(f, "status", "--all-contexts", "--kubeconfig", path, "-n", f.Namespace).
		expectExit(0, "silent", "Unreachable", "no answer within 5s", "shop", "Ready")
}
