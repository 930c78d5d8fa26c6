package monitoring

import (
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"
	"sigs.k8s.io/yaml"

	"rollcall.dev/rollcall/e2e/tools"
)

// buildWithMonitoring builds the manual's kustomization, and returns a document of each kind.
func buildWithMonitoring(t *testing.T) map[string][]byte {
	t.Helper()
	kustomize, err := tools.Kustomize.Path()
	if err != nil {
		t.Fatal(err)
	}
	_, example, _ := strings.Cut(string(readMonitoringFile(t, "../../docs/monitoring.md")), "```yaml\n")
	example, _, _ = strings.Cut(example, "```")
	dir := t.TempDir()
	if err := os.CopyFS(filepath.Join(dir, "rollcall", "manifests"), os.DirFS("../../manifests")); err != nil {
		t.Fatal(err)
	}
	if err := os.WriteFile(filepath.Join(dir, "kustomization.yaml"), []byte(example), 0o600); err != nil {
		t.Fatal(err)
	}
	output, err := exec.Command(kustomize, "build", dir).CombinedOutput()
	if err != nil {
		t.Fatalf("kustomize: %v\n%s", err, output)
	}
	documents := map[string][]byte{}
	for document := range strings.SplitSeq(string(output), "\n---\n") {
		var meta metav1.TypeMeta
		if err := yaml.Unmarshal([]byte(document), &meta); err != nil {
			t.Fatal(err)
		}
		documents[meta.Kind] = []byte(document)
	}
	return documents
}

func builtAs[T any](t *testing.T, documents map[string][]byte, kind string) (object T) {
	t.Helper()
	if err := yaml.Unmarshal(documents[kind], &object); err != nil || documents[kind] == nil {
		t.Fatalf("the build has no usable %s: %v", kind, err)
	}
	return object
}

func TestMonitoringComponentLeadsPrometheusToTheController(t *testing.T) {
	t.Parallel()
	documents := buildWithMonitoring(t)
	deployment := builtAs[appsv1.Deployment](t, documents, "Deployment")
	service := builtAs[corev1.Service](t, documents, "Service")
	monitor := builtAs[struct {
		Metadata metav1.ObjectMeta
		Spec     struct {
			Selector  metav1.LabelSelector
			Endpoints []struct{ Port string }
		}
	}](t, documents, "ServiceMonitor")

	pod, port := deployment.Spec.Template, service.Spec.Ports[0]
	for claim, holds := range map[string]bool{
		"all share a namespace":           monitor.Metadata.Namespace == service.Namespace && service.Namespace == deployment.Namespace,
		"the monitor selects the Service": labels.SelectorFromSet(monitor.Spec.Selector.MatchLabels).Matches(labels.Set(service.Labels)),
		"the monitor names its port":      monitor.Spec.Endpoints[0].Port == port.Name,
		"the Service selects the pods":    labels.SelectorFromSet(service.Spec.Selector).Matches(labels.Set(pod.Labels)),
		"the pods have the Service's port": slices.ContainsFunc(pod.Spec.Containers[0].Ports,
			func(p corev1.ContainerPort) bool { return p.Name == port.TargetPort.String() }),
		"the alerts are included":   documents["PrometheusRule"] != nil,
		"the dashboard is included": builtAs[corev1.ConfigMap](t, documents, "ConfigMap").Data["rollcall.json"] != "",
	} {
		if !holds {
			t.Errorf("it is not so that %s", claim)
		}
	}
}
