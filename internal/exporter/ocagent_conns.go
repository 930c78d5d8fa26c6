package exporter

import (
	"context"
	"io"
	"net"
	"strings"
	"sync/atomic"

	"google.golang.org/grpc"
	"google.golang.org/grpc/resolver"
)

// connTracker can close the connections that the ocagent exporter makes. On its
// own, the exporter waits for ever on a frozen agent, and leaks a connection
// that it dials during Stop. The tracker is the gRPC resolver, to see each dial
// begin, and the stream interceptor, to get the connection when the dial ends.
type connTracker struct {
	resolver.Builder
	// dialing is a semaphore, held during a dial and permanently after close.
	dialing chan struct{}
	latest  atomic.Pointer[grpc.ClientConn]
}

func newConnTracker() *connTracker {
	return &connTracker{Builder: resolver.Get("passthrough"), dialing: make(chan struct{}, 1)}
}

// Build implements resolver.Builder.
func (t *connTracker) Build(target resolver.Target, conn resolver.ClientConn, opts resolver.BuildOptions) (resolver.Resolver, error) {
	select {
	case t.dialing <- struct{}{}:
		return t.Builder.Build(target, conn, opts)
	default:
		return nil, net.ErrClosed
	}
}

// interceptor ends every stream with ctx.
func (t *connTracker) interceptor(ctx context.Context) grpc.StreamClientInterceptor {
	return func(_ context.Context, desc *grpc.StreamDesc, conn *grpc.ClientConn, method string,
		open grpc.Streamer, opts ...grpc.CallOption,
	) (grpc.ClientStream, error) {
		if t.latest.Swap(conn) != conn {
			<-t.dialing
		}
		if strings.Contains(method, ".TraceService/") {
			return unusedStream{}, nil
		}
		return open(ctx, desc, conn, method, opts...)
	}
}

// disconnect fails every call that waits on the connection. The exporter then dials again.
func (t *connTracker) disconnect() {
	if conn := t.latest.Load(); conn != nil {
		_ = conn.Close() // It fails only if it is closed already.
	}
}

// close disconnects and refuses further dials. It may wait for a dial, which does no I/O.
func (t *connTracker) close() {
	t.dialing <- struct{}{}
	t.disconnect()
}

// unusedStream replaces the trace streams that the exporter always opens.
// An agent that takes only metrics ends them, which can fail the whole connection.
type unusedStream struct{ grpc.ClientStream }

func (unusedStream) SendMsg(any) error { return nil }
func (unusedStream) RecvMsg(any) error { return io.EOF }
