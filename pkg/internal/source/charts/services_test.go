package charts

import (
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/helmright/helmright/pkg/internal/dev/testrepo"
	"github.com/helmright/helmright/pkg/internal/source/cache"
	"github.com/helmright/helmright/pkg/internal/spec"
)

// indexOf takes the version, URL and digest of each entry of the chart app.
func indexOf(entries ...[3]string) []byte {
	index := []byte("apiVersion: v1\nentries:\n  app:\n")
	for _, e := range entries {
		index = fmt.Appendf(index, "  - {version: %q, urls: [%q], digest: %q}\n", e[0], e[1], e[2])
	}
	return index
}

func TestIndexMayPointIntoARegistry(t *testing.T) {
	registry := testrepo.NewRegistry(t, testrepo.Options{TLS: true, Username: "ci", Password: "open-sesame"}, apps("1.0.0", "2.0.0+up1")...)
	site := testrepo.NewRepository(t, testrepo.Options{})
	place := "oci://" + registry.Host() + "/charts/app"
	site.Put("/index.yaml", indexOf([3]string{"1.0.0", place + ":1.0.0", cache.Digest(nil)}, [3]string{"2.0.0+up1", place, ""}))
	shop := spec.Repository{URL: site.URL, CAFile: registry.CAFile, Username: "ci", Password: "open-sesame"}
	wantFailure(t, newRun(""), fromShop(shop, ""), "username and password")
	shop.PassCredentials = true
	wantVersion(t, newRun(""), fromShop(shop, "^1"), "1.0.0")

	ref := fromShop(spec.Repository{URL: site.URL}, "")
	ref.Repositories = append(ref.Repositories, spec.Repository{
		Name: "registry", URL: registry.Host(), OCI: true, CAFile: registry.CAFile, Username: "ci", Password: "open-sesame",
	})
	wantVersion(t, newRun(""), ref, "2.0.0+up1")
}

func TestWrongDigestServesNoOtherChart(t *testing.T) {
	site := testrepo.NewRepository(t, testrepo.Options{}, apps("1.0.0", "2.0.0")...)
	dir := t.TempDir()
	first := cache.Digest(testrepo.Chart("app", "1.0.0").Archive(t))
	site.Put("/index.yaml", indexOf([3]string{"1.0.0", "app-1.0.0.tgz", first}, [3]string{"2.0.0", "app-2.0.0.tgz", first}))
	shop := spec.Repository{URL: site.URL}
	run := newRun(dir)
	wantFailure(t, run, fromShop(shop, "2.0.0"), "app-2.0.0.tgz has the digest")
	wantVersion(t, run, fromShop(shop, "1.0.0"), "1.0.0")
	wantFailure(t, newRun(dir), fromShop(shop, "2.0.0"), "app-2.0.0.tgz has the digest")
}

func TestCutConnectionsAreMadeUpFor(t *testing.T) {
	var seen sync.Map
	site := testrepo.NewRepository(t, testrepo.Options{Intercept: func(w http.ResponseWriter, r *http.Request) bool {
		if _, again := seen.LoadOrStore(r.URL.Path, true); again {
			return false
		}
		if r.URL.Path != "/index.yaml" {
			_, _ = w.Write(testrepo.Chart("app", "1.0.0").Archive(t)[:100])
			_ = http.NewResponseController(w).Flush()
		}
		panic(http.ErrAbortHandler)
	}}, apps("1.0.0")...)
	wantVersion(t, newRun(""), fromShop(spec.Repository{URL: site.URL}, ""), "1.0.0")
	equal(t, "requests", site.Requests(), []string{"/app-1.0.0.tgz", "/app-1.0.0.tgz", "/index.yaml", "/index.yaml"})
}

func TestRegistryLoginServesItsHostAndPortAlone(t *testing.T) {
	options := testrepo.Options{Username: "ci", Password: "open-sesame"}
	own, stranger := testrepo.NewRegistry(t, options, apps("1.0.0")...), testrepo.NewRegistry(t, options, apps("1.0.0")...)
	refTo := func(registry *testrepo.Registry) spec.ChartRef {
		ref := fromShop(spec.Repository{URL: registry.Host() + "/charts", OCI: true, PlainHTTP: true}, "1.0.0")
		ref.Repositories = append(ref.Repositories, spec.Repository{
			Name: "team", URL: own.Host() + "/team", OCI: true, Username: "ci", Password: "open-sesame",
		})
		return ref
	}
	wantVersion(t, newRun(""), refTo(own), "1.0.0")
	wantFailure(t, newRun(""), refTo(stranger), "username and password")
}

