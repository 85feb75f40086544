package download

import (
	"bytes"
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"io"
	"log/slog"
	"net"
	"net/http"
	"net/url"
	"time"

	"github.com/hashicorp/go-retryablehttp"
)

const (
	defaultRetries = 4
	// The first pause is short by default. A user who asks for retries gets helmfile's.
	defaultPause   = 200 * time.Millisecond
	requestedPause = time.Second
	maxPause       = 30 * time.Second
	// A pause longer than quietPause is announced.
	quietPause = 3 * time.Second
	// A server that asks for a pause longer than maxRetryAfter is not asked again.
	maxRetryAfter = 5 * time.Minute
	// maxBuffered is how much of a reply is read before the caller gets any. A connection that breaks later is not retried.
	maxBuffered = 100e6
)

// retrier is a transport that sends a request again if it fails, also in the middle of the reply's body.
type retrier struct {
	next http.RoundTripper
	// retries is nil for the default.
	retries *int
	log     *slog.Logger
}

func (r *retrier) RoundTrip(request *http.Request) (*http.Response, error) {
	policy := &retryPolicy{request: request, log: r.log, userAsked: r.retries != nil}
	client := &retryablehttp.Client{
		HTTPClient: &http.Client{
			Transport:     bufferingTransport{r.next},
			CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse },
		},
		RetryMax:     defaultRetries,
		RetryWaitMin: defaultPause,
		RetryWaitMax: maxPause,
		CheckRetry:   policy.shouldRetry,
		Backoff:      policy.backoff,
		ErrorHandler: retryablehttp.PassthroughErrorHandler,
	}
	if r.retries != nil {
		client.RetryMax = *r.retries
		client.RetryWaitMin = requestedPause
	}
	response, err := (&retryablehttp.RoundTripper{Client: client}).RoundTrip(request)
	if err != nil && request.Context().Err() != nil {
		return nil, context.Cause(request.Context())
	}
	return response, err
}

// retryPolicy decides on the retries of one request.
type retryPolicy struct {
	request *http.Request
	log     *slog.Logger
	// userAsked is set if the user gave a number of retries.
	userAsked   bool
	stalls      int
	lastFailure error
}

func (p *retryPolicy) shouldRetry(ctx context.Context, response *http.Response, err error) (bool, error) {
	if ctx.Err() != nil {
		return false, nil
	}
	if wrapped, ok := errors.AsType[*url.Error](err); ok {
		p.lastFailure = wrapped.Err
		return p.isTemporary(wrapped.Err), nil
	}
	code := response.StatusCode
	if code != http.StatusRequestTimeout && code != http.StatusTooManyRequests && code < http.StatusInternalServerError {
		return false, nil
	}
	if asked := retryAfter(response); asked > maxRetryAfter {
		p.log.Warn(fmt.Sprintf("%s asks for a wait of %s, which is over the limit of %s.", p.request.URL.Host, asked, maxRetryAfter))
		return false, nil
	}
	p.lastFailure = errors.New("it answers " + response.Status)
	return true, nil
}

// isTemporary reports whether another try may succeed. Unless the user asked for retries,
// a server that cannot be reached fails at once, and a silent one gets one more try.
func (p *retryPolicy) isTemporary(err error) bool {
	_, untrusted := errors.AsType[*tls.CertificateVerificationError](err)
	_, notTLS := errors.AsType[tls.RecordHeaderError](err)
	operation, isOperation := errors.AsType[*net.OpError](err)
	network, isNetwork := errors.AsType[net.Error](err)
	switch {
	case untrusted, notTLS, errors.Is(err, http.ErrSchemeMismatch), isOperation && operation.Op == "remote error":
		return false
	case p.userAsked:
		return true
	case isOperation && (operation.Op == "dial" || operation.Op == "proxyconnect"):
		return false
	case errors.Is(err, errStalled), isNetwork && network.Timeout():
		p.stalls++
		return p.stalls == 1
	}
	return true
}

func (p *retryPolicy) backoff(first, longest time.Duration, attempt int, response *http.Response) time.Duration {
	pause := max(retryablehttp.DefaultBackoff(first, longest, attempt, nil), retryAfter(response))
	level := slog.LevelDebug
	if pause > quietPause || errors.Is(p.lastFailure, errStalled) {
		level = slog.LevelInfo
	}
	p.log.Log(p.request.Context(), level, Redact(fmt.Sprintf("Asking %s again in %s: %v.", p.request.URL.Host, pause, p.lastFailure)))
	return pause
}

// retryAfter returns the wait that a 429 or 503 asks for, or zero.
func retryAfter(response *http.Response) time.Duration {
	return retryablehttp.DefaultBackoff(0, 0, 0, response).Round(time.Second)
}

// bufferingTransport reads a download before it returns, so that a connection that breaks halfway counts as a failed request.
type bufferingTransport struct{ next http.RoundTripper }

func (b bufferingTransport) RoundTrip(request *http.Request) (*http.Response, error) {
	response, err := b.next.RoundTrip(request)
	if err != nil || request.Method != http.MethodGet || response.StatusCode != http.StatusOK {
		return response, err
	}
	start, err := io.ReadAll(io.LimitReader(response.Body, maxBuffered))
	if err != nil {
		_ = response.Body.Close()
		return nil, err
	}
	response.Body = struct {
		io.Reader
		io.Closer
	}{io.MultiReader(bytes.NewReader(start), response.Body), response.Body}
	return response, nil
}
