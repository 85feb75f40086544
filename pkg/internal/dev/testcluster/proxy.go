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

// StartProxy serves the API on another loopback port, over TLS and HTTP/2 as a real server does, with every permission.
// It returns the path of a kubeconfig for that port, and a function that closes it.
func (c *Cluster) StartProxy(intercept Interceptor) (kubeconfig string, stop func(), err error) {
	upstream, err := url.Parse(c.Config.Host)
	if err != nil {
		return "", nil, err
	}
	transport, err := rest.TransportFor(c.Config)
	if err != nil {
		return "", nil, err
	}
	silent := log.New(io.Discard, "", 0) // Clients that hang up are what a proxy is used to provoke.
	next := &httputil.ReverseProxy{
		Rewrite:   func(r *httputil.ProxyRequest) { r.SetURL(upstream) },
		Transport: transport,
		ErrorLog:  silent,
	}
	server := httptest.NewUnstartedServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		intercept(w, r, next)
	}))
	server.EnableHTTP2 = true
	server.Config.ErrorLog = silent
	server.StartTLS()
	stop = func() {
		server.CloseClientConnections() // Close alone would wait for open watches.
		server.Close()
	}

	authority := pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: server.Certificate().Raw})
	// Without some credential, client-go would prompt for one. The client certificate is never asked for.
	kubeconfig, err = c.WriteKubeconfig(&rest.Config{
		Host:            server.URL,
		TLSClientConfig: rest.TLSClientConfig{CAData: authority, CertData: c.Config.CertData, KeyData: c.Config.KeyData},
	})
	if err != nil {
		stop()
		return "", nil, err
	}
	return kubeconfig, stop, nil
}
