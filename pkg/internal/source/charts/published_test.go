package charts

import (
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/helmright/helmright/pkg/internal/dev/testrepo"
	"github.com/helmright/helmright/pkg/internal/spec"
)

func TestVersionIsChosenAsHelmDoes(t *testing.T) {
	site := testrepo.NewRepository(t, testrepo.Options{}, apps("1.2.0", "1.10.0", "v0.9.0", "2.0.0-rc.1", "1.2.0+b.7")...)
	run := newRun("")
	for wanted, want := range map[string]string{
		"": "1.10.0", "1.2.0": "1.2.0", "1.2.0+b.7": "1.2.0+b.7", "^1.0.0": "1.10.0", "1.10": "1.10.0",
		"0.9.0": "v0.9.0", "<1": "v0.9.0", "2.0.0-rc.1": "2.0.0-rc.1", ">=1.0.0-0": "2.0.0-rc.1",
	} {
		wantVersion(t, run, fromShop(spec.Repository{URL: site.URL}, wanted), want)
	}
	ref := fromShop(spec.Repository{URL: site.URL + "/"}, "")
	ref.Devel = true
	wantVersion(t, run, ref, "2.0.0-rc.1")
}

func TestMissingChartNamesTheRepositoryAndWhatIsNear(t *testing.T) {
	site := testrepo.NewRepository(t, testrepo.Options{}, apps("1.0.0", "2.0.0", "3.0.0", "4.0.0", "5.0.0", "6.0.0", "7.0.0", "8.0.0")...)
	ref := fromShop(spec.Repository{URL: site.URL}, "~4.5")
	wantFailure(t, newRun(""), ref, "chart shop/app", site.URL, "nearest: 6.0.0, 5.0.0, 4.0.0, 3.0.0, 2.0.0")
	ref.Version = "newest"
	wantFailure(t, newRun(""), ref, "neither a version nor a range", "8.0.0")
	ref.Name = "shop/ap"
	wantFailure(t, newRun(""), ref, site.URL, `no chart "ap" (nearest: app)`)
	ref.Name = "shoq/app"
	wantFailure(t, newRun(""), ref, `no repository "shoq" (known: shop)`)
	ref.Name = "shop/app"
	site.Put("/index.yaml", []byte("<html>Please log in</html>"))
	wantFailure(t, newRun(""), ref, "not the index of a chart repository")
}

func TestEachFileIsFetchedOnceAndThenRevalidated(t *testing.T) {
	var conditional atomic.Int32
	site := testrepo.NewRepository(t, testrepo.Options{Intercept: func(_ http.ResponseWriter, r *http.Request) bool {
		if r.Header.Get("If-None-Match") != "" {
			conditional.Add(1)
		}
		return false
	}}, apps("1.0.0")...)
	dir := t.TempDir()
	resolveMany := func(want string) {
		run := newRun(dir)
		var group sync.WaitGroup
		for i := range 20 {
			ref := fromShop(spec.Repository{URL: site.URL}, fmt.Sprintf(">=0.%d.0", i))
			ref.Dir = fmt.Sprint("/file", i%3)
			group.Go(func() {
				if c, err := run.Resolve(t.Context(), ref); err != nil || c.Version != want {
					t.Errorf("want %s, got an error or another version: %v", want, err)
				}
			})
		}
		group.Wait()
	}
	resolveMany("1.0.0")
	equal(t, "cold", site.Requests(), []string{"/app-1.0.0.tgz", "/index.yaml"})
	resolveMany("1.0.0")
	equal(t, "warm", site.Requests(), []string{"/index.yaml"})
	equal(t, "conditional requests", conditional.Load(), 1)
	site.Publish(testrepo.Chart("app", "1.1.0"))
	resolveMany("1.1.0")
	equal(t, "after a release", site.Requests(), []string{"/app-1.1.0.tgz", "/index.yaml"})
}

