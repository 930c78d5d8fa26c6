package proxy

import (
	"encoding/json"
	"net/http"
	"slices"
	"strconv"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/runtime/schema"
)

// Answer is an error that the proxy gives in place of the server's response.
// The zero Answer lets the request through.
type Answer struct {
	// Code is an HTTP status, such as 429 or 500.
	Code int
	// RetryAfterSeconds, if set, goes in the Retry-After header.
	RetryAfterSeconds int
}

type interceptor struct{ decide func(Request) Answer }

// Intercept calls decide for each new request until removed. Calls are
// concurrent, and each may block to delay its request or to race with it.
// Open watches are not affected: Cut makes clients ask again.
func (p *Proxy) Intercept(decide func(Request) Answer) (remove func()) {
	added := &interceptor{decide}
	p.mu.Lock()
	defer p.mu.Unlock()
	p.interceptors = append(p.interceptors, added)
	return func() {
		p.mu.Lock()
		defer p.mu.Unlock()
		p.interceptors = slices.DeleteFunc(p.interceptors, func(i *interceptor) bool { return i == added })
	}
}

// Fail gives the answer to each new request that matches, until healed.
func (p *Proxy) Fail(match func(Request) bool, answer Answer) (heal func()) {
	return p.Intercept(func(r Request) Answer {
		if match(r) {
			return answer
		}
		return Answer{}
	})
}

func (p *Proxy) intercept(request Request) Answer {
	p.mu.Lock()
	interceptors := slices.Clone(p.interceptors)
	p.mu.Unlock()
	for _, i := range interceptors {
		if answer := i.decide(request); answer.Code != 0 {
			return answer
		}
	}
	return Answer{}
}

func (a Answer) write(w http.ResponseWriter) {
	status := apierrors.NewGenericServerResponse(a.Code, "", schema.GroupResource{}, "", "injected by the proxy", a.RetryAfterSeconds, false).Status()
	status.APIVersion, status.Kind = "v1", "Status"
	w.Header().Set("Content-Type", "application/json")
	if a.RetryAfterSeconds > 0 {
		w.Header().Set("Retry-After", strconv.Itoa(a.RetryAfterSeconds))
	}
	w.WriteHeader(a.Code)
	_ = json.NewEncoder(w).Encode(status)
}
