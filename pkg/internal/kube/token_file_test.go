package kube

import (
	"fmt"
	"log/slog"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"sync/atomic"
	"testing"
)

func TestTokenFileIsReadAgainAfterARefusal(t *testing.T) {
	var valid atomic.Value
	server := httptest.NewTLSServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.Header.Get("Authorization") != valid.Load() {
			w.WriteHeader(http.StatusUnauthorized)
		}
	}))
	defer server.Close()
	dir := t.TempDir()
	write := func(name, content string) string {
		if err := os.WriteFile(filepath.Join(dir, name), []byte(content), 0o600); err != nil {
			t.Fatal(err)
		}
		return filepath.Join(dir, name)
	}
	kubeconfig := write("kubeconfig", fmt.Sprintf(`{apiVersion: v1, kind: Config, contexts: [{name: c, context: {cluster: c, user: u}}],
  clusters: [{name: c, cluster: {server: %q, insecure-skip-tls-verify: true}}], users: [{name: u, user: {tokenFile: %q}}]}`,
		server.URL, write("token", "first")))
	cluster, err := NewPool(kubeconfig, "test", slog.New(slog.DiscardHandler)).Get("c")
	if err != nil {
		t.Fatal(err)
	}
	for _, token := range []string{"first", "second"} {
		write("token", token+"\n")
		valid.Store("Bearer " + token)
		if _, err := cluster.Client.CoreV1().RESTClient().Get().AbsPath("/healthz").DoRaw(t.Context()); err != nil {
			t.Fatalf("with the %s token: %v", token, err)
		}
	}
}
