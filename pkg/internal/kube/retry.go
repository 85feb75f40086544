package kube

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"math"
	"net"
	"net/http"
	"slices"
	"sync/atomic"
	"time"

	"github.com/hashicorp/go-retryablehttp"
)

const (
	// maxRetries applies to an error response, and to a server that has never answered.
	maxRetries = 6
	// maxOutage is how long a server that has answered before may be away. It is a little over a Lease.
	maxOutage = 17 * time.Second
	// longWait is the Retry-After from which the user is told of it.
	longWait = 5 * time.Second
)

// retrier sends a request again after a failure that may pass.
type retrier struct {
	next     http.RoundTripper
	answered atomic.Bool
}

// tries records the attempts of one request.
type tries struct {
	failures, silences int
	firstFailure       time.Time
}

type triesKey struct{}

// newTransport retries and throttles. log is told of long waits.
func newTransport(next http.RoundTripper, log *slog.Logger) http.RoundTripper {
	r := &retrier{}
	r.next = &retryablehttp.RoundTripper{Client: &retryablehttp.Client{
		HTTPClient: &http.Client{
			Transport:     &throttle{next: next, slots: make(chan struct{}, maxInFlight)},
			CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse },
		},
		RetryWaitMin: 100 * time.Millisecond,
		RetryWaitMax: 2 * time.Second,
		RetryMax:     math.MaxInt,
		CheckRetry:   r.shouldRetry,
		Backoff: func(least, most time.Duration, attempt int, response *http.Response) time.Duration {
			wait := retryablehttp.DefaultBackoff(least, most, attempt, response) // it honours Retry-After
			if wait >= longWait && response != nil && response.Request != nil {
				log.Warn(fmt.Sprintf("the API server at %s is busy, and asks for a wait of %s", response.Request.URL.Host, wait.Round(time.Second)))
			}
			return wait
		},
		ErrorHandler: func(response *http.Response, err error, _ int) (*http.Response, error) {
			if response != nil {
				return response, nil // the caller reads the server's own message
			}
			return nil, err
		},
	}}
	return r
}

func (r *retrier) RoundTrip(request *http.Request) (*http.Response, error) {
	return r.next.RoundTrip(request.WithContext(context.WithValue(request.Context(), triesKey{}, &tries{})))
}

func (r *retrier) shouldRetry(ctx context.Context, response *http.Response, err error) (bool, error) {
	if response != nil && response.StatusCode < http.StatusInternalServerError {
		r.answered.Store(true)
	}
	if !mayPass(ctx, response, err) {
		return false, ctx.Err()
	}
	t, _ := ctx.Value(triesKey{}).(*tries)
	t.failures++
	if t.firstFailure.IsZero() {
		t.firstFailure = time.Now()
	}
	if errors.Is(err, errSilent) {
		t.silences++
		return t.silences == 1, nil
	}
	// A load balancer answers like this for a server that is away.
	away := response == nil ||
		slices.Contains([]int{http.StatusBadGateway, http.StatusServiceUnavailable, http.StatusGatewayTimeout}, response.StatusCode)
	return t.failures <= maxRetries || away && r.answered.Load() && time.Since(t.firstFailure) < maxOutage, nil
}

func mayPass(ctx context.Context, response *http.Response, err error) bool {
	if response != nil && response.StatusCode == http.StatusTooManyRequests {
		return true
	}
	_, final := errors.AsType[finalError](err)
	dns, isDNS := errors.AsType[*net.DNSError](err)
	dial, isNet := errors.AsType[*net.OpError](err)
	// An unknown or silent host is not retried: the first attempt has waited long enough.
	unreachable := isDNS && dns.IsNotFound || isNet && dial.Op == "dial" && dial.Timeout()
	if final || unreachable || ctx.Value(onceKey{}) != nil {
		return false
	}
	retry, _ := retryablehttp.DefaultRetryPolicy(ctx, response, err)
	return retry
}

// reauthenticator sends a request once more after a 401. It stands outside client-go's
// own wrappers, which by then have fetched a new credential from its program or file.
type reauthenticator struct{ next http.RoundTripper }

func (r reauthenticator) RoundTrip(request *http.Request) (*http.Response, error) {
	// Those wrappers write the credential into the request that they are given.
	response, err := r.next.RoundTrip(request.Clone(request.Context()))
	if err != nil || response.StatusCode != http.StatusUnauthorized || request.Body != nil && request.GetBody == nil {
		return response, err
	}
	_ = response.Body.Close() // it is in memory, or is a stream that nobody will read
	again := request.Clone(request.Context())
	if request.Body != nil {
		if again.Body, err = request.GetBody(); err != nil {
			return nil, err
		}
	}
	return r.next.RoundTrip(again)
}