func TestCachedTagIsCheckedWithHead(t *testing.T) {
	for _, hasHead := range []bool{true, false} {
		var pulls atomic.Int32
		registry := testrepo.NewRegistry(t, testrepo.Options{Intercept: func(w http.ResponseWriter, r *http.Request) bool {
			if r.Method == http.MethodGet && strings.Contains(r.URL.Path, "/manifests/") {
				pulls.Add(1)
			}
			refuses := r.Method == http.MethodHead && !hasHead
			if refuses {
				w.WriteHeader(http.StatusMethodNotAllowed)
			}
			return refuses
		}}, apps("1.0.0")...)
		dir := t.TempDir()
		ref := spec.ChartRef{Name: "oci://" + registry.Host() + "/charts/app", Version: "1.0.0", PlainHTTP: true}
		resolve(t, newRun(dir), ref)
		resolve(t, newRun(dir), ref)
		equal(t, fmt.Sprint("one pull, with HEAD ", hasHead), pulls.Load() == 1, hasHead)
	}
}

func TestPluginsOfBothHelmsNeedNotMatchTheDigest(t *testing.T) {
	if _, err := os.Stat("/bin/sh"); err != nil {
		t.Skip("the plugin is a shell script")
	}
	const helm4 = "apiVersion: v1\ntype: getter/v1\nconfig: {protocols: [shelf]}\n"
	for manifest, failure := range map[string]string{
		"command: x\nplatformCommand: [{command: y}]\ndownloaders: [{command: get.sh top, protocols: [shelf]}]": "",
		helm4 + "runtimeConfig: {protocolCommands: [{protocols: [shelf], platformCommand: [{command: wrong.sh}, {os: " +
			runtime.GOOS + ", command: $HELM_PLUGIN_DIR/get.sh, args: [top]}]}]}": "",
		helm4 + "runtime: extism/v1": "WebAssembly",
	} {
		plugins := testrepo.Files{
			"broken/plugin.yaml":   "[",
			"shelf/plugin.yaml":    "name: shelf\n" + manifest,
			"shelf/get.sh":         "#!/bin/sh\ncat \"$HELM_PLUGIN_DIR/$1/${5##*/}\"\n",
			"shelf/top/index.yaml": string(indexOf([3]string{"1.0.0", "app.tgz", cache.Digest(nil)})),
			"shelf/top/app.tgz":    string(testrepo.Chart("app", "1.0.0").Archive(t)),
		}.Write(t, t.TempDir())
		must(t, os.Chmod(filepath.Join(plugins, "shelf/get.sh"), 0o700))
		t.Setenv("HELM_PLUGINS", plugins)
		ref := fromShop(spec.Repository{URL: "shelf://team"}, "")
		if failure == "" {
			wantVersion(t, newRun(t.TempDir()), ref, "1.0.0")
		} else {
			wantFailure(t, newRun(""), ref, failure)
		}
	}
}

func TestBuildMatchesOnlyItself(t *testing.T) {
	site := testrepo.NewRepository(t, testrepo.Options{}, apps("1.0.0+aaa", "1.0.0+bbb")...)
	shop := spec.Repository{URL: site.URL}
	wantVersion(t, newRun(""), fromShop(shop, "=1.0.0+bbb"), "1.0.0+bbb")
	wantVersion(t, newRun(""), fromShop(shop, "1.0.0"), "1.0.0+aaa")
	wantFailure(t, newRun(""), fromShop(shop, "1.0.0+ccc"), "1.0.0+ccc")

	ref := fromShop(shop, "1.0.0+bbb")
	ref.LockFile = filepath.Join(t.TempDir(), "helmfile.lock")
	_, err := WriteLock(ref.LockFile, []Pin{{"app", site.URL, "1.0.0+aaa"}})
	must(t, err)
	wantFailure(t, newRun(""), ref, "helmright deps")

	parent := parentOf(appFrom(site.URL, "1.0.0+bbb")).With("charts/app.tgz", string(testrepo.Chart("app", "1.0.0+aaa").Archive(t)))
	equal(t, "subcharts", subchartsOf(t, resolve(t, newRun(""), inFolder(t, parent))), []string{"app-1.0.0+bbb"})
	wantFailure(t, newRun(""), inFolder(t, parent.With("Chart.lock", "dependencies: ["+appFrom(site.URL, "1.0.0+aaa")+"]")), "helmright deps")
}

