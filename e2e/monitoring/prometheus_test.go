package monitoring

import (
	"encoding/json"
	"fmt"
	"math"
	"net/http"
	"net/url"
	"os"
	"path/filepath"
	"strconv"
	"strings"

	"rollcall.dev/rollcall/e2e/framework"
	"rollcall.dev/rollcall/e2e/framework/process"
	"rollcall.dev/rollcall/e2e/tools"
)

// prometheusServer is the address of a real Prometheus.
type prometheusServer string

// startPrometheus scrapes the target every second, and gives its series the
// labels that the Prometheus Operator would.
func startPrometheus(f *framework.Fixture, target string, moreConfig ...string) prometheusServer {
	f.T.Helper()
	const config = `
scrape_configs:
  - job_name: rollcall-metrics
    scrape_interval: 1s
    static_configs:
      - targets: [%q]
        labels: {namespace: rollcall-system, pod: rollcall-0, container: rollcall, service: rollcall-metrics, endpoint: metrics}
`
	path, err := tools.Prometheus.Path()
	f.Must(err)
	dir, address := f.T.TempDir(), f.Address()
	f.Must(os.WriteFile(filepath.Join(dir, "config.yaml"), fmt.Appendf(nil, config+"%s", target, strings.Join(moreConfig, "")), 0o600))
	startServer(f, path, dir,
		"--config.file="+filepath.Join(dir, "config.yaml"), "--storage.tsdb.path="+filepath.Join(dir, "data"),
		"--web.listen-address="+address, "--rules.alert.resend-delay=1s")
	return prometheusServer(address)
}

func startServer(f *framework.Fixture, path, home string, args ...string) {
	f.T.Helper()
	running, err := process.Start(path, args, process.Environ(home))
	f.Must(err)
	f.T.Cleanup(func() {
		running.Kill()
		if f.T.Failed() {
			f.T.Logf("The log of %s ends:\n%s", filepath.Base(path), process.Tail(running.Log(), 10))
		}
	})
}

// query returns the present values of an expression, without those that are not numbers.
func (p prometheusServer) query(expression string) ([]float64, error) {
	response, err := http.PostForm("http://"+string(p)+"/api/v1/query", url.Values{"query": {expression}})
	if err != nil {
		return nil, err
	}
	defer response.Body.Close()
	var body struct {
		Error string
		Data  struct {
			Result []struct{ Value [2]json.RawMessage }
		}
	}
	if err := json.NewDecoder(response.Body).Decode(&body); err != nil || body.Error != "" {
		return nil, fmt.Errorf("%s: %s %s", expression, response.Status, body.Error)
	}
	var values []float64
	for _, sample := range body.Data.Result {
		var text string
		if err := json.Unmarshal(sample.Value[1], &text); err != nil {
			return nil, err
		}
		if value, err := strconv.ParseFloat(text, 64); err == nil && !math.IsNaN(value) {
			values = append(values, value)
		}
	}
	return values, nil
}
