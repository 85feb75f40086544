package kube

import (
	"net"
	"net/http"
	"net/http/httptest"
	"sync"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"
)

func getTogether(t *testing.T, transport http.RoundTripper, url string, n int) {
	var requests sync.WaitGroup
	for range n {
		requests.Go(func() {
			response, err := (&http.Client{Transport: transport}).Get(url)
			if err != nil {
				t.Error(err)
				return
			}
			_ = response.Body.Close()
		})
	}
	requests.Wait()
}

func TestRequestsShareTheFirstConnection(t *testing.T) {
	const requests = 40
	var connections atomic.Int32
	var arrived sync.WaitGroup
	arrived.Add(requests)
	// No request is answered before all have come, so none can have waited for the first one's answer.
	server := httptest.NewUnstartedServer(http.HandlerFunc(func(http.ResponseWriter, *http.Request) {
		arrived.Done()
		arrived.Wait()
	}))
	server.EnableHTTP2 = true
	server.Config.ConnState = func(_ net.Conn, state http.ConnState) {
		if state == http.StateNew {
			connections.Add(1)
		}
	}
	server.StartTLS()
	defer server.Close()
	began := time.Now()
	getTogether(t, shareFirstConnection(server.Client().Transport), server.URL, requests)
	if got := connections.Load(); got != 1 && time.Since(began) < maxHeadStart {
		t.Errorf("%d requests made %d connections", requests, got)
	}
}

type slowToConnect time.Duration

func (s slowToConnect) RoundTrip(*http.Request) (*http.Response, error) {
	time.Sleep(time.Duration(s))
	return &http.Response{StatusCode: http.StatusOK, Body: http.NoBody}, nil
}

func TestASilentServerIsNotWaitedForTwice(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		began := time.Now()
		getTogether(t, shareFirstConnection(slowToConnect(30*time.Second)), "https://cluster.example.test", 3)
		if took := time.Since(began); took != 30*time.Second+maxHeadStart {
			t.Errorf("it took %s", took)
		}
	})
}
