package kube

import (
	"errors"
	"io"
	"log/slog"
	"net/http"
	"slices"
	"strings"
	"testing"
	"testing/synctest"
	"time"
)

type roundTripFunc func(*http.Request) (*http.Response, error)

func (f roundTripFunc) RoundTrip(request *http.Request) (*http.Response, error) { return f(request) }

type readFunc func([]byte) (int, error)

func (f readFunc) Read(data []byte) (int, error) { return f(data) }

func reply(request *http.Request, code int, body io.Reader) *http.Response {
	return &http.Response{StatusCode: code, Header: http.Header{}, Body: io.NopCloser(body), Request: request}
}

func get(t *testing.T, transport http.RoundTripper) (string, error) {
	request, _ := http.NewRequestWithContext(t.Context(), http.MethodGet, "https://cluster.example.test/api", nil)
	response, err := transport.RoundTrip(request)
	if err != nil {
		return "", err
	}
	defer response.Body.Close()
	body, err := io.ReadAll(response.Body)
	return string(body), err
}

func TestReplyThatBreaksOrStallsInItsBodyIsAskedForAgain(t *testing.T) {
	for name, rest := range map[string]func(*http.Request) error{
		"cut":     func(*http.Request) error { return io.ErrUnexpectedEOF },
		"stalled": func(request *http.Request) error { <-request.Context().Done(); return request.Context().Err() },
	} {
		synctest.Test(t, func(t *testing.T) {
			sent := 0
			body, err := get(t, newTransport(roundTripFunc(func(request *http.Request) (*http.Response, error) {
				sent++
				if sent > 1 {
					return reply(request, http.StatusOK, strings.NewReader("whole")), nil
				}
				return reply(request, http.StatusOK,
					io.MultiReader(strings.NewReader("half"), readFunc(func([]byte) (int, error) { return 0, rest(request) }))), nil
			}), slog.New(slog.DiscardHandler)))
			if body != "whole" || err != nil {
				t.Errorf("%s: got %q, %v", name, body, err)
			}
		})
	}
}

func TestOnlyAServerThatHasAnsweredMayBeAwayForALease(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var back time.Time
		transport := newTransport(roundTripFunc(func(request *http.Request) (*http.Response, error) {
			if time.Now().Before(back) {
				return nil, errors.New("connection refused")
			}
			return reply(request, http.StatusOK, http.NoBody), nil
		}), slog.New(slog.DiscardHandler))
		for i, test := range []struct {
			outage time.Duration
			passes bool
		}{{15 * time.Second, false}, {0, true}, {15 * time.Second, true}, {time.Minute, false}} {
			back = time.Now().Add(test.outage)
			if _, err := get(t, transport); (err == nil) != test.passes {
				t.Errorf("outage %d, of %s: %v", i, test.outage, err)
			}
		}
	})
}

func TestLongRetryAfterIsAnnounced(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var log strings.Builder
		began := time.Now()
		_, err := get(t, newTransport(roundTripFunc(func(request *http.Request) (*http.Response, error) {
			response := reply(request, http.StatusOK, http.NoBody)
			if time.Since(began) < 40*time.Second {
				response.StatusCode = http.StatusTooManyRequests
				response.Header = http.Header{"Retry-After": {"40"}}
			}
			return response, nil
		}), slog.New(slog.NewTextHandler(&log, nil))))
		if err != nil || !strings.Contains(log.String(), "cluster.example.test is busy, and asks for a wait of 40s") {
			t.Errorf("got %v, and the log %q", err, log.String())
		}
	})
}

func TestRefusedCredentialIsTriedOnceMoreAfresh(t *testing.T) {
	var sent []string
	transport := reauthenticator{roundTripFunc(func(request *http.Request) (*http.Response, error) {
		body, err := io.ReadAll(request.Body)
		sent = append(sent, request.Header.Get("Authorization")+string(body))
		request.Header.Set("Authorization", "stale")
		return reply(request, http.StatusUnauthorized, http.NoBody), err
	})}
	request, _ := http.NewRequestWithContext(t.Context(), http.MethodPost, "https://cluster.example.test", strings.NewReader("body"))
	response, err := transport.RoundTrip(request)
	if err != nil || response.StatusCode != http.StatusUnauthorized || !slices.Equal(sent, []string{"body", "body"}) {
		t.Errorf("sent %q: %v", sent, err)
	}
}
