package testrepo

import (
	"crypto/tls"
	"encoding/pem"
	"io"
	"log"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"slices"
	"sync"
	"testing"
)

// Options says what a server asks of its clients.
type Options struct {
	TLS bool
	// ClientCertificate asks for any certificate, and implies TLS.
	ClientCertificate  bool
	Username, Password string
	// Intercept sees each request first, and returns true if it has answered.
	Intercept func(http.ResponseWriter, *http.Request) bool
}

// Server is a web server that notes what it is asked.
type Server struct {
	*httptest.Server
	// CAFile holds the certificate of a server with TLS.
	CAFile string

	mu       sync.Mutex
	requests []string
}

// Serve starts a server that lasts as long as the test.
func Serve(t testing.TB, options Options, handler http.Handler) *Server {
	t.Helper()
	s := &Server{}
	s.Server = httptest.NewUnstartedServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		s.mu.Lock()
		s.requests = append(s.requests, r.URL.Path)
		s.mu.Unlock()
		if options.Intercept != nil && options.Intercept(w, r) {
			return
		}
		if name, password, _ := r.BasicAuth(); options.Password != "" && (name != options.Username || password != options.Password) {
			w.Header().Set("WWW-Authenticate", `Basic realm="test"`)
			w.WriteHeader(http.StatusUnauthorized)
			return
		}
		handler.ServeHTTP(w, r)
	}))
	s.Config.ErrorLog = log.New(io.Discard, "", 0)
	t.Cleanup(s.Close)
	if options.ClientCertificate {
		s.TLS = &tls.Config{ClientAuth: tls.RequireAnyClientCert, MinVersion: tls.VersionTLS12}
	} else if !options.TLS {
		s.Start()
		return s
	}
	s.StartTLS()
	s.CAFile = filepath.Join(t.TempDir(), "ca.pem")
	must(t, os.WriteFile(s.CAFile, pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: s.Certificate().Raw}), 0o600))
	return s
}

// Host is the server's address and port.
func (s *Server) Host() string { return s.Listener.Addr().String() }

// Requests returns the paths asked for since the last call, sorted.
func (s *Server) Requests() []string {
	s.mu.Lock()
	defer s.mu.Unlock()
	requests := s.requests
	s.requests = nil
	slices.Sort(requests)
	return requests
}
