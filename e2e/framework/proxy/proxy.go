// Package proxy stands between a client and the API server, on loopback. It
// records every request, and can hold back watch events, cut connections and
// answer with errors. It speaks TLS and HTTP/2 as the server does, streams
// watches unbuffered, and passes on the client's own credentials.
package proxy

import (
	"context"
	"crypto/tls"
	"io"
	"log"
	"maps"
	"net"
	"net/http"
	"net/http/httputil"
	"net/url"
	"slices"
	"sync"

	"k8s.io/client-go/rest"

	"rollcall.dev/rollcall/e2e/framework/loopback"
)

// Proxy is a running proxy. Its methods are safe for concurrent use.
type Proxy struct {
	address     string
	certPEM     []byte
	certificate tls.Certificate
	upstream    *url.URL
	transport   http.RoundTripper

	mu           sync.Mutex
	server       *http.Server // nil while refusing
	listener     net.Listener
	connections  map[net.Conn]struct{}
	requests     Requests
	watches      map[string]int
	holds        map[string]chan struct{}
	interceptors []*interceptor
}

// Cut connections are the point here, so the standard library need not log them.
var silent = log.New(io.Discard, "", 0)

// Start proxies to the server that upstream names, ignoring its credentials.
// The caller must call Close.
func Start(upstream *rest.Config) (*Proxy, error) {
	p := &Proxy{connections: map[net.Conn]struct{}{}, watches: map[string]int{}, holds: map[string]chan struct{}{}}
	var err error
	if p.upstream, err = url.Parse(upstream.Host); err != nil {
		return nil, err
	}
	anonymous := rest.AnonymousClientConfig(upstream)
	anonymous.DisableCompression = true // The client's own Accept-Encoding passes through.
	if p.transport, err = rest.TransportFor(anonymous); err != nil {
		return nil, err
	}
	if p.address, err = loopback.Address(); err != nil {
		return nil, err
	}
	var keyPEM []byte
	if p.certPEM, keyPEM, err = loopback.Certificate(); err != nil {
		return nil, err
	}
	if p.certificate, err = tls.X509KeyPair(p.certPEM, keyPEM); err != nil {
		return nil, err
	}
	return p, p.Accept()
}

// Config returns a copy of identity that goes through the proxy.
func (p *Proxy) Config(identity *rest.Config) *rest.Config {
	config := rest.CopyConfig(identity)
	config.Host = "https://" + p.address
	config.TLSClientConfig = rest.TLSClientConfig{CAData: p.certPEM}
	return config
}

// Close stops the proxy. Its record can still be read.
func (p *Proxy) Close() { p.Refuse() }

// Requests returns every request so far. One is recorded before the server
// sees it, so a write whose effect can be seen is always among them.
func (p *Proxy) Requests() Requests { return p.Since(0) }

// Mark returns the present position in the record, for Since.
func (p *Proxy) Mark() int {
	p.mu.Lock()
	defer p.mu.Unlock()
	return len(p.requests)
}

// Since returns the requests that arrived after a Mark.
func (p *Proxy) Since(mark int) Requests {
	p.mu.Lock()
	defer p.mu.Unlock()
	return slices.Clone(p.requests[mark:])
}

// OpenWatches counts the established watches by resource, such as "deployments".
func (p *Proxy) OpenWatches() map[string]int {
	p.mu.Lock()
	defer p.mu.Unlock()
	return maps.Clone(p.watches)
}

func (p *Proxy) serve(w http.ResponseWriter, in *http.Request) {
	request := parse(in)
	answered := p.record(request)
	if answer := p.intercept(request); answer.Code != 0 {
		answered(answer.Code)
		answer.write(w)
		return
	}
	forwarder := httputil.ReverseProxy{
		Rewrite:   func(r *httputil.ProxyRequest) { r.SetURL(p.upstream) },
		Transport: p.transport,
		ErrorLog:  silent,
		ModifyResponse: func(response *http.Response) error {
			answered(response.StatusCode)
			if request.Verb == "watch" && response.StatusCode == http.StatusOK {
				response.Body = p.openWatch(in.Context(), request.Resource, response.Body)
			}
			return nil
		},
		ErrorHandler: hangUp,
	}
	if request.Verb == "watch" {
		forwarder.FlushInterval = -1
	}
	forwarder.ServeHTTP(w, in)
}

func (p *Proxy) record(request Request) (answered func(code int)) {
	p.mu.Lock()
	defer p.mu.Unlock()
	index := len(p.requests)
	p.requests = append(p.requests, request)
	return func(code int) {
		p.mu.Lock()
		defer p.mu.Unlock()
		p.requests[index].Code = code
	}
}

type connectionKey struct{}

func withConnection(ctx context.Context, connection net.Conn) context.Context {
	return context.WithValue(ctx, connectionKey{}, connection)
}

// hangUp shows a dead server as a dead connection, and not as a 502.
func hangUp(_ http.ResponseWriter, in *http.Request, _ error) {
	if connection, ok := in.Context().Value(connectionKey{}).(net.Conn); ok && in.Context().Err() == nil {
		_ = connection.Close()
	}
}
