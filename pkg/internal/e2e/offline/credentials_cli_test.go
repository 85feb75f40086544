package offline_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/helmright/helmright/pkg/internal/dev/clitest"
	"github.com/helmright/helmright/pkg/internal/dev/testrepo"
)

func TestCredentialsAreMaskedExceptForScripts(t *testing.T) {
	t.Setenv("REPO_TOKEN", "tok-5f2a9c81")
	f := newFolder(t, clitest.ConfigMap)
	site := testrepo.NewRepository(t, testrepo.Options{}, testrepo.Chart("app", "1.0.0"))
	// The repository has its files at its root, which the dots lead back to.
	f.Write("state.yaml.gotmpl", `environments: {default: {values: [{adminPassword: pass-0c4e71, from: {{ requiredEnv "REPO_TOKEN" }}}]}}
---
repositories: [{name: shop, url: "`+site.URL+`/{{ .Values.from }}/.."}]
releases:
  - {name: web, chart: ./app, values: [{login: "{{ .Values.adminPassword }}", link: "x/{{ .Values.from }}", token: abc, plain: readable}]}
  - {name: api, chart: shop/app}
`)
	for _, command := range []string{"build", "print-env"} {
		f.expect("-f state.yaml.gotmpl "+command, 0, "pass-0c4e71")
		f.expect("-f state.yaml.gotmpl "+command, 0, "tok-5f2a9c81")
	}
	f.expect("-f state.yaml.gotmpl explain --show-secrets", 0, "pass-0c4e71")
	printed := f.expect("-f state.yaml.gotmpl explain", 0, "readable") + f.expect("-f state.yaml.gotmpl deps", 0, "Wrote")
	lock, err := os.ReadFile(filepath.Join(f.Dir, "state.lock"))
	f.Must(err)
	for _, secret := range []string{"0c4e71", "5f2a9c81", `"abc"`} {
		if text := printed + string(lock); strings.Contains(text, secret) {
			t.Errorf("%s is in:\n%s", secret, text)
		}
	}
}

func TestFilesWithASecretArePrivate(t *testing.T) {
	f := newFolder(t, "{apiVersion: v1, kind: Secret, metadata: {name: s}, stringData: {pin: abc}}", clitest.ConfigMap, clitest.Deployment)
	f.Web("values: [{password: pass-0c4e71, greeting: pass-0c4e71}]")
	want := map[string]os.FileMode{
		"out/app/templates/0.yaml": 0o600, "out/app/templates/1.yaml": 0o600, "out/app/templates/2.yaml": 0o644, "web.yaml": 0o600,
	}
	for name := range want {
		f.Must(os.Chmod(f.Write(name, "earlier"), 0o644))
	}
	f.expect("template --output-dir-template out", 0, "wrote")
	f.expect("write-values --output-file-template web.yaml", 0, "web.yaml")
	for name, mode := range want {
		info, err := os.Stat(filepath.Join(f.Dir, name))
		f.Must(err)
		f.Equal("mode of "+name, info.Mode().Perm(), mode)
	}
}
