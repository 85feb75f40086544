package clitest

import (
	"fmt"
	"net/http"
	"strings"
	"sync"
)

// IsWrite leaves out dry runs, and the renewals of a Lease, whose number depends on the machine's speed.
func IsWrite(r *http.Request) bool {
	if r.Method == http.MethodPut && strings.Contains(r.URL.Path, "/leases/") {
		return false
	}

	return r.Method != http.MethodGet && r.URL.Query().Get("dryRun") == ""
}

// Refuse answers in the API server's place.
func Refuse(response http.ResponseWriter, code int) {
	response.Header().Set("Content-Type", "application/json")
	response.WriteHeader(code)
	fmt.Fprintf(response, `{"kind":"Status","apiVersion":"v1","status":"Failure","message":"refused by the test","code":%d}`, code)
}

// Traffic is the requests that went through a proxy.
type Traffic struct {
	mu            sync.Mutex
	Reads, Writes []string
}

// Recorded returns the environment as seen through a proxy that notes each request.
func (e *Env) Recorded() (*Env, *Traffic) {
	seen := &Traffic{}
	return e.Through(e.Cluster.Proxy(e, func(response http.ResponseWriter, r *http.Request, next http.Handler) {
		seen.mu.Lock()
		if IsWrite(r) {
			seen.Writes = append(seen.Writes, r.Method+" "+r.URL.Path)
		} else {
			seen.Reads = append(seen.Reads, r.URL.Path)
		}
		seen.mu.Unlock()
		next.ServeHTTP(response, r)
	})), seen
}

// RunWithoutWrites is Run for a command that must change nothing.
func (e *Env) RunWithoutWrites(code int, args ...string) *Process {
	e.Helper()
	watched, seen := e.Recorded()
	p := watched.Run(code, args...)
	e.Equal("the writes", seen.Writes, []string(nil))
	return p
}
