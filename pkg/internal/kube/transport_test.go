package kube

import (
	"context"
	"errors"
	"io"
	"log/slog"
	"net/http"
	"strings"
	"testing"
	"testing/synctest"
	"time"
)

// script answers with its status codes in turn, and then with 200.
type script struct {
	codes      []int
	retryAfter string
	bodies     []string
}

func (s *script) RoundTrip(request *http.Request) (*http.Response, error) {
	body, err := io.ReadAll(request.Body)
	s.bodies = append(s.bodies, string(body))
	response := &http.Response{StatusCode: http.StatusOK, Header: http.Header{"Retry-After": {s.retryAfter}}, Body: http.NoBody}
	if len(s.bodies) <= len(s.codes) {
		response.StatusCode = s.codes[len(s.bodies)-1]
	}
	return response, err
}

func post(ctx context.Context, s *script) (int, error) {
	request, _ := http.NewRequestWithContext(ctx, http.MethodPost, "https://cluster.example.test", strings.NewReader("body"))
	response, err := newTransport(s, slog.New(slog.DiscardHandler)).RoundTrip(request)
	if err != nil {
		return 0, err
	}
	return response.StatusCode, response.Body.Close()
}

func TestRetries(t *testing.T) {
	for name, c := range map[string]struct {
		script
		once        bool
		code, tries int
		took        time.Duration
	}{
		"with backoff":        {script: script{codes: []int{500, 503, 429}}, code: 200, tries: 4, took: 700 * time.Millisecond},
		"as Retry-After says": {script: script{codes: []int{429}, retryAfter: "9"}, code: 200, tries: 2, took: 9 * time.Second},
		"not a refusal":       {script: script{codes: []int{403}}, code: 403, tries: 1},
		"not for ever": {
			script: script{codes: []int{500, 500, 500, 500, 500, 500, 500}}, code: 500, tries: 7, took: 5100 * time.Millisecond,
		},
		"not what may have worked": {script: script{codes: []int{429, 500}}, once: true, code: 500, tries: 2, took: 100 * time.Millisecond},
	} {
		synctest.Test(t, func(t *testing.T) {
			ctx := t.Context()
			began := time.Now()
			if c.once {
				ctx = WithoutRetry(ctx)
			}
			code, err := post(ctx, &c.script)
			if err != nil || code != c.code || strings.Join(c.bodies, "") != strings.Repeat("body", c.tries) || time.Since(began) != c.took {
				t.Errorf("%s: got %d, %v after %s and the bodies %q", name, code, err, time.Since(began), c.bodies)
			}
		})
	}
}

func TestFenceStopsARetry(t *testing.T) {
	s := &script{codes: []int{503}}
	closed := errors.New("closed")
	_, err := post(WithFence(t.Context(), func(context.Context) error {
		if len(s.bodies) > 0 {
			return closed
		}
		return nil
	}), s)
	if !errors.Is(err, closed) || len(s.bodies) != 1 {
		t.Errorf("got %v after %d tries", err, len(s.bodies))
	}
}
