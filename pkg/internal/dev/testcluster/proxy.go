package testcluster

import (
	"encoding/pem"
	"io"
	"log"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"

	"k8s.io/client-go/rest"
)

// Interceptor sees each request to a proxy. It may answer by itself, or pass the request on to next.
// A panic with http.ErrAbortHandler drops the request without an answer.
type Interceptor = func(w http.ResponseWriter, r *http.Request, next http.Handler)

// discardLog hides the errors of clients that hang up, which tests provoke on purpose.
var discardLog = log.New(io.Discard, "", 0)

// StartProxy serves the API on another loopback port, with every permission.
// It returns the path of a kubeconfig for that port, and a function that closes it.
func (c *Cluster) StartProxy(intercept Interceptor) (kubeconfig string, stop func(), err error) {
	next, err := c.reverseProxy()
	if err != nil {
		return "", nil, err
	}
	config, stop := serveTLS(func(w http.ResponseWriter, r *http.Request) { intercept(w, r, next) })

	// Without some credential, client-go would prompt for one. The client certificate is never asked for.
	config.CertData, config.KeyData = c.Config.CertData, c.Config.KeyData
	kubeconfig, err = c.WriteKubeconfig(config)
	if err != nil {
		stop()
		return "", nil, err
	}
	return kubeconfig, stop, nil
}

// reverseProxy passes each request on to the API server, with every permission.
func (c *Cluster) reverseProxy() (http.Handler, error) {
	upstream, err := url.Parse(c.Config.Host)
	if err != nil {
		return nil, err
	}
	transport, err := rest.TransportFor(c.Config)
	if err != nil {
		return nil, err
	}
	return &httputil.ReverseProxy{
		Rewrite:   func(r *httputil.ProxyRequest) { r.SetURL(upstream) },
		Transport: transport,
		ErrorLog:  discardLog,
	}, nil
}

// serveTLS serves on loopback, over TLS and HTTP/2 as an API server does. The config has no credentials.
func serveTLS(handler http.HandlerFunc) (config *rest.Config, stop func()) {
	server := httptest.NewUnstartedServer(handler)
	server.EnableHTTP2 = true
	server.Config.ErrorLog = discardLog
	server.StartTLS()
	authority := pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: server.Certificate().Raw})
	return &rest.Config{Host: server.URL, TLSClientConfig: rest.TLSClientConfig{CAData: authority}}, func() {
		server.CloseClientConnections() // Close alone would wait for open watches.
		server.Close()
	}
}
