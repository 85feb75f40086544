package download

import (
	"bytes"
	"context"
	"crypto/sha256"
	"crypto/tls"
	"errors"
	"fmt"
	"hash"
	"io"
	"log/slog"
	"net"
	"net/http"
	"strconv"
	"time"
)

const (
	defaultRetries = 4
	// The first pause is short by default. A user who asks for retries gets helmfile's.
	defaultPause, requestedPause = 200 * time.Millisecond, time.Second
	maxPause                     = 30 * time.Second
	// A pause longer than quietPause is announced, and one longer than maxRetryAfter is not made.
	quietPause, maxRetryAfter = 3 * time.Second, 5 * time.Minute
)

var errChanged = errors.New("the connection broke, and the server then sent other content")

// retrier is a transport that sends a request again if it fails, also in the middle of the reply's body.
type retrier struct {
	next http.RoundTripper
	// retries is nil for the default.
	retries *int
	log     *slog.Logger
}

func (r *retrier) RoundTrip(request *http.Request) (*http.Response, error) {
	e := &exchange{retrier: r, request: request}
	response, err := e.send()
	if err == nil && request.Method == http.MethodGet && response.StatusCode == http.StatusOK {
		response.Body = &resumingBody{exchange: e, body: response.Body, digest: sha256.New()}
	}
	return response, err
}

// exchange is one request with all of its tries.
type exchange struct {
	*retrier
	request         *http.Request
	retried, stalls int
}

func (e *exchange) send() (*http.Response, error) {
	for {
		response, err := e.sendOnce()
		pause, again := e.pauseAfter(response, err)
		if !again {
			return response, err
		}
		if err == nil {
			_ = response.Body.Close()
			err = errors.New("it answers " + response.Status)
		}
		if err := e.wait(pause, err); err != nil {
			return nil, err
		}
	}
}

func (e *exchange) sendOnce() (*http.Response, error) {
	request := e.request
	if e.retried > 0 && request.GetBody != nil {
		request = request.Clone(request.Context())
		var err error
		if request.Body, err = request.GetBody(); err != nil {
			return nil, err
		}
	}
	return e.next.RoundTrip(request)
}

// pauseAfter says whether to try again after a reply or a failure, and how much later.
func (e *exchange) pauseAfter(response *http.Response, err error) (time.Duration, bool) {
	limit, pause := defaultRetries, defaultPause
	if e.retries != nil {
		limit, pause = *e.retries, requestedPause
	}
	repeatable := e.request.Body == nil || e.request.Body == http.NoBody || e.request.GetBody != nil
	if e.retried >= limit || !repeatable || e.request.Context().Err() != nil {
		return 0, false
	}
	pause = min(pause<<min(e.retried, 10), maxPause)
	if err != nil {
		return pause, e.mayPass(err)
	}
	if code := response.StatusCode; code != http.StatusRequestTimeout && code != http.StatusTooManyRequests && code < http.StatusInternalServerError {
		return 0, false
	}
	asked := retryAfter(response.Header)
	if asked > maxRetryAfter {
		e.log.Warn(fmt.Sprintf("%s asks for a wait of %s, which is over the limit of %s.", e.request.URL.Host, asked, maxRetryAfter))
		return 0, false
	}
	return max(pause, asked), true
}

// mayPass tells a failure that another try may not meet. Unless the user asked for retries, a server
// that cannot be reached at all fails at once, and one that is silent gets a single second chance.
func (e *exchange) mayPass(err error) bool {
	_, untrusted := errors.AsType[*tls.CertificateVerificationError](err)
	_, notTLS := errors.AsType[tls.RecordHeaderError](err)
	operation, isOperation := errors.AsType[*net.OpError](err)
	network, isNetwork := errors.AsType[net.Error](err)
	switch {
	case untrusted, notTLS, isOperation && operation.Op == "remote error":
		return false
	case e.retries != nil:
		return true
	case isOperation && (operation.Op == "dial" || operation.Op == "proxyconnect"):
		return false
	case errors.Is(err, errStalled), isNetwork && network.Timeout():
		e.stalls++
		return e.stalls == 1
	}
	return true
}

// retryAfter reads the header in either of its forms: seconds, or a date by the server's clock.
func retryAfter(header http.Header) time.Duration {
	value := header.Get("Retry-After")
	if seconds, err := strconv.ParseUint(value, 10, 32); err == nil {
		return time.Duration(seconds) * time.Second
	}
	until, err := http.ParseTime(value)
	if err != nil {
		return 0
	}
	if now, err := http.ParseTime(header.Get("Date")); err == nil {
		return until.Sub(now)
	}
	return time.Until(until).Round(time.Second)
}

func (e *exchange) wait(pause time.Duration, cause error) error {
	e.retried++
	ctx, level := e.request.Context(), slog.LevelDebug
	if pause > quietPause || errors.Is(cause, errStalled) {
		level = slog.LevelInfo
	}
	e.log.Log(ctx, level, Redact(fmt.Sprintf("Asking %s again in %s: %v.", e.request.URL.Host, pause, cause)))
	select {
	case <-time.After(pause):
		return nil
	case <-ctx.Done():
		return context.Cause(ctx)
	}
}

// resumingBody hides a broken reply from its reader: it asks again, and skips what was already read.
// Comparing that part, where a Range request would trust the server, rules out a mix of two versions of a file.
type resumingBody struct {
	*exchange
	body io.ReadCloser
	// read and digest describe what the reader has got so far.
	read   int64
	digest hash.Hash
	// broken is the failure of body that is yet to be made up for.
	broken error
}

func (b *resumingBody) Read(buffer []byte) (int, error) {
	for {
		if err := b.resume(); err != nil {
			return 0, err
		}
		n, err := b.body.Read(buffer)
		b.read += int64(n)
		b.digest.Write(buffer[:n])
		if err == nil || errors.Is(err, io.EOF) {
			return n, err
		}
		if b.broken = err; n > 0 {
			return n, nil
		}
	}
}

func (b *resumingBody) resume() error {
	for b.broken != nil {
		pause, again := b.pauseAfter(nil, b.broken)
		if !again || errors.Is(b.broken, errChanged) {
			return b.broken
		}
		_ = b.body.Close()
		if err := b.wait(pause, b.broken); err != nil {
			return err
		}
		response, err := b.send()
		if err != nil {
			return err
		}
		if b.body = response.Body; response.StatusCode != http.StatusOK {
			return fmt.Errorf("%w, and the server then answers %s", b.broken, response.Status)
		}
		b.broken = b.skipRead()
	}
	return nil
}

func (b *resumingBody) skipRead() error {
	repeated := sha256.New()
	if _, err := io.Copy(repeated, io.LimitReader(b.body, b.read)); err != nil {
		return err
	}
	if !bytes.Equal(repeated.Sum(nil), b.digest.Sum(nil)) {
		return errChanged
	}
	return nil
}

func (b *resumingBody) Close() error { return b.body.Close() }
