package clitest

import (
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"sync/atomic"
)

// isRenewal reports whether a write, given as "METHOD path", renews a Lease. How many of those a run sends depends on the machine.
func isRenewal(write string) bool {
	return strings.HasPrefix(write, http.MethodPut) && strings.Contains(write, "/leases/")
}

// WritesOf runs a command and lists the writes at which CutAtWrite can cut it.
func (e *Env) WritesOf(args ...string) []string {
	e.Helper()
	watched, seen := e.Recorded()
	watched.Run(0, args...)
	// Giving the Lease up takes a second try if it meets a renewal.
	return slices.CompactFunc(slices.DeleteFunc(seen.Writes, isRenewal),
		func(a, b string) bool { return a == b && strings.Contains(a, "/leases/") })
}

// CutAtWrite runs a command until its nth write, which reaches the server or not, and lets nothing through after it.
// The Lease that the run leaves on the release "web" is then made to run out within a second.
func (e *Env) CutAtWrite(n int, arrives bool, args ...string) {
	e.Helper()
	var left atomic.Int64
	left.Store(int64(n))
	cut := make(chan struct{})
	run := e.Through(e.Cluster.Proxy(e, func(response http.ResponseWriter, r *http.Request, next http.Handler) {
		alive := left.Load() > 0
		if IsWrite(r) && !isRenewal(r.Method+" "+r.URL.Path) {
			after := left.Add(-1)
			alive = after > 0
			if after == 0 {
				if arrives {
					next.ServeHTTP(httptest.NewRecorder(), r)
				}
				close(cut)
			}
		}
		if alive {
			next.ServeHTTP(response, r)
			return
		}
		Refuse(response, http.StatusTeapot)
	})).Start(args...)
	select {
	case <-cut:
	case <-run.Done:
	}
	run.Signal().Wait()
	if left.Load() > 0 {
		e.Fatalf("the run ended %d writes before the cut:\n%s", left.Load(), run.Text())
	}
	if e.Get("leases", "helmright.web") != nil {
		e.Patch("leases", "helmright.web", "spec: {leaseDurationSeconds: 1}")
	}
}
