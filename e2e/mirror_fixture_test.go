package e2e

import (
	"context"
	"errors"
	"fmt"
	"os/exec"
	"slices"
	"strings"
	"sync"

	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	utilrand "k8s.io/apimachinery/pkg/util/rand"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/yaml"

	"rollcall.dev/rollcall/e2e/objects"
	"rollcall.dev/rollcall/e2e/proxy"
	"rollcall.dev/rollcall/e2e/tools"
	"rollcall.dev/rollcall/internal/groupstatus"
	"rollcall.dev/rollcall/pkg/apis/kpt/v1alpha1"
)

func kustomizationCRD() *apiextensionsv1.CustomResourceDefinition {
	return objects.CRD("kustomize.toolkit.fluxcd.io", "Kustomization")
}

func helmReleaseCRD() *apiextensionsv1.CustomResourceDefinition {
	crd := objects.CRD("helm.toolkit.fluxcd.io", "HelmRelease")
	crd.Spec.Versions[0].Name = "v2"
	return crd
}

// applicationCRD has no status subresource, like Argo CD's.
func applicationCRD() *apiextensionsv1.CustomResourceDefinition {
	crd := objects.CRD("argoproj.io", "Application")
	crd.Spec.Versions[0].Name, crd.Spec.Versions[0].Subresources = "v1alpha1", nil
	return crd
}

var sourceCRDsMu sync.Mutex

// serveSources installs the tools' CRDs for good, since tests share them.
func (f *fixture) serveSources() {
	f.t.Helper()
	sourceCRDsMu.Lock()
	defer sourceCRDsMu.Unlock()
	for _, crd := range []*apiextensionsv1.CustomResourceDefinition{kustomizationCRD(), helmReleaseCRD(), applicationCRD()} {
		f.must(client.IgnoreAlreadyExists(f.cluster.InstallCRD(context.Background(), crd)))
	}
}

// startMirror mirrors the test's namespace.
func (f *fixture) startMirror(sources string) {
	f.t.Helper()
	f.serveSources()
	f.startControllerWith(controllerSetup{unfiltered: true, flags: []string{"--namespace=" + f.namespace, "--mirror=" + sources}})
}

// setFields replaces top-level fields of an object with those of some YAML.
func (f *fixture) setFields(object *unstructured.Unstructured, fields string) {
	f.t.Helper()
	var parsed map[string]any
	f.must(yaml.Unmarshal([]byte(fields), &parsed))
	for name, value := range parsed {
		object.Object[name] = value
	}
}

func (f *fixture) awaitNoGroup(name string) {
	f.t.Helper()
	f.eventually("group "+name+" to go", func() error {
		err := f.client.Get(f.ctx, f.groupKey(name), &v1alpha1.ResourceGroup{})
		if apierrors.IsNotFound(err) {
			return nil
		}
		return errors.Join(err, errors.New("it is there"))
	})
}

func (f *fixture) expectNoGroup(name string) {
	f.t.Helper()
	if err := f.client.Get(f.ctx, f.groupKey(name), &v1alpha1.ResourceGroup{}); !apierrors.IsNotFound(err) {
		f.t.Errorf("want no group %s, got the error %v", name, err)
	}
}

// settleFlux sends a new Kustomization through the mirror, which has then seen
// every earlier change to one.
func (f *fixture) settleFlux() {
	f.t.Helper()
	sentinel := f.createKustomization(sentinelPrefix+utilrand.String(5), fluxApplied(revisionOne))
	f.awaitGroup("kustomization-"+sentinel.GetName(), isReady)
}

// expectMirrorAtRest fails the test if action leads to a write to any group.
func (f *fixture) expectMirrorAtRest(action func()) {
	f.t.Helper()
	f.settleFlux()
	mark := f.proxy.Mark()
	action()
	f.settleFlux()
	f.settle()
	writes := f.proxy.Since(mark).Where(func(r proxy.Request) bool {
		return r.IsWrite() && r.Resource == "resourcegroups" && !strings.Contains(r.Name, sentinelPrefix)
	})
	if len(writes) != 1 || writes[0].Verb != "create" {
		f.t.Errorf("want no write but the creation of the sentinel's group, got:\n%s", writes)
	}
}

// expectWaitExit runs the plugin's wait in the test's namespace.
func (f *fixture) expectWaitExit(want int, args ...string) {
	f.t.Helper()
	plugin, err := tools.Plugin()
	f.must(err)
	command := f.cluster.Command(f.ctx, plugin, append([]string{"wait", "--namespace=" + f.namespace, "--timeout=" + patience.String()}, args...)...)
	output, err := command.CombinedOutput()
	if !errors.As(err, new(*exec.ExitError)) {
		f.must(err)
	}
	if got := command.ProcessState.ExitCode(); got != want {
		f.t.Errorf("wait %v: want exit %d, got %d:\n%s", args, want, got, output)
	}
}

func mirrorsRevision(revision string) groupCheck {
	return func(group *v1alpha1.ResourceGroup) error {
		if descriptor := group.Spec.Descriptor; descriptor == nil || descriptor.Revision != revision {
			return fmt.Errorf("want revision %q, got %+v", revision, descriptor)
		}
		return nil
	}
}

func sourceIs(status v1alpha1.Status, reason string) groupCheck {
	return func(group *v1alpha1.ResourceGroup) error {
		if source := groupstatus.SourceOf(group); source == nil || source.Status != status || source.Reason != reason {
			return fmt.Errorf("want the source %s with reason %q, got %+v", status, reason, source)
		}
		return nil
	}
}

// mirrorsMembers wants exactly these names, in any order.
func mirrorsMembers(names ...string) groupCheck {
	return func(group *v1alpha1.ResourceGroup) error {
		var got []string
		for _, member := range group.Spec.Resources {
			got = append(got, member.Name)
		}
		return sameNames("members", names, got)
	}
}

func mirrorsSubgroups(names ...string) groupCheck {
	return func(group *v1alpha1.ResourceGroup) error {
		var got []string
		for _, subgroup := range group.Spec.Subgroups {
			got = append(got, subgroup.Name)
		}
		return sameNames("subgroups", names, got)
	}
}

func sameNames(what string, want, got []string) error {
	if slices.Sort(got); !slices.Equal(slices.Sorted(slices.Values(want)), got) {
		return fmt.Errorf("want the %s %v, got %v", what, want, got)
	}
	return nil
}

// readsAsReady is what a parent or the plugin would conclude from one version.
func readsAsReady(group *v1alpha1.ResourceGroup) error {
	if groupstatus.Read(group).State != groupstatus.Ready {
		return errors.New("want the group to read as Ready")
	}
	return nil
}
