package kube

import (
	"context"
	"errors"
	"net"
	"net/http"
	"time"

	"github.com/hashicorp/go-retryablehttp"
)

const (
	// maxInFlight bounds the load on an API server. A watch counts only until it is established.
	maxInFlight = 32
	// answerTimeout is a little over the API server's own limit for a request.
	answerTimeout = 70 * time.Second
	maxRetries    = 6
)

type (
	fenceKey  struct{}
	onceKey   struct{}
	urgentKey struct{}
)

// WithFence has fence asked just before each write made with ctx is sent, retries included.
// An error from it stops the write.
func WithFence(ctx context.Context, fence func() error) context.Context {
	return context.WithValue(ctx, fenceKey{}, fence)
}

// Once marks a request that must not be sent again if the server may have carried it out.
// All others are repeated, so their callers must expect to meet their own first try.
func Once(ctx context.Context) context.Context { return context.WithValue(ctx, onceKey{}, true) }

// Urgent marks a request that must not queue behind the others.
func Urgent(ctx context.Context) context.Context { return context.WithValue(ctx, urgentKey{}, true) }

func newTransport(next http.RoundTripper) http.RoundTripper {
	return &retryablehttp.RoundTripper{Client: &retryablehttp.Client{
		HTTPClient: &http.Client{
			Transport:     &gate{next: next, slots: make(chan struct{}, maxInFlight)},
			CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse },
		},
		RetryWaitMin: 100 * time.Millisecond,
		RetryWaitMax: 5 * time.Second,
		RetryMax:     maxRetries,
		CheckRetry:   shouldRetry,
		Backoff:      retryablehttp.DefaultBackoff, // it honours Retry-After
		ErrorHandler: retryablehttp.PassthroughErrorHandler,
	}}
}

func shouldRetry(ctx context.Context, response *http.Response, err error) (bool, error) {
	if response != nil && response.StatusCode == http.StatusTooManyRequests {
		return true, nil
	}
	_, final := errors.AsType[finalError](err)
	dns, isDNS := errors.AsType[*net.DNSError](err)
	dial, isNet := errors.AsType[*net.OpError](err)
	// A host that is unknown or silent has had its time already.
	unreachable := isDNS && dns.IsNotFound || isNet && dial.Op == "dial" && dial.Timeout()
	if final || unreachable || ctx.Value(onceKey{}) != nil {
		return false, nil
	}
	return retryablehttp.DefaultRetryPolicy(ctx, response, err)
}

// finalError is a failure that another try would not mend.
type finalError struct{ error }

func (e finalError) Unwrap() error { return e.error }

// gate lets a bounded number of requests through, and no write past a fence.
type gate struct {
	next  http.RoundTripper
	slots chan struct{}
}

func (g *gate) RoundTrip(request *http.Request) (*http.Response, error) {
	ctx := request.Context()
	if ctx.Value(urgentKey{}) == nil {
		select {
		case g.slots <- struct{}{}:
			defer func() { <-g.slots }()
		case <-ctx.Done():
			return nil, context.Cause(ctx)
		}
	}
	if fence, ok := ctx.Value(fenceKey{}).(func() error); ok && request.Method != http.MethodGet {
		if err := fence(); err != nil {
			return nil, finalError{err}
		}
	}
	// The body outlives this call, so the context is cancelled only if no answer begins.
	ctx, cancel := context.WithCancel(ctx)
	silence := time.AfterFunc(answerTimeout, cancel)
	response, err := g.next.RoundTrip(request.WithContext(ctx))
	if !silence.Stop() && err != nil {
		return nil, finalError{errors.New("the API server did not answer within " + answerTimeout.String())}
	}
	return response, err
}
