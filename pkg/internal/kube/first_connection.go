package kube

import (
	"context"
	"net/http"
	"net/http/httptrace"
	"sync"
	"sync/atomic"
	"time"
)

// maxHeadStart keeps a server that does not answer from being waited for twice.
const maxHeadStart = time.Second

// firstConnection holds requests back while the first one connects. With HTTP/2 they all share
// its connection, where each would otherwise make a TLS handshake of its own and throw it away.
type firstConnection struct {
	next      http.RoundTripper
	begun     atomic.Bool
	connected chan struct{}
}

func shareFirstConnection(next http.RoundTripper) http.RoundTripper {
	return &firstConnection{next: next, connected: make(chan struct{})}
}

func (f *firstConnection) RoundTrip(request *http.Request) (*http.Response, error) {
	ctx := request.Context()
	if f.begun.CompareAndSwap(false, true) {
		letOthersGo := sync.OnceFunc(func() { close(f.connected) })
		defer letOthersGo()
		defer time.AfterFunc(maxHeadStart, letOthersGo).Stop()
		trace := &httptrace.ClientTrace{GotConn: func(httptrace.GotConnInfo) { letOthersGo() }}
		return f.next.RoundTrip(request.WithContext(httptrace.WithClientTrace(ctx, trace)))
	}
	select {
	case <-f.connected:
		return f.next.RoundTrip(request)
	case <-ctx.Done():
		return nil, context.Cause(ctx)
	}
}
