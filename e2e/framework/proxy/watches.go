package proxy

import (
	"context"
	"io"
	"sync"
)

// Hold keeps back all that open and future watches of a resource, such as
// "deployments", would deliver, a streamed initial list included. The watches
// stay open, and other verbs pass. Release delivers it all, in order.
func (p *Proxy) Hold(resource string) (release func()) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.holds[resource] != nil {
		panic("proxy: " + resource + " is held already")
	}
	p.holds[resource] = make(chan struct{})
	return sync.OnceFunc(func() {
		p.mu.Lock()
		defer p.mu.Unlock()
		close(p.holds[resource])
		delete(p.holds, resource)
	})
}

// Drip lets each watch of a held resource deliver what came first after the Hold, or
// after the last Drip. That is one event, if it is small and the next came later.
func (p *Proxy) Drip(resource string) {
	p.mu.Lock()
	defer p.mu.Unlock()
	close(p.holds[resource])
	p.holds[resource] = make(chan struct{})
}

// watchBody is the server's side of one established watch.
type watchBody struct {
	io.ReadCloser
	proxy    *Proxy
	resource string
	gone     <-chan struct{}
}

func (p *Proxy) openWatch(ctx context.Context, resource string, body io.ReadCloser) io.ReadCloser {
	p.countWatch(resource, 1)
	return &watchBody{ReadCloser: body, proxy: p, resource: resource, gone: ctx.Done()}
}

// Read looks for a hold after it has read, since one may begin while it blocks.
func (w *watchBody) Read(data []byte) (int, error) {
	n, err := w.ReadCloser.Read(data)
	w.proxy.mu.Lock()
	released := w.proxy.holds[w.resource]
	w.proxy.mu.Unlock()
	if released != nil {
		select {
		case <-released:
		case <-w.gone:
			return 0, context.Canceled
		}
	}
	return n, err
}

func (w *watchBody) Close() error {
	w.proxy.countWatch(w.resource, -1)
	return w.ReadCloser.Close()
}

func (p *Proxy) countWatch(resource string, change int) {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.watches[resource] += change
	if p.watches[resource] == 0 {
		delete(p.watches, resource)
	}
}