func TestChangeWithinOneSecondIsSeen(t *testing.T) {
	second := time.Now().UTC().Format(http.TimeFormat)
	site := testrepo.NewRepository(t, testrepo.Options{Intercept: func(w http.ResponseWriter, r *http.Request) bool {
		w.Header().Set("Date", second)
		w.Header().Set("Last-Modified", second)
		return r.Method == http.MethodHead
	}}, apps("1.0.0")...)
	dir := t.TempDir()
	ref := fromShop(spec.Repository{URL: site.URL}, "")
	wantVersion(t, newRun(dir), ref, "1.0.0")
	site.Publish(testrepo.Chart("app", "1.1.0"))
	wantVersion(t, newRun(dir), ref, "1.1.0")
}

func TestSkipRefreshAsksOnlyForWhatIsMissing(t *testing.T) {
	site := testrepo.NewRepository(t, testrepo.Options{}, apps("1.0.0")...)
	dir := t.TempDir()
	ref := fromShop(spec.Repository{URL: site.URL}, "")
	ref.SkipRefresh = true
	wantVersion(t, newRun(dir), ref, "1.0.0")
	site.Publish(testrepo.Chart("app", "1.1.0"))
	site.Requests()
	wantVersion(t, newRun(dir), ref, "1.0.0")
	equal(t, "requests", site.Requests(), nil)
	ref.Version = "1.1.0"
	wantVersion(t, newRun(dir), ref, "1.1.0")

	site.Close()
	wantVersion(t, newRun(dir), ref, "1.1.0")
	ref.SkipRefresh = false
	wantFailure(t, newRun(dir), ref, "--skip-refresh")
}

func TestDamagedCacheIsFetchedAgain(t *testing.T) {
	site := testrepo.NewRepository(t, testrepo.Options{}, apps("1.0.0")...)
	dir := t.TempDir()
	ref := fromShop(spec.Repository{URL: site.URL}, "")
	want := resolve(t, newRun(dir), ref).Files
	whole := readTree(t, dir)
	for name, content := range whole {
		testrepo.Files{name: content[:len(content)/2]}.Write(t, dir)
		equal(t, "the chart", resolve(t, newRun(dir), ref).Files, want)
		equal(t, "the cache after damage to "+name, readTree(t, dir), whole)
	}
}

func TestCacheThatCannotBeWrittenCostsOnlyTime(t *testing.T) {
	site := testrepo.NewRepository(t, testrepo.Options{}, apps("1.0.0")...)
	file := filepath.Join(t.TempDir(), "file")
	must(t, os.WriteFile(file, nil, 0o600))
	wantVersion(t, newRun(filepath.Join(file, "cache")), fromShop(spec.Repository{URL: site.URL}, ""), "1.0.0")
}

func TestArchiveMustMatchTheIndex(t *testing.T) {
	site := testrepo.NewRepository(t, testrepo.Options{}, apps("1.0.0")...)
	site.Put("/app-1.0.0.tgz", testrepo.Chart("app", "1.0.0").With("extra", "x").Archive(t))
	wantFailure(t, newRun(t.TempDir()), fromShop(spec.Repository{URL: site.URL}, ""), "has the digest")
}

func TestEqualNamesFromTwoRepositoriesStayApart(t *testing.T) {
	run := newRun(t.TempDir())
	for _, greeting := range []string{"one", "two"} {
		site := testrepo.NewRepository(t, testrepo.Options{}, testrepo.Chart("app", "1.0.0").With("values.yaml", "greeting: "+greeting))
		output := render(t, resolve(t, run, fromShop(spec.Repository{URL: site.URL}, "1.0.0")), nil)
		if text := output["app/templates/config.yaml"]; !strings.Contains(text, greeting) {
			t.Errorf("want %s in:\n%s", greeting, text)
		}
	}
}