func TestNamesakesEachGetTheirOwnChart(t *testing.T) {
	marked := func(version, mark string) testrepo.Files {
		return testrepo.Chart("app", version).With("templates/mark.txt", mark)
	}
	old := testrepo.NewRepository(t, testrepo.Options{}, marked("1.0.0", "old"))
	fresh := testrepo.NewRepository(t, testrepo.Options{}, marked("1.0.0", "fresh"), marked("2.0.0", "fresh"))
	umbrella := func(version string) testrepo.Files {
		return parentOf(fmt.Sprintf("{name: app, alias: a, version: %q, repository: %q}", version, old.URL),
			fmt.Sprintf("{name: app, alias: b, version: %q, repository: %q}", version, fresh.URL))
	}
	wantMarks := func(ref spec.ChartRef) {
		t.Helper()
		output := render(t, resolve(t, newRun(""), ref), nil)
		equal(t, "marks", output["parent/charts/a/templates/mark.txt"]+" "+output["parent/charts/b/templates/mark.txt"], "old fresh")
	}
	ref := inFolder(t, umbrella("*"))
	wantMarks(ref)
	_, err := newRun("").UpdateDependencies(t.Context(), ref)
	must(t, err)
	wantMarks(ref)
	must(t, os.Remove(filepath.Join(ref.Path, "Chart.lock")))
	wantMarks(ref)

	ref = inFolder(t, umbrella("1.0.0").With("charts/app-1.0.0.tgz", string(marked("1.0.0", "old").Archive(t))))
	wantFailure(t, newRun(""), ref, "cannot tell them apart")
	if _, err := newRun("").UpdateDependencies(t.Context(), ref); err == nil {
		t.Error("two charts were saved as one file")
	}

	// What the release file adds must not take the place of the chart's own dependency.
	ref = inFolder(t, parentOf(fmt.Sprintf("{name: app, alias: a, version: '*', repository: %q}", old.URL)))
	ref.Dependencies = []spec.Dependency{{Chart: "./app", Alias: "b", Path: inFolder(t, marked("2.0.0", "fresh")).Path}}
	wantMarks(ref)
	ref.Dependencies[0].Path = inFolder(t, marked("1.0.0", "fresh")).Path
	wantFailure(t, newRun(""), ref, "cannot tell them apart")
}

func TestLockFilesHoldNoSecret(t *testing.T) {
	const token = "open-sesame"
	site := testrepo.NewRepository(t, testrepo.Options{Intercept: func(_ http.ResponseWriter, r *http.Request) bool {
		r.URL.Path = strings.TrimPrefix(r.URL.Path, "/"+token)
		return false
	}}, apps("1.0.0")...)
	address := site.URL + "/" + token
	refs := map[string]spec.ChartRef{}
	for secret, want := range map[string]string{token: site.URL + "/***", address: "http://***/***"} {
		run := newRun("")
		ref := fromShop(spec.Repository{URL: address}, "^1")
		run.HoldsSecret = func(text any) bool { return strings.Contains(fmt.Sprint(text), secret) }
		ref.LockFile = filepath.Join(t.TempDir(), "helmfile.lock")
		pin, _, err := run.Pin(t.Context(), ref, false)
		must(t, err)
		equal(t, "the entry", pin, Pin{"app", want, "1.0.0"})
		_, err = WriteLock(ref.LockFile, []Pin{{"app", "https://mirror.example.test/", "1.0.5"}, pin})
		must(t, err)
		refs[secret] = ref

		local := inFolder(t, parentOf(appFrom("@shop", "^1")))
		local.Repositories = ref.Repositories
		_, err = run.UpdateDependencies(t.Context(), local)
		must(t, err)
		equal(t, "the secret in Chart.lock", strings.Contains(readTree(t, local.Path)["Chart.lock"], token), false)
		resolve(t, run, local)
	}
	site.Publish(testrepo.Chart("app", "1.1.0"))
	for _, ref := range refs {
		wantVersion(t, newRun(""), ref, "1.0.0")
	}
}
