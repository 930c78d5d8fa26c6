package compat

import (
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"os/exec"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/yaml"

	"rollcall.dev/rollcall/e2e/framework"
	"rollcall.dev/rollcall/e2e/framework/process"
	kpt "rollcall.dev/rollcall/pkg/apis/kpt/v1alpha1"
)

// command prepares a command line that starts with "rollcall" or "kubectl rollcall".
func (p product) command(f *framework.Fixture, line string) *exec.Cmd {
	program, args := p.controller, strings.Fields(line)[1:]
	if strings.HasPrefix(line, "kubectl ") {
		program, args = p.plugin, args[1:]
	}
	cmd := f.Cluster.Command(f.Ctx, program, args...)
	cmd.Env = append(cmd.Env, "TZ=UTC", "DISABLE_MONITORING=true")
	return cmd
}

func groupNames(stored []*unstructured.Unstructured) (names []string) {
	for _, object := range stored {
		if object.GetKind() == kpt.Kind {
			names = append(names, client.ObjectKeyFromObject(object).String())
		}
	}
	return names
}

// expectPluginOutputKept wants every field of the release's JSON, with the same value.
func expectPluginOutputKept(f *framework.Fixture, p product, stored []*unstructured.Unstructured) {
	f.T.Helper()
	members := formatObjects(f, slices.DeleteFunc(slices.Clone(stored), isOurs))
	for file, args := range map[string]string{
		"status-list.yaml":     "status -A",
		"status-trees.yaml":    "status --all " + strings.Join(groupNames(stored), " "),
		"status-contexts.yaml": "status --all-contexts -n config-management-system",
		"owner.yaml":           "owner -n shop configmap/packaged",
		"create.yaml":          "create shop -n shop --dry-run --revision 4f2a9c1 -f testdata/current.yaml",
		"check.yaml":           "check -f - --rules testdata/rule.yaml",
	} {
		cmd := p.command(f, "kubectl rollcall "+args+" -o json")
		cmd.Stdin = strings.NewReader(members)
		printed, err := cmd.Output()
		if !json.Valid(printed) {
			f.T.Errorf("kubectl rollcall %s: want JSON, got %v and %q", args, err, printed)
			continue
		}
		released := recorded(f.T, file, func() string {
			text, err := yaml.JSONToYAML(printed)
			f.Must(err)
			return string(text)
		})
		var was, now any
		f.Must(errors.Join(yaml.Unmarshal([]byte(released), &was), json.Unmarshal(printed, &now)))
		wanted := leaves("", was)
		for i, line := range wanted {
			wanted[i] = corrected(correctedOutput, line)
		}
		expectAll(f.T, file, wanted, leaves("", now))
	}
}

// leaves gives a line for each value in decoded JSON. A list's item is known
// by its position and its name.
func leaves(path string, value any) (lines []string) {
	switch value := value.(type) {
	case map[string]any:
		if name, ok := value["name"].(string); ok {
			path += "(" + name + ")"
		}
		for _, key := range slices.Sorted(maps.Keys(value)) {
			lines = append(lines, leaves(path+"."+key, value[key])...)
		}
	case []any:
		for i, item := range value {
			lines = append(lines, leaves(fmt.Sprintf("%s[%d]", path, i), item)...)
		}
	default:
		lines = append(lines, fmt.Sprintf("%s: %#v", path, value))
	}
	return lines
}

// expectExitCodesKept runs the programs into each code, and gates on each stored
// group. The fixture checks the 0 of a controller that is told to stop.
func expectExitCodesKept(f *framework.Fixture, p product, stored []*unstructured.Unstructured) {
	f.T.Helper()
	lines := []string{
		"rollcall --version",
		"rollcall --kubeconfig testdata/absent --metrics-addr 0 --health-addr 0",
		"rollcall --concurrency many",
		"kubectl rollcall status shop/failed",
		"kubectl rollcall status --no-such-flag",
		"kubectl rollcall check -f testdata/current.yaml",
		"kubectl rollcall check -f testdata/release/stored.yaml",
		"kubectl rollcall check -f testdata/absent",
		"kubectl rollcall create root-sync -n config-management-system -f testdata/current.yaml",
		"kubectl rollcall wait --timeout 0 shop/ready --revision 4f2a9c1",
		"kubectl rollcall wait --timeout 0 shop/failed --revision 4f2a9c1",
		"kubectl rollcall wait --timeout 0 shop/kustomization-applied --revision 4f2a9c1",
		"kubectl rollcall wait --timeout 0 config-management-system/root-sync --revision 9fceb02",
	}
	for _, name := range groupNames(stored) {
		lines = append(lines, "kubectl rollcall wait --timeout 0 "+name)
	}
	codes := []string{fmt.Sprint("kubectl rollcall wait, for a revision that is replaced: ", waitUntilSuperseded(f, p))}
	for _, line := range lines {
		cmd := p.command(f, line)
		if err := cmd.Run(); cmd.ProcessState == nil {
			f.T.Fatal(err)
		}
		codes = append(codes, fmt.Sprint(line, ": ", cmd.ProcessState.ExitCode()))
	}
	expectKept(f.T, "exit-codes.txt", codes)
}

// waitUntilSuperseded needs a cluster in which no controller runs.
func waitUntilSuperseded(f *framework.Fixture, p product) (exitCode int) {
	f.T.Helper()
	group := f.Group("superseded")
	group.Spec.Descriptor = &kpt.Descriptor{Revision: "v1"}
	f.Create(group)
	cmd := p.command(f, "kubectl rollcall wait superseded --timeout 1m --revision v1 -n "+f.Namespace)
	waiting, err := process.Start(cmd.Path, cmd.Args[1:], cmd.Env)
	f.Must(err)
	defer waiting.Kill()
	f.Eventually("wait to see the group", func() error {
		if !strings.Contains(waiting.Log(), f.Namespace+"/superseded") && !waiting.Exited() {
			return fmt.Errorf("it has printed %q", waiting.Log())
		}
		return nil
	})
	f.Update(group, func() { group.Spec.Descriptor.Revision = "v2" })
	return waiting.Wait().ExitCode()
}