func TestBusyServerIsAskedAgain(t *testing.T) {
	t.Parallel()
	var count atomic.Int32
	site := testrepo.NewRepository(t, testrepo.Options{Intercept: func(w http.ResponseWriter, _ *http.Request) bool {
		status := map[int32]int{1: http.StatusTooManyRequests, 3: http.StatusBadGateway}[count.Add(1)]
		if status != 0 {
			w.WriteHeader(status)
		}
		return status != 0
	}}, apps("1.0.0")...)
	wantVersion(t, newRun(""), fromShop(spec.Repository{URL: site.URL}, ""), "1.0.0")
	equal(t, "requests", count.Load(), 4)
}

func TestArchiveURL(t *testing.T) {
	site := testrepo.NewRepository(t, testrepo.Options{Username: "ci", Password: "open-sesame"}, apps("1.0.0")...)
	dir := t.TempDir()
	ref := spec.ChartRef{Name: site.URL + "/app-1.0.0.tgz"}
	wantFailure(t, newRun(dir), ref, "401")
	wantVersion(t, newRun(dir), spec.ChartRef{Name: "http://ci:open-sesame@" + site.Host() + "/app-1.0.0.tgz"}, "1.0.0")
	ref.Repositories = []spec.Repository{{Name: "shop", URL: site.URL, Username: "ci", Password: "open-sesame"}}
	site.Put("/app-1.0.0.tgz", testrepo.Chart("app", "1.0.1").Archive(t))
	wantVersion(t, newRun(dir), ref, "1.0.1")
	ref.ForceGoGetter = true
	wantFailure(t, newRun(dir), ref, "handed to go-getter")
}

func TestRepositoryOfAnotherFileOrOfHelm(t *testing.T) {
	site := testrepo.NewRepository(t, testrepo.Options{Username: "ci", Password: "open-sesame"}, apps("1.0.0")...)
	run := newRun("")
	ref := spec.ChartRef{Name: "shop/app"}
	run.Declare([]spec.Repository{{Name: "shop", URL: site.URL, Username: "ci", Password: "open-sesame"}})
	wantVersion(t, run, ref, "1.0.0")

	config := testrepo.Files{
		"repositories.yaml": "repositories:\n- {name: shop, url: '" + site.URL + "', username: ci, password: open-sesame}\n",
	}
	dir := config.Write(t, t.TempDir())
	t.Setenv("HELM_REPOSITORY_CONFIG", filepath.Join(dir, "repositories.yaml"))
	wantVersion(t, newRun(""), ref, "1.0.0")
	equal(t, "Helm's configuration", readTree(t, dir), config)
}

func TestDownloaderPlugin(t *testing.T) {
	if _, err := os.Stat("/bin/sh"); err != nil {
		t.Skip("the plugin is a shell script")
	}
	ref := fromShop(spec.Repository{URL: "shelf://top", Username: "ci", Password: "open-sesame"}, "")
	wantFailure(t, newRun(""), ref, "shelf:// needs a Helm downloader plugin")
	plugins := testrepo.Files{
		"shelf/plugin.yaml": "name: shelf\nversion: 1.0.0\ndownloaders: [{command: get.sh, protocols: [shelf]}]\n",
		"shelf/get.sh": "#!/bin/sh\n[ \"$HELM_PLUGIN_PASSWORD\" = open-sesame ] || { echo locked >&2; exit 1; " +
			"}\ncat \"$HELM_PLUGIN_DIR/${4#shelf://}\"\n",
		"shelf/top/index.yaml":    "apiVersion: v1\nentries:\n  app:\n  - version: 1.0.0\n    urls: [app-1.0.0.tgz]\n",
		"shelf/top/app-1.0.0.tgz": string(testrepo.Chart("app", "1.0.0").Archive(t)),
	}.Write(t, t.TempDir())
	must(t, os.Chmod(filepath.Join(plugins, "shelf/get.sh"), 0o700))
	t.Setenv("HELM_PLUGINS", plugins)
	before := os.Environ()
	wantVersion(t, newRun(""), ref, "1.0.0")
	equal(t, "the environment", os.Environ(), before)
	wantFailure(t, newRun(""), fromShop(spec.Repository{URL: "shelf://top"}, ""), "plugin shelf", "locked")
}
