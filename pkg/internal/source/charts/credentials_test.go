package charts

import (
	"crypto/x509"
	"encoding/pem"
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/helmright/helmright/pkg/internal/dev/testrepo"
	"github.com/helmright/helmright/pkg/internal/spec"
)

func TestCredentialsFromEverySource(t *testing.T) {
	site := testrepo.NewRepository(t, testrepo.Options{TLS: true, Username: "ci", Password: "open-sesame"}, apps("1.0.0")...)
	t.Setenv("MY_SHOP_USERNAME", "ci")
	t.Setenv("MY_SHOP_PASSWORD", "open-sesame")
	for _, repository := range []spec.Repository{
		{Name: "keys", URL: site.URL, Username: "ci", Password: "open-sesame", CAFile: site.CAFile},
		{Name: "reference", URL: site.URL, Username: "ci", Password: "ref+echo://open-sesame", SkipTLSVerify: true},
		{Name: "url", URL: "https://ci:open-sesame@" + site.Host(), CAFile: site.CAFile},
		{Name: "my-shop", URL: site.URL, CAFile: site.CAFile},
	} {
		dir := t.TempDir()
		masked := ""
		run := newRun(dir)
		run.Mask = func(secret string) { masked = secret }
		wantVersion(t, run, spec.ChartRef{Name: repository.Name + "/app", Repositories: []spec.Repository{repository}}, "1.0.0")
		equal(t, "masked", masked, "open-sesame")
		if strings.Contains(fmt.Sprint(readTree(t, dir)), "open-sesame") {
			t.Errorf("%s: the password is in the cache", repository.Name)
		}
	}
	wantFailure(t, newRun(""), fromShop(spec.Repository{URL: site.URL}, ""), "certificate")
	wantFailure(t, newRun(""), fromShop(spec.Repository{URL: site.URL, CAFile: site.CAFile}, ""), "401", "give the repository a username")
}

func TestErrorsHoldNoCredentials(t *testing.T) {
	site := testrepo.NewRepository(t, testrepo.Options{Username: "ci", Password: "open-sesame"}, apps("1.0.0")...)
	for _, ref := range []spec.ChartRef{
		fromShop(spec.Repository{URL: "http://ci:hush-hush@" + site.Host()}, ""),
		fromShop(spec.Repository{URL: "http://hush-hush@" + site.Host()}, ""),
		fromShop(spec.Repository{URL: site.URL + "?token=hush-hush"}, ""),
		fromShop(spec.Repository{URL: "http://ci:hush-hush@" + site.Host() + ":port"}, ""),
		fromShop(spec.Repository{URL: "http://ci:hush-hush/more@" + site.Host()}, ""),
		{Name: "http://ci:hush-hush/more@" + site.Host() + "/app-1.0.0.tgz"},
		{Name: "http://ci:hush-hush@" + site.Host() + "/app-1.0.0.tgz"},
	} {
		if text := wantFailure(t, newRun(""), ref, site.Host()); strings.Contains(text, "hush-hush") {
			t.Errorf("the error holds the credential: %s", text)
		}
	}
}

// watchedMirror is a second host that notes whether it is sent credentials.
func watchedMirror(t *testing.T) (*testrepo.Repository, *atomic.Bool) {
	t.Helper()
	var sent atomic.Bool
	return testrepo.NewRepository(t, testrepo.Options{Intercept: func(_ http.ResponseWriter, r *http.Request) bool {
		sent.CompareAndSwap(false, r.Header.Get("Authorization") != "")
		return false
	}}, apps("1.0.0")...), &sent
}

func TestCredentialsReachAnotherHostOnlyWithPassCredentials(t *testing.T) {
	for _, pass := range []bool{false, true} {
		mirror, sent := watchedMirror(t)
		site := testrepo.NewRepository(t, testrepo.Options{Username: "ci", Password: "open-sesame"})
		site.PublishAt(testrepo.Chart("app", "1.0.0"), mirror.URL+"/")
		wantVersion(t, newRun(""), fromShop(spec.Repository{URL: site.URL, Username: "ci", Password: "open-sesame", PassCredentials: pass}, ""),
			"1.0.0")
		equal(t, "credentials sent", sent.Load(), pass)
	}
}

func TestCredentialsDoNotFollowARedirectToAnotherPort(t *testing.T) {
	mirror, sent := watchedMirror(t)
	redirect := func(w http.ResponseWriter, r *http.Request) {
		http.Redirect(w, r, mirror.URL+r.URL.Path, http.StatusFound)
	}
	site := testrepo.Serve(t, testrepo.Options{Username: "ci", Password: "open-sesame"}, http.HandlerFunc(redirect))
	repository := spec.Repository{URL: site.URL, Username: "ci", Password: "open-sesame", PassCredentials: true}
	wantVersion(t, newRun(""), fromShop(repository, ""), "1.0.0")
	equal(t, "credentials sent", sent.Load(), false)
}

func TestClientCertificate(t *testing.T) {
	site := testrepo.NewRepository(t, testrepo.Options{ClientCertificate: true}, apps("1.0.0")...)
	repository := spec.Repository{URL: site.URL, CAFile: site.CAFile}
	wantFailure(t, newRun(""), fromShop(repository, ""), site.Host())

	// The server takes any certificate, so its own will do.
	key, err := x509.MarshalPKCS8PrivateKey(site.TLS.Certificates[0].PrivateKey)
	must(t, err)
	repository.CertFile = site.CAFile
	repository.KeyFile = filepath.Join(t.TempDir(), "key.pem")
	must(t, os.WriteFile(repository.KeyFile, pem.EncodeToMemory(&pem.Block{Type: "PRIVATE KEY", Bytes: key}), 0o600))
	wantVersion(t, newRun(""), fromShop(repository, ""), "1.0.0")

	other := testrepo.NewRepository(t, testrepo.Options{ClientCertificate: true}, apps("2.0.0")...)
	site.PublishAt(testrepo.Chart("app", "2.0.0"), other.URL+"/")
	wantFailure(t, newRun(""), fromShop(repository, ""), other.Host())
}
