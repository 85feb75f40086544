package kube

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"time"
)

type (
	fenceKey  struct{}
	onceKey   struct{}
	urgentKey struct{}
)

// WithFence returns a context in which fence is called just before each write is sent, retries included.
// It may hold the write back for a while, and an error from it stops the write.
func WithFence(ctx context.Context, fence func(context.Context) error) context.Context {
	return context.WithValue(ctx, fenceKey{}, fence)
}

// WithoutRetry marks a request that must not be sent again if the server may have carried it out.
// All others are retried, so their callers must allow for the first attempt having succeeded.
func WithoutRetry(ctx context.Context) context.Context {
	return context.WithValue(ctx, onceKey{}, true)
}

// WithoutThrottle marks a request that must not queue behind the others.
func WithoutThrottle(ctx context.Context) context.Context {
	return context.WithValue(ctx, urgentKey{}, true)
}

// maxInFlight bounds the load on an API server. A watch counts only until it is established.
const maxInFlight = 64

// maxSilence is a little over the API server's own limit for a request.
const maxSilence = 62 * time.Second

var errSilent = fmt.Errorf("the API server was silent for %s", maxSilence)

// finalError is a failure that is not worth a retry.
type finalError struct{ error }

func (e finalError) Unwrap() error { return e.error }

// throttle lets a bounded number of requests through, and no write past a fence.
// It reads each reply whole, so that one that stalls or breaks in its body fails like one that never began.
type throttle struct {
	next  http.RoundTripper
	slots chan struct{}
}

func (t *throttle) RoundTrip(request *http.Request) (*http.Response, error) {
	ctx := request.Context()
	if ctx.Value(urgentKey{}) == nil {
		select {
		case t.slots <- struct{}{}:
			defer func() { <-t.slots }()
		case <-ctx.Done():
			return nil, context.Cause(ctx)
		}
	}
	if fence, ok := ctx.Value(fenceKey{}).(func(context.Context) error); ok && request.Method != http.MethodGet {
		if err := fence(ctx); err != nil {
			return nil, finalError{err}
		}
	}
	// A stream outlives this call, so the context is cancelled only by silence.
	ctx, cancel := context.WithCancelCause(ctx)
	silence := time.AfterFunc(maxSilence, func() { cancel(errSilent) })
	defer silence.Stop()
	response, err := t.next.RoundTrip(request.WithContext(ctx))
	if query := request.URL.Query(); err == nil && !query.Has("watch") && !query.Has("follow") {
		err = readWhole(response, func() { silence.Reset(maxSilence) })
		defer cancel(nil)
	}
	if err != nil {
		if errors.Is(context.Cause(ctx), errSilent) {
			return nil, errSilent
		}
		return nil, err
	}
	return response, nil
}

// readWhole puts the body in memory, and calls progress whenever some of it arrives.
func readWhole(response *http.Response, progress func()) error {
	defer response.Body.Close()
	body, err := io.ReadAll(io.TeeReader(response.Body, notifier(progress)))
	response.Body = io.NopCloser(bytes.NewReader(body))
	return err
}

type notifier func()

func (n notifier) Write(data []byte) (int, error) {
	n()
	return len(data), nil
}
