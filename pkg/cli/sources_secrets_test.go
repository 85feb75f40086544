package cli_test

import (
	"fmt"
	"net/http"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/helmright/helmright/pkg/internal/dev/testrepo"
)

// serveVault answers as Vault's key-value store of version 1 does.
func serveVault(m *machine) *testrepo.Server {
	vault := testrepo.Serve(m.t, testrepo.Options{}, http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		switch {
		case r.Header.Get("X-Vault-Token") != "test-token":
			http.Error(w, `{"errors": ["permission denied"]}`, http.StatusForbidden)
		case r.URL.Path == "/v1/secret/db":
			fmt.Fprint(w, `{"data": {"user": "vault-user-1", "password": "vault-pass-2"}}`)
		default:
			http.Error(w, `{"errors": []}`, http.StatusNotFound)
		}
	}))
	m.setenv("VAULT_ADDR="+vault.URL, "VAULT_TOKEN=test-token")
	return vault
}

func TestSecretsFromEverySourceReachTheChartAndNothingElse(t *testing.T) {
	m := newMachine(t)
	vault := serveVault(m)
	m.writeChart("team/app", testrepo.Chart("app", "1.0.0"))
	m.write(testrepo.Files{
		"team/env.yaml":     m.encrypt("env.yaml", "token: sops-env-3\n"),
		"team/release.json": m.encrypt("release.json", `{"greeting": "sops-json-4"}`),
		"team/saved.yaml":   "\uFEFF" + strings.ReplaceAll(m.encrypt("saved.yaml", "greeting: sops-crlf-5\n"), "\n", "\r\n"),
		"team/helmfile.yaml.gotmpl": `
environments: {default: {secrets: [env.yaml]}}
---
releases:
  - {name: a, chart: ./app, values: [{greeting: "ref+vault://secret/db#/user"}]}
  - {name: b, chart: ./app, values: [{greeting: "db://ref+vault://secret/db#/password+@host"}]}
  - {name: c, chart: ./app, values: [{greeting: "{{ fetchSecretValue "ref+vault://secret/db#/user" }}-{{ .Values.token }}"}]}
  - {name: d, chart: ./app, secrets: [release.json]}
  - {name: e, chart: ./app, secrets: [saved.yaml]}
  - {name: f, chart: ./app, values: [{greeting: "also ref+sops://env.yaml#/token"}]}
  - {name: unselected, chart: ./app, secrets: [absent.yaml], values: [{greeting: "ref+vault://secret/other#/key"}]}
`,
	})
	o := m.run(0, "-q", "-f", "team/helmfile.yaml.gotmpl", "-l", "name!=unselected", "template")
	wantText(t, o.stdout, `"vault-user-1"`, "db://vault-pass-2@host", "vault-user-1-sops-env-3", "sops-json-4", "sops-crlf-5",
		"also sops-env-3")
	if left := m.homeContent(); o.stderr != "" || left != "" {
		t.Errorf("the run printed %q and left %q", o.stderr, left)
	}
	if diff := cmp.Diff([]string{"/v1/secret/db", "/v1/sys/internal/ui/mounts/secret/db"}, vault.Requests()); diff != "" {
		t.Error(diff)
	}
}

func TestSecretThatCannotBeReadStopsTheRun(t *testing.T) {
	m := newMachine(t)
	serveVault(m)
	stranger := *m
	stranger.key = newKey(t)
	m.writeChart("app", testrepo.Chart("app", "1.0.0"))
	m.write(testrepo.Files{
		"strangers.yaml": stranger.encrypt("strangers.yaml", "greeting: hush-hush\n"),
		"edited.yaml":    "added_unencrypted: 1\n" + m.encrypt("edited.yaml", "greeting: hush-hush\n"),
		"plain.yaml":     "greeting: hush-hush\n",
		"token.txt":      "hush-hush",
	})
	for keys, want := range map[string]string{
		"secrets: [strangers.yaml]":                          stranger.key.Recipient().String(),
		"secrets: [edited.yaml]":                             "integrity",
		"secrets: [plain.yaml]":                              "no sops metadata",
		`values: [{a: "ref+vault://secret/db#/pasword"}]`:    "no value found for key pasword",
		`values: [{a: "ref+vault://secret/db#/password/x"}]`: "expected a map",
		`values: [{a: "ref+file://token.txt#/key"}]`:         "cannot resolve ref+file://token.txt#/key",
		`values: [{a: "ref+unheard://a/b?token=hush-hush"}]`: "no provider",
	} {
		m.write(testrepo.Files{"helmfile.yaml": "releases: [{name: web, chart: ./app, " + keys + "}]"})
		o := m.run(1, "template")
		wantText(t, o.stderr, "web", want)
		wantNoText(t, o.stdout+o.stderr, "hush-h", "vault-pass-2")
	}
	m.setenv("HELMFILE_VALS_FAIL_ON_MISSING_KEY_IN_MAP=false")
	m.write(testrepo.Files{"helmfile.yaml": `releases: [{name: web, chart: ./app, values: [{greeting: "ref+vault://secret/db#/absent"}]}]`})
	wantNoText(t, m.run(0, "template").stdout, "hello", "ref+")
}
