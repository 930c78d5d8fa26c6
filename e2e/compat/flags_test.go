package compat

import (
	"os/exec"
	"regexp"
	"strings"
	"testing"

	"rollcall.dev/rollcall/e2e/framework/process"
)

var (
	controllerFlag = regexp.MustCompile(`(?m)^  -(\S+)( \S+)?\s+.*?(?: \((default .*)\))?$`)
	pluginFlag     = regexp.MustCompile(`(?m)^  (?:(-\w),|   ) (--\S+)( \S+)?  .*?(?: \((default .*)\))?$`)
)

func TestCommandsAndFlagsAreKept(t *testing.T) {
	t.Parallel()
	p := productUnderTest(t)
	var names []string
	for _, flag := range controllerFlag.FindAllStringSubmatch(help(t, p.controller), -1) {
		// The word after the flag is prose, and not a type.
		takes := map[bool]string{false: "switch", true: "value"}[flag[2] != ""]
		names = append(names, strings.TrimSpace("rollcall --"+flag[1]+": "+takes+" "+flag[3]))
	}
	expectKept(t, "flags.txt", append(names, pluginNames(t, p.plugin, "")...))
}

// pluginNames lists a command, its flags and their shorthands, and the same for its subcommands.
func pluginNames(t *testing.T, plugin, command string) []string {
	t.Helper()
	text, prefix := help(t, plugin, strings.Fields(command)...), "kubectl rollcall"+command
	names := []string{prefix}
	for _, flag := range pluginFlag.FindAllStringSubmatch(text, -1) {
		takes := flag[3]
		if takes == "" {
			takes = " switch"
		}
		names = append(names, strings.TrimSpace(prefix+" "+flag[2]+":"+takes+" "+flag[4]))
		if flag[1] != "" {
			names = append(names, prefix+" "+flag[1]+": "+flag[2])
		}
	}
	_, commands, _ := strings.Cut(text, "Available Commands:\n")
	commands, _, _ = strings.Cut(commands, "\n\n")
	for line := range strings.Lines(commands) {
		names = append(names, pluginNames(t, plugin, command+" "+strings.Fields(line)[0])...)
	}
	return names
}

func help(t *testing.T, program string, command ...string) string {
	t.Helper()
	home := t.TempDir()
	cmd := exec.Command(program, append(command, "--help")...)
	cmd.Env = process.Environ(home)
	text, err := cmd.CombinedOutput()
	must(t, err)
	return strings.ReplaceAll(string(text), home, "~")
}
