package framework

import (
	"fmt"
	"net/http"

	"rollcall.dev/rollcall/e2e/framework/proxy"
)

// StartProxy starts a proxy that lasts until the test ends.
func (f *Fixture) StartProxy() *proxy.Proxy {
	f.T.Helper()
	between, err := proxy.Start(f.Cluster.Admin())
	f.Must(err)
	f.T.Cleanup(between.Close)
	return between
}

// AwaitAnswers waits until the controller has had an answer to some number of matching requests.
func (f *Fixture) AwaitAnswers(count, code int, match func(proxy.Request) bool) (answered proxy.Requests) {
	f.T.Helper()
	f.Eventually("retries", func() error {
		answered = f.Proxy.Requests().Where(func(r proxy.Request) bool { return r.Code == code && match(r) })
		if len(answered) < count {
			return fmt.Errorf("%d of %d requests got %d", len(answered), count, code)
		}
		return nil
	})
	return answered
}

// BreakWatch ends the watch of a resource, and returns once the controller has
// failed to open it again.
func (f *Fixture) BreakWatch(resource string) (heal func()) {
	f.T.Helper()
	heal = f.Proxy.Fail(proxy.For(resource), proxy.Answer{Code: http.StatusInternalServerError})
	f.Proxy.Cut()
	f.AwaitAnswers(1, http.StatusInternalServerError, proxy.For(resource))
	return heal
}
