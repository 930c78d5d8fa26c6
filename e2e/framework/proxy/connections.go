package proxy

import (
	"crypto/tls"
	"maps"
	"net"
	"net/http"
	"slices"
	"time"
)

// Cut drops every open connection. Clients can connect again at once.
func (p *Proxy) Cut() {
	p.mu.Lock()
	open := slices.Collect(maps.Keys(p.connections))
	p.mu.Unlock()
	for _, connection := range open {
		_ = connection.Close()
	}
}

// Refuse drops every open connection, and refuses new ones until Accept.
func (p *Proxy) Refuse() {
	p.mu.Lock()
	server, listener := p.server, p.listener
	p.server, p.listener = nil, nil
	p.mu.Unlock()
	if server != nil {
		_ = server.Close()
		_ = listener.Close() // The server may not have begun to serve it.
	}
}

// Accept undoes Refuse.
func (p *Proxy) Accept() error {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.server != nil {
		return nil
	}
	listener, err := net.Listen("tcp", p.address)
	if err != nil {
		return err
	}
	server := &http.Server{
		Handler:           http.HandlerFunc(p.serve),
		TLSConfig:         &tls.Config{Certificates: []tls.Certificate{p.certificate}, MinVersion: tls.VersionTLS12},
		ConnState:         p.track,
		ConnContext:       withConnection,
		ErrorLog:          silent,
		ReadHeaderTimeout: time.Minute,
	}
	p.server, p.listener = server, listener
	go func() { _ = server.ServeTLS(listener, "", "") }()
	return nil
}

func (p *Proxy) track(connection net.Conn, state http.ConnState) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if state == http.StateNew {
		p.connections[connection] = struct{}{}
	}
	if state == http.StateClosed || state == http.StateHijacked {
		delete(p.connections, connection)
	}
}
