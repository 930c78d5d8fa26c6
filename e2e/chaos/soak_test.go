package chaos

import (
	"errors"
	"flag"
	"fmt"
	"io"
	"maps"
	"net"
	"net/http"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"rollcall.dev/rollcall/e2e/framework/loopback"
	"rollcall.dev/rollcall/e2e/framework/proxy"
	"rollcall.dev/rollcall/e2e/framework/simulator"
)

var churnTime = flag.Duration("churn", 5*time.Second, "how long the soak test churns")

// heapSlack is what maps and buffers may keep of their peak size.
const heapSlack = 512 << 10

// restingWatches are those of a controller whose only members are ConfigMaps.
// A first Ready does not show them all: it need not wait for the HealthRules.
var restingWatches = map[string]int{
	"apiservices": 1, "configmaps": 1, "customresourcedefinitions": 1, "healthrules": 1, "leases": 1,
	"notifiers": 1, "resourcegroups": 1, "resourcegrouphistories": 1,
}

func TestSoak(t *testing.T) {
	s := newStage(t)
	metricsAddress, err := loopback.Address()
	s.must(err)
	pprofAddress, err := loopback.Address()
	s.must(err)
	_, pprofPort, err := net.SplitHostPort(pprofAddress)
	s.must(err)
	running := s.startReplica("--metrics-addr="+metricsAddress, "--enable-pprof", "--pprof-port="+pprofPort)
	stop, err := simulator.Start(s.ctx, s.cluster.Admin(), simulator.Options{Namespace: namespace})
	s.must(err)
	t.Cleanup(stop)
	gauges := gauges{stage: s, proxy: running.proxy, metrics: "http://" + metricsAddress + "/metrics", pprof: "http://" + pprofAddress + "/debug/pprof/"}
	work := &churn{stage: s, proxy: running.proxy}

	// One wave fills the caches that a process fills only once.
	work.settleIn()
	work.wave(func() {})
	start := gauges.atRest()

	peak := start
	for end := time.Now().Add(*churnTime); time.Now().Before(end); {
		work.wave(func() { peak = gauges.read() })
	}
	if peak.exceeds(start) == nil {
		t.Errorf("the gauges do not show the churn: %s", peak)
	}
	var end level
	err = s.poll(func() error {
		end = gauges.read()
		return end.exceeds(start)
	})
	t.Logf("\n%s of churn: %d groups, %d members and %d CRDs came and went, with %d status writes\nstart:     %s\nlast wave: %s\nend:       %s",
		*churnTime, work.groups, work.members, work.waves, len(running.proxy.Requests().Where(proxy.Request.IsStatusWrite)), start, peak, end)
	if err != nil {
		t.Errorf("%v\n%s", err, gauges.get(gauges.pprof+"goroutine?debug=1"))
	}
}

// level is what a controller holds at one moment.
type level struct {
	goroutines, heapBytes int
	watches               map[string]int
	series                []string
}

func (l level) String() string {
	watches := 0
	for _, count := range l.watches {
		watches += count
	}
	return fmt.Sprintf("%d goroutines, %d watches, %d series, %.2f MiB of live heap", l.goroutines, watches, len(l.series), float64(l.heapBytes)/(1<<20))
}

func (l level) exceeds(start level) error {
	var errs []error
	if l.goroutines > start.goroutines {
		errs = append(errs, fmt.Errorf("goroutines went from %d to %d", start.goroutines, l.goroutines))
	}
	if !maps.Equal(l.watches, start.watches) {
		errs = append(errs, fmt.Errorf("watches went from %v to %v", start.watches, l.watches))
	}
	if added := slices.DeleteFunc(slices.Clone(l.series), func(name string) bool { return slices.Contains(start.series, name) }); len(added) > 0 {
		errs = append(errs, fmt.Errorf("series were added: %v", added))
	}
	if l.heapBytes > start.heapBytes+heapSlack {
		errs = append(errs, fmt.Errorf("the live heap went from %d to %d bytes", start.heapBytes, l.heapBytes))
	}
	return errors.Join(errs...)
}

// gauges reads a controller's level from outside.
type gauges struct {
	*stage
	proxy          *proxy.Proxy
	metrics, pprof string
}

var (
	goroutineTotal = regexp.MustCompile(`goroutine profile: total (\d+)`)
	heapAlloc      = regexp.MustCompile(`# HeapAlloc = (\d+)`)
)

func (g gauges) read() level {
	now := level{watches: g.proxy.OpenWatches(), goroutines: g.number(goroutineTotal, "goroutine?debug=1")}
	g.get(g.pprof + "heap?gc=1") // A pool lets go only at the second collection.
	now.heapBytes = g.number(heapAlloc, "heap?gc=1&debug=1")
	for line := range strings.Lines(g.get(g.metrics)) {
		// client-go adds a series for each HTTP status that it ever meets.
		if !strings.HasPrefix(line, "#") && !strings.HasPrefix(line, "rest_client_") {
			now.series = append(now.series, line[:strings.LastIndex(line, " ")])
		}
	}
	return now
}

// atRest waits until exactly the resting watches are open, and two readings agree.
func (g gauges) atRest() (now level) {
	g.eventually("the controller to rest", func() error {
		before := now
		if now = g.read(); !maps.Equal(now.watches, restingWatches) || now.goroutines != before.goroutines {
			return fmt.Errorf("it has %s: %v, want %v", now, now.watches, restingWatches)
		}
		return nil
	})
	return now
}

func (g gauges) number(pattern *regexp.Regexp, profile string) int {
	match := pattern.FindStringSubmatch(g.get(g.pprof + profile))
	if match == nil {
		g.t.Fatalf("%s does not match %s", profile, pattern)
	}
	number, err := strconv.Atoi(match[1])
	g.must(err)
	return number
}

func (g gauges) get(url string) string {
	response, err := http.Get(url)
	g.must(err)
	defer response.Body.Close()
	body, err := io.ReadAll(response.Body)
	g.must(err)
	return string(body)
}
