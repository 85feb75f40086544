package download

import (
	"bytes"
	"crypto/tls"
	"errors"
	"io"
	"log/slog"
	"net"
	"net/http"
	"strings"
	"testing"
	"testing/iotest"
	"testing/synctest"
	"time"
)

// reply is what a scripted server does with one request.
type reply struct {
	err    error
	status int
	header http.Header
	body   string
	// breaks ends the body with an error.
	breaks error
}

// script answers with its replies in turn, and then repeats the last.
type script struct {
	replies []reply
	asked   int
}

func (s *script) RoundTrip(*http.Request) (*http.Response, error) {
	r := s.replies[min(s.asked, len(s.replies)-1)]
	s.asked++
	if r.err != nil {
		return nil, r.err
	}
	var body io.Reader = strings.NewReader(r.body)
	if r.breaks != nil {
		body = io.MultiReader(body, iotest.ErrReader(r.breaks))
	}
	return &http.Response{StatusCode: r.status, Status: http.StatusText(r.status), Header: r.header, Body: io.NopCloser(body)}, nil
}

func TestRetries(t *testing.T) {
	whole := reply{status: 200, body: "all of it"}
	cut := reply{status: 200, body: "all", breaks: io.ErrUnexpectedEOF}
	stalled := reply{status: 200, body: "a", breaks: errStalled}
	busy := reply{status: 503, body: "busy"}
	refused := reply{err: &net.OpError{Op: "dial", Err: errors.New("refused")}}
	after := func(value string) reply {
		return reply{status: 429, body: "later", header: http.Header{"Retry-After": {value}}}
	}
	changed := reply{status: 200, body: "none of it"}
	untrusted := reply{err: &tls.CertificateVerificationError{Err: io.EOF}}
	plainHTTP := reply{err: tls.RecordHeaderError{RecordHeader: [5]byte([]byte("HTTP/"))}}
	// The clock of synctest starts at midnight on this day.
	const soon = "Sat, 01 Jan 2000 00:00:20 GMT"
	for name, c := range map[string]struct {
		replies    []reply
		retries    *int
		want, logs string
		asked      int
		takes      time.Duration
	}{
		"hung up":               {replies: []reply{{err: io.EOF}, whole}, want: "all of it", asked: 2},
		"cut twice":             {replies: []reply{cut, stalled, whole}, want: "all of it", asked: 3, logs: "sent nothing"},
		"cut, then changed":     {replies: []reply{cut, changed}, want: "none of it", asked: 2},
		"cut, then gone":        {replies: []reply{cut, {status: 404, body: "gone"}}, want: "gone", asked: 2},
		"always cut":            {replies: []reply{cut}, want: "unexpected EOF", asked: 5},
		"always silent":         {replies: []reply{stalled}, want: "sent nothing", asked: 2},
		"always busy":           {replies: []reply{busy}, want: "busy", asked: 5, takes: 3 * time.Second},
		"more retries":          {replies: []reply{busy}, retries: new(6), want: "busy", asked: 7, takes: 61 * time.Second},
		"no retries":            {replies: []reply{cut, whole}, retries: new(0), want: "unexpected EOF", asked: 1},
		"refused":               {replies: []reply{refused, whole}, want: "refused", asked: 1},
		"refused, with retries": {replies: []reply{refused, whole}, retries: new(1), want: "all of it", asked: 2},
		"untrusted":             {replies: []reply{untrusted}, retries: new(3), want: "certificate", asked: 1},
		"not TLS":               {replies: []reply{plainHTTP}, retries: new(3), want: "HTTP response", asked: 1},
		"wait in seconds":       {replies: []reply{after("45"), whole}, asked: 2, takes: 45 * time.Second, logs: "charts.test again in 45s"},
		"wait until a date":     {replies: []reply{after(soon), whole}, want: "all of it", asked: 2, takes: 20 * time.Second},
		"wait too long":         {replies: []reply{after("3600"), whole}, want: "later", asked: 1, logs: "over the limit"},
	} {
		t.Run(name, func(t *testing.T) {
			synctest.Test(t, func(t *testing.T) {
				var log bytes.Buffer
				server := &script{replies: c.replies}
				start := time.Now()
				got := fetch(t, &retrier{next: server, retries: c.retries, log: slog.New(slog.NewTextHandler(&log, nil))})
				if !strings.Contains(got, c.want) || server.asked != c.asked {
					t.Errorf("got %q after %d requests, want %q after %d", got, server.asked, c.want, c.asked)
				}
				if took := time.Since(start); c.takes > 0 && took != c.takes {
					t.Errorf("took %s, want %s", took, c.takes)
				}
				if !strings.Contains(log.String(), c.logs) || strings.Contains(log.String(), "hush") {
					t.Errorf("logged %q, want %q", &log, c.logs)
				}
				if (c.want == whole.body || c.want == changed.body) && got != c.want {
					t.Errorf("the body is %q", got)
				}
			})
		})
	}
}

// fetch returns the body of a reply, or the error.
func fetch(t *testing.T, transport http.RoundTripper) string {
	request, _ := http.NewRequestWithContext(t.Context(), http.MethodGet, "https://charts.test/a.tgz?sig=hush", nil)
	response, err := transport.RoundTrip(request)
	var body []byte
	if err == nil {
		defer response.Body.Close()
		body, err = io.ReadAll(response.Body)
	}
	if err != nil {
		return "error: " + err.Error()
	}
	return string(body)
}
