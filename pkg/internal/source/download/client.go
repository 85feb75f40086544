// Package download makes the HTTP clients that fetch charts and remote files.
// They retry, show progress, give up on a stalled server and keep credentials to their host.
package download

import (
	"context"
	"crypto/tls"
	"crypto/x509"
	"errors"
	"fmt"
	"log/slog"
	"net"
	"net/http"
	"net/url"
	"os"
	"strings"
	"time"
)

const (
	stallTimeout       = time.Minute
	connectTimeout     = 15 * time.Second
	connectionsPerHost = 8
	maxRedirects       = 10
)

// TLS says whom a client trusts and how it proves who it is.
type TLS struct {
	CAFile     string
	SkipVerify bool
	CertFile   string
	KeyFile    string
	// CertHost is the only host, with its port if the URL has one, that is shown the certificate.
	CertHost string
}

// NewClient returns a client whose long downloads are announced on log.
// retries is how often a request that fails is sent again, or nil for the default.
func NewClient(settings TLS, retries *int, log *slog.Logger) (*http.Client, error) {
	config := &tls.Config{MinVersion: tls.VersionTLS12, InsecureSkipVerify: settings.SkipVerify}
	if settings.CAFile != "" {
		pem, err := os.ReadFile(settings.CAFile)
		if err != nil {
			return nil, fmt.Errorf("caFile: %w", err)
		}
		// The system's authorities stay, since an archive may be on another host than its index.
		if config.RootCAs, err = x509.SystemCertPool(); err != nil {
			config.RootCAs = x509.NewCertPool()
		}
		if !config.RootCAs.AppendCertsFromPEM(pem) {
			return nil, fmt.Errorf("caFile %s holds no PEM certificate", settings.CAFile)
		}
	}
	routes := &router{anonymous: newTransport(config), log: log}
	if settings.CertFile != "" || settings.KeyFile != "" {
		certificate, err := tls.LoadX509KeyPair(settings.CertFile, settings.KeyFile)
		if err != nil {
			return nil, fmt.Errorf("certFile and keyFile: %w", err)
		}
		identified := config.Clone()
		identified.Certificates = []tls.Certificate{certificate}
		routes.identified = newTransport(identified)
		routes.certHost = settings.CertHost
	}
	return &http.Client{Transport: &retrier{next: routes, retries: retries, log: log}, CheckRedirect: checkRedirect}, nil
}

func newTransport(config *tls.Config) *http.Transport {
	return &http.Transport{
		Proxy:                 http.ProxyFromEnvironment,
		DialContext:           (&net.Dialer{Timeout: connectTimeout}).DialContext,
		TLSClientConfig:       config,
		TLSHandshakeTimeout:   connectTimeout,
		ResponseHeaderTimeout: stallTimeout,
		IdleConnTimeout:       connectTimeout,
		ForceAttemptHTTP2:     true,
		MaxConnsPerHost:       connectionsPerHost,
		MaxIdleConnsPerHost:   connectionsPerHost,
	}
}

// router sends each request over the transport that its host may see.
type router struct {
	anonymous  *http.Transport
	identified *http.Transport
	certHost   string
	log        *slog.Logger
}

func (r *router) RoundTrip(request *http.Request) (*http.Response, error) {
	transport := r.anonymous
	if r.identified != nil && strings.EqualFold(request.URL.Host, r.certHost) {
		transport = r.identified
	}
	// Closing a body does not end a Read that is waiting for the server; cancelling the request does.
	ctx, abort := context.WithCancel(request.Context())
	response, err := transport.RoundTrip(request.WithContext(ctx))
	if err != nil {
		abort()
		return nil, err
	}
	response.Body = watch(response.Body, abort, Redact(request.URL.String()), response.ContentLength, r.log)
	return response, nil
}

// checkRedirect is stricter than net/http, which passes credentials on to other ports and to subdomains.
func checkRedirect(request *http.Request, via []*http.Request) error {
	if len(via) >= maxRedirects {
		return errors.New("too many redirects")
	}
	request.Header.Del("Referer")
	if !Trusts(via[0].URL, request.URL) {
		request.Header.Del("Authorization")
	}
	return nil
}

// Trusts tells whether credentials meant for home may be sent to target:
// the same scheme, host and port, or else the step from HTTP to HTTPS on the usual ports.
func Trusts(home, target *url.URL) bool {
	if !strings.EqualFold(home.Hostname(), target.Hostname()) {
		return false
	}
	from, to := endpoint(home), endpoint(target)
	return from == to || from == "http:80" && to == "https:443"
}

func endpoint(u *url.URL) string {
	port := u.Port()
	if port == "" {
		port = map[string]string{"http": "80", "https": "443"}[u.Scheme]
	}
	return u.Scheme + ":" + port
}
