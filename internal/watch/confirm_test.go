package watch

import (
	"context"
	"fmt"
	"io"
	"net/http"
	"slices"
	"strings"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/client-go/rest"
	"k8s.io/utils/clock"

	"rollcall.dev/rollcall/internal/kube"
	"rollcall.dev/rollcall/internal/metrics"
	"rollcall.dev/rollcall/internal/resourcemap"
	"rollcall.dev/rollcall/internal/scope"
	"rollcall.dev/rollcall/internal/typeresolver"
)

// listTime is how long a slowCluster takes to send a list, which shows the moment that it was asked for.
const listTime = 100 * time.Millisecond

// slowCluster serves the ConfigMaps of one namespace, named by number. Its watch sends only what deliver gives it.
type slowCluster struct {
	*Manager
	t *testing.T

	mu       sync.Mutex
	version  int
	versions []int
	watch    *io.PipeWriter
	counts   requestCounts
}

// requestCounts has, as cached, those lists that did not ask for the present.
type requestCounts struct{ watches, lists, listsByName, cached int }

func startSlowCluster(t *testing.T, objects int) *slowCluster {
	c := &slowCluster{t: t, version: 1, versions: slices.Repeat([]int{1}, objects)}
	client, err := kube.NewClient(&rest.Config{Host: "http://127.0.0.1", QPS: -1}, &http.Client{Transport: c})
	if err != nil {
		t.Fatal(err)
	}
	c.Manager = NewManager(Config{
		Client: client, Map: resourcemap.New(scope.Policy{}, 0, clock.RealClock{}), Types: &typeresolver.Resolver{}, Metrics: metrics.NewStore(), Clock: clock.RealClock{},
	})
	go func() { _ = c.Start(t.Context()) }()
	kind := &typeresolver.Resolution{Type: typeresolver.Type{GroupKind: schema.GroupKind{Kind: "ConfigMap"}, Version: "v1", Resource: "configmaps", Namespaced: true}}
	for group := range objects / 2 {
		c.Map.Track(numbered(group), &resourcemap.Spec{Members: []scope.Member{{Kind: kind, Key: numbered(2 * group)}, {Kind: kind, Key: numbered(2*group + 1)}}})
	}
	advance(time.Second)
	return c
}

func numbered(n int) types.NamespacedName {
	return types.NamespacedName{Namespace: "shop", Name: fmt.Sprint(n)}
}

func advance(by time.Duration) {
	<-time.After(by)
	synctest.Wait()
}

func (c *slowCluster) object(n int) string {
	return fmt.Sprintf(`{"metadata":{"namespace":"shop","name":"%d","resourceVersion":"%d","managedFields":[{"time":%q}]}}`,
		n, c.versions[n], time.Now().UTC().Format(time.RFC3339))
}

func (c *slowCluster) RoundTrip(request *http.Request) (*http.Response, error) {
	body := c.answer(request)
	if !request.URL.Query().Has("watch") && !kube.Sleep(request.Context(), listTime) {
		return nil, request.Context().Err()
	}
	header := http.Header{"Content-Type": {"application/json"}, "Date": {time.Now().UTC().Format(http.TimeFormat)}}
	return &http.Response{StatusCode: http.StatusOK, Header: header, Body: io.NopCloser(body)}, nil
}

func (c *slowCluster) answer(request *http.Request) io.Reader {
	c.mu.Lock()
	defer c.mu.Unlock()
	query := request.URL.Query()
	var items []string
	for n := range c.versions {
		if !query.Has("fieldSelector") || query.Get("fieldSelector") == fmt.Sprint("metadata.name=", n) {
			items = append(items, c.object(n))
		}
	}
	switch {
	case query.Has("watch"):
		c.counts.watches++
		events, watch := io.Pipe()
		context.AfterFunc(request.Context(), func() { _ = watch.Close() })
		c.watch = watch
		return io.MultiReader(strings.NewReader(fmt.Sprintf(
			`{"type":"ADDED","object":%s}{"type":"BOOKMARK","object":{"metadata":{"resourceVersion":"%d","annotations":{"k8s.io/initial-events-end":"true"}}}}`,
			strings.Join(items, `}{"type":"ADDED","object":`), c.version)), events)
	case query.Has("fieldSelector"):
		c.counts.listsByName++
	default:
		c.counts.lists++
	}
	if query.Has("resourceVersion") {
		c.counts.cached++
	}
	return strings.NewReader(fmt.Sprintf(`{"metadata":{"resourceVersion":"%d"},"items":[%s]}`, c.version, strings.Join(items, ",")))
}

// change updates an object now. The watch has that only when deliver is called.
func (c *slowCluster) change(n int) (deliver func()) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.version++
	c.versions[n] = c.version
	event, watch := `{"type":"MODIFIED","object":`+c.object(n)+`}`, c.watch
	return func() { _, _ = io.WriteString(watch, event) }
}

// confirm checks a group, which has the objects 2×group and the next.
func (c *slowCluster) confirm(group int) *Confirmation {
	confirmation := c.Confirm(c.t.Context(), numbered(group), []types.NamespacedName{numbered(group)}, resourcemap.Moments{Behind: time.Now()})
	synctest.Wait()
	return confirmation
}

func (c *slowCluster) requests() requestCounts {
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.counts
}

func TestAWatchThatMovesButStaysBehindConfirmsNothingAndIsReplaced(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		c := startSlowCluster(t, 2)
		deliver := c.change(0)
		confirmation := c.confirm(0)
		for range maxRounds {
			if advance(4 * time.Second); confirmation.Done() {
				t.Fatal("confirmed by old events")
			}
			next := c.change(0)
			deliver()
			deliver = next
		}
		if advance(time.Second); !confirmation.Done() || c.requests().watches != 2 {
			t.Errorf("done is %t after %+v, want it by a second watch", confirmation.Done(), c.requests())
		}
	})
}
