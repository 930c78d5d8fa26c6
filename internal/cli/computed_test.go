package cli

import (
	"strings"
	"testing"
)

func TestWhatWasDeployedIsNamedInOneWay(t *testing.T) {
	const secret = "{apiVersion: v1, kind: Secret, metadata: {name: login}}"
	for args, want := range map[string]string{
		"-f - shop":                "cannot go with a name",
		"-f - -A":                  "cannot go with a name, -l or -A",
		"--release shop -l a=b":    "cannot go with a name, -l or -A",
		"-f - --release shop":      "not both",
		"-f - -k deploy":           "-k cannot go with -f",
		"--release=":               "--release is empty",
		"--kustomize=":             "--kustomize is empty",
		"--release shop/web":       "its namespace goes in -n",
		"shop --skip-kinds Secret": "name them with -f",
		"-f - --skip-kinds secret": "leaves no object",
	} {
		for _, command := range []string{"status", "wait"} {
			var output strings.Builder
			code := Run(strings.Fields("kubectl-rollcall "+command+" "+args), strings.NewReader("---\n"+secret), &output, &output)
			if code != exitError || !strings.Contains(output.String(), want) {
				t.Errorf("%s %s: exit %d with %q, want %q", command, args, code, output.String(), want)
			}
		}
	}
}

func TestHistoryRefusesTheFlagsThatItWouldIgnore(t *testing.T) {
	for _, flag := range []string{"--filename=-", "--release=shop", "--direct"} {
		var output strings.Builder
		if code := Run([]string{"kubectl-rollcall", "history", flag}, nil, &output, &output); code != exitError || !strings.Contains(output.String(), "unknown flag") {
			t.Errorf("%s: exit %d with %q", flag, code, output.String())
		}
	}
}
