package charts

import (
	"encoding/base64"
	"fmt"
	"os"
	"path/filepath"
	"testing"

	"github.com/helmright/helmright/pkg/internal/dev/testrepo"
	"github.com/helmright/helmright/pkg/internal/spec"
)

func TestRegistryTagsRangesAndDigests(t *testing.T) {
	registry := testrepo.NewRegistry(t, testrepo.Options{}, apps("1.2.0", "1.10.0", "1.3.0+b.7", "2.0.0-rc.1")...)
	digest := registry.Push(testrepo.Chart("app", "1.0.0"), nil)
	name := "oci://" + registry.Host() + "/charts/app"
	run := newRun(t.TempDir())
	for _, c := range []struct{ suffix, version, want string }{
		{"", "", "1.10.0"}, {"", "1.2.0", "1.2.0"}, {"", "~1.3", "1.3.0+b.7"}, {"", "1.3.0+b.7", "1.3.0+b.7"},
		{":1.2.0", "", "1.2.0"}, {":1.2.0", "1.2.0", "1.2.0"}, {"@" + digest, "", "1.0.0"},
		{":1.0.0@" + digest, "", "1.0.0"}, {"", "1.0.0@" + digest, "1.0.0"},
	} {
		wantVersion(t, run, spec.ChartRef{Name: name + c.suffix, Version: c.version, PlainHTTP: true}, c.want)
	}
	wantVersion(t, run, spec.ChartRef{Name: name, Devel: true, PlainHTTP: true}, "2.0.0-rc.1")
	wantVersion(t, run, fromShop(spec.Repository{URL: registry.Host() + "/charts", OCI: true, PlainHTTP: true}, "^1"), "1.10.0")
	wantFailure(t, run, spec.ChartRef{Name: name, Version: "1.2.1", PlainHTTP: true}, "asked "+name, "nearest:", "1.2.0")
	wantFailure(t, run, spec.ChartRef{Name: name + ":1.2.0", Version: "1.0.0", PlainHTTP: true}, "disagree")
	wantFailure(t, run, spec.ChartRef{Name: name, Version: "1.2.0@" + digest, PlainHTTP: true}, "1.0.0", "1.2.0")
	wantFailure(t, run, spec.ChartRef{Name: name}, "plainHttp")
}

func TestRegistryIsAskedOnlyWhatMayHaveChanged(t *testing.T) {
	registry := testrepo.NewRegistry(t, testrepo.Options{})
	digest := registry.Push(testrepo.Chart("app", "1.0.0"), nil)
	dir := t.TempDir()
	ref := spec.ChartRef{Name: "oci://" + registry.Host() + "/charts/app", Version: "1.0.0", PlainHTTP: true}
	pinned := ref
	pinned.Name += "@" + digest
	first := resolve(t, newRun(dir), ref)
	registry.Requests()
	resolve(t, newRun(dir), ref)
	equal(t, "a tag", registry.Requests(), []string{"/v2/charts/app/manifests/1.0.0"})
	resolve(t, newRun(dir), pinned)
	ref.SkipRefresh = true
	resolve(t, newRun(dir), ref)
	equal(t, "a digest, and --skip-refresh", registry.Requests(), nil)

	registry.Push(testrepo.Chart("app", "1.0.0").With("extra", "x"), nil)
	ref.SkipRefresh = false
	equal(t, "files behind a moved tag", len(resolve(t, newRun(dir), ref).Files), len(first.Files)+1)
	equal(t, "files behind the digest", resolve(t, newRun(""), pinned).Files, first.Files)
}

func TestRegistryLogins(t *testing.T) {
	registry := testrepo.NewRegistry(t, testrepo.Options{TLS: true, Username: "ci", Password: "open-sesame"}, apps("1.0.0")...)
	ref := spec.ChartRef{Name: "oci://" + registry.Host() + "/charts/app", InsecureSkipTLSVerify: true}
	dir := testrepo.Files{
		"config.json": fmt.Sprintf(`{"auths": {%q: {"auth": %q}}}`,
			registry.Host(), base64.StdEncoding.EncodeToString([]byte("ci:open-sesame"))),
		"empty.json":             "",
		"helper/config.json":     fmt.Sprintf(`{"credHelpers": {%q: "test"}}`, registry.Host()),
		"docker-credential-test": "#!/bin/sh\necho '{\"Username\": \"ci\", \"Secret\": \"open-sesame\"}'\n",
	}.Write(t, t.TempDir())
	must(t, os.Chmod(filepath.Join(dir, "docker-credential-test"), 0o700))
	t.Setenv("PATH", dir)
	t.Setenv("HELM_REGISTRY_CONFIG", filepath.Join(dir, "empty.json"))
	wantFailure(t, newRun(""), ref, "username and password")

	for _, repository := range []spec.Repository{
		{Username: "ci", Password: "open-sesame"},
		{RegistryConfig: filepath.Join(dir, "config.json")},
	} {
		repository.URL = registry.Host() + "/elsewhere"
		repository.OCI = true
		repository.CAFile = registry.CAFile
		wantVersion(t, newRun(""), spec.ChartRef{Name: ref.Name, Repositories: []spec.Repository{repository}}, "1.0.0")
	}
	for name, setting := range map[string][2]string{
		"Helm":   {"HELM_REGISTRY_CONFIG", "config.json"},
		"Docker": {"DOCKER_CONFIG", "."},
		"helper": {"DOCKER_CONFIG", "helper"},
	} {
		t.Run(name, func(t *testing.T) {
			if _, err := os.Stat("/bin/sh"); err != nil && name == "helper" {
				t.Skip("the helper is a shell script")
			}
			t.Setenv(setting[0], filepath.Join(dir, setting[1]))
			wantVersion(t, newRun(""), ref, "1.0.0")
		})
	}
}
