// Package kubetest connects clients to a function, or to a cluster in memory,
// instead of an API server. It opens no socket, so it works under testing/synctest.
package kubetest

import (
	"bytes"
	"encoding/json"
	"io"
	"net/http"
	"testing"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/client-go/rest"

	"rollcall.dev/rollcall/internal/kube"
)

// Server answers each request.
type Server func(*http.Request) (*http.Response, error)

// RoundTrip implements http.RoundTripper.
func (s Server) RoundTrip(request *http.Request) (*http.Response, error) { return s(request) }

// Config returns the configuration of a client for the server, with no rate limit.
func (s Server) Config() *rest.Config {
	return &rest.Config{Host: "http://kubetest.invalid", Transport: s, QPS: -1}
}

// Client returns a client like the controller's.
func (s Server) Client(t testing.TB) rest.Interface {
	t.Helper()
	client, err := kube.NewClient(s.Config(), &http.Client{Transport: s})
	if err != nil {
		t.Fatal(err)
	}
	return client
}

// Stream answers with a body that is still being written, as a watch does.
func Stream(body io.ReadCloser) (*http.Response, error) {
	return &http.Response{StatusCode: http.StatusOK, Header: http.Header{"Content-Type": {"application/json"}}, Body: body}, nil
}

// OK answers with a value as JSON.
func OK[T any](value T) (*http.Response, error) {
	body, err := json.Marshal(value)
	if err != nil {
		return nil, err
	}
	return Stream(io.NopCloser(bytes.NewReader(body)))
}

// Fail answers with an error, as an API server sends it.
func Fail(failure *apierrors.StatusError) (*http.Response, error) {
	status := failure.Status()
	status.APIVersion, status.Kind = "v1", "Status"
	response, err := OK(status)
	if err == nil {
		response.StatusCode = int(status.Code)
	}
	return response, err
}
