package controller

import (
	"os"
	"path/filepath"
	"testing"

	"go.uber.org/goleak"
)

func TestMain(m *testing.M) { goleak.VerifyTestMain(m) }

func runScript(t *testing.T, script string) *Controller {
	t.Helper()
	path := filepath.Join(t.TempDir(), "controller")
	if err := os.WriteFile(path, []byte("#!/bin/sh\n"+script), 0o700); err != nil {
		t.Fatal(err)
	}
	c, err := Start(Options{Kubeconfig: path + ".kubeconfig", Binary: path})
	if err != nil {
		t.Fatal(err)
	}
	<-c.Process().Done()
	return c
}

func TestRacesAndPanicsInTheLogAreReported(t *testing.T) {
	for _, c := range []struct {
		line               string
		provoked, reported bool
	}{
		{"I1225 started", false, false},
		{"WARNING: DATA RACE", true, true},
		{"panic: oops", true, true},
		{"E1225 Observed a panic", false, true},
		{"E1225 Observed a panic", true, false},
	} {
		if err := runScript(t, "echo "+c.line+" >&2").CheckLog(c.provoked); (err != nil) != c.reported {
			t.Errorf("%+v: got %v", c, err)
		}
	}
}

func TestUnexpectedExitIsReported(t *testing.T) {
	c := runScript(t, "exit 3")
	if c.Died() == nil || c.Stop() == nil {
		t.Error("an exit with 3 went unnoticed")
	}
}

func TestUsersOwnSettingsDoNotReachTheController(t *testing.T) {
	t.Setenv("KUBECONFIG", "mine")
	t.Setenv("KUBERNETES_SERVICE_HOST", "mine")
	t.Setenv("OTEL_EXPORTER_OTLP_ENDPOINT", "mine")
	c := runScript(t, `echo "$KUBECONFIG$KUBERNETES_SERVICE_HOST$OTEL_EXPORTER_OTLP_ENDPOINT" "$DISABLE_MONITORING" "$2" "$3"`)
	if got, want := c.Log(), " true --metrics-addr=0 --health-addr=0\n"; got != want {
		t.Errorf("got %q, want %q", got, want)
	}
}
