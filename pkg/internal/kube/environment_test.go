package kube

import (
	"fmt"
	"log/slog"
	"os"
	"path/filepath"
	"testing"
)

func TestHelmsVariablesActBelowANamedContext(t *testing.T) {
	kubeconfig := filepath.Join(t.TempDir(), "kubeconfig")
	err := os.WriteFile(kubeconfig, []byte(`{apiVersion: v1, kind: Config, current-context: prod,
  clusters: [{name: c, cluster: {server: "https://127.0.0.1:1"}}], users: [{name: u, user: {token: own}}],
  contexts: [{name: prod, context: {cluster: c, user: u, namespace: a}},
    {name: staging, context: {cluster: c, user: u, namespace: b}}]}`), 0o600)
	if err != nil {
		t.Fatal(err)
	}
	describe := func(context string) string {
		c, err := NewPool(kubeconfig, "test", slog.New(slog.DiscardHandler)).Get(context)
		if err != nil {
			t.Fatal(err)
		}
		config := c.Config
		return fmt.Sprintln(c.Context, c.Namespace, config.Host, config.BearerToken, config.Impersonate.UserName,
			config.Impersonate.Groups, config.ServerName, config.Insecure)
	}
	t.Setenv("HELM_KUBECONTEXT", "staging")
	if got := describe("") + describe("prod"); got != "staging b https://127.0.0.1:1 own  []  false\n"+
		"prod a https://127.0.0.1:1 own  []  false\n" {
		t.Errorf("got %s", got)
	}
	for name, value := range map[string]string{
		"HELM_NAMESPACE": "n", "HELM_KUBEAPISERVER": "https://127.0.0.1:2", "HELM_KUBETOKEN": "given", "HELM_KUBEASUSER": "ci",
		"HELM_KUBEASGROUPS": "x,y", "HELM_KUBETLS_SERVER_NAME": "api", "HELM_KUBEINSECURE_SKIP_TLS_VERIFY": "true",
	} {
		t.Setenv(name, value)
	}
	if got := describe(""); got != "staging n https://127.0.0.1:2 given ci [x y] api true\n" {
		t.Errorf("got %s", got)
	}
}
