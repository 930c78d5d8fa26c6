package inspect

import (
	"regexp"
	"slices"
	"strings"

	"rollcall.dev/rollcall/internal/groupstatus"
	"rollcall.dev/rollcall/internal/tree"
	kpt "rollcall.dev/rollcall/pkg/apis/kpt/v1alpha1"
)

// memberCommand is the next command where nothing is known but the member's entry.
func (c *Client) memberCommand(id kpt.ObjectRef, member groupstatus.Member) string {
	resource := strings.ToLower(id.Kind)
	if id.Group != "" && !isWorkload(id) {
		resource += "." + id.Group
	}
	switch {
	case resource == "release.helm.sh":
		return c.helmHistory(id)
	case resource == "" || strings.HasPrefix(resource, "-"):
		return "" // kubectl would take it for a flag.
	case member.Status == kpt.NotFound:
		return c.command(id.Namespace, "get", resource)
	case member.Reason == groupstatus.ReasonTemplateReplaced && slices.Contains([]string{"deployment", "statefulset", "daemonset"}, resource):
		return c.command(id.Namespace, "rollout", "history", resource+"/"+id.Name)
	default:
		return c.command(id.Namespace, "describe", resource+"/"+id.Name)
	}
}

// helmHistory is empty if helm lacks a flag that leads to the same cluster.
func (c *Client) helmHistory(release kpt.ObjectRef) string {
	if strings.HasPrefix(release.Name, "-") {
		return ""
	}
	words := []string{"helm", "history", release.Name, "-n", release.Namespace}
	for flag := range slices.Chunk(c.flags, 2) {
		name, known := helmFlags[flag[0]]
		if !known {
			return ""
		}
		words = append(words, name, flag[len(flag)-1])
	}
	return commandLine(words)
}

var helmFlags = map[string]string{"--context": "--kube-context", "--kubeconfig": "--kubeconfig"}

// crashCommand describes the pod of a container that never ran, or that something killed: its log does not say why.
func (c *Client) crashCommand(crashed crash) string {
	const killed, terminated = 137, 143
	pod := "pod/" + crashed.pod.Name
	switch run := crashed.lastRun(); {
	case run.Reason == "StartError" || run.ExitCode == killed || run.ExitCode == terminated:
		return c.command(crashed.pod.Namespace, "describe", pod)
	case crashed.isPrevious():
		return c.command(crashed.pod.Namespace, "logs", pod, "-c", crashed.Name, "--previous")
	default:
		return c.command(crashed.pod.Namespace, "logs", pod, "-c", crashed.Name)
	}
}

var needsNoQuotes = regexp.MustCompile(`^[\w./:@+,-][\w./:@+,=-]*$`)

func (c *Client) command(namespace string, args ...string) string {
	return commandLine(slices.Concat([]string{"kubectl"}, args, []string{"-n", namespace}, c.flags))
}

// commandLine is empty if the words could not be printed as they are.
func commandLine(words []string) string {
	for i, word := range words {
		if !needsNoQuotes.MatchString(word) {
			words[i] = "'" + strings.ReplaceAll(word, "'", `'\''`) + "'"
		}
	}
	if line := strings.Join(words, " "); line == tree.Plain(line) {
		return line
	}
	return ""
}
