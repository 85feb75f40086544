package charts

import (
	"encoding/json"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/helmright/helmright/pkg/internal/dev/testrepo"
	"github.com/helmright/helmright/pkg/internal/spec"
)

func parentOf(dependencies ...string) testrepo.Files {
	return testrepo.Chart("parent", "1.0.0", "dependencies: ["+strings.Join(dependencies, ", ")+"]")
}

func appFrom(repository, version string) string {
	return "{name: app, version: '" + version + "', repository: '" + repository + "'}"
}

func TestLocalChartTouchesNoCacheAndHonoursHelmignore(t *testing.T) {
	cacheDir := filepath.Join(t.TempDir(), "cache")
	c := resolve(t, newRun(cacheDir), inFolder(t, testrepo.Chart("app", "1.0.0").With(".helmignore", "*.bak\n").With("templates/old.bak",
		"{{")))
	equal(t, "templates", slices.Collect(maps.Keys(render(t, c, nil))), []string{"app/templates/config.yaml"})
	if _, err := os.Stat(cacheDir); err == nil {
		t.Error("the cache was created")
	}
}

func TestChartsThatHelmWouldRenderWronglyAreRefused(t *testing.T) {
	incomplete := parentOf(appFrom("https://charts.example.test", "1.0.0"))
	archive := filepath.Join(testrepo.Files{"parent.tgz": string(incomplete.Archive(t))}.Write(t, t.TempDir()), "parent.tgz")
	wantFailure(t, newRun(""), spec.ChartRef{Path: archive}, "parent depends on app")
	wantFailure(t, newRun(""), inFolder(t, testrepo.Chart("top", "1.0.0").With("charts/parent.tgz", string(incomplete.Archive(t)))),
		"parent depends on app")
	wantFailure(t, newRun(""), inFolder(t, parentOf("{name: app, version: 1.0.0}")), "dependency app", "names no repository")
	wantFailure(t, newRun(""), inFolder(t, testrepo.Files{"Chart.yaml": "apiVersion: v3\nname: app\nversion: 1.0.0\n"}), `apiVersion "v3"`)
	wantFailure(t, newRun(""), inFolder(t, testrepo.Files{"templates/a.yaml": "kind: A"}), "no Chart.yaml")
	wantFailure(t, newRun(""), inFolder(t, testrepo.Files{"README.md": "Nothing yet"}), "no Chart.yaml, kustomization or manifests")
	wantFailure(t, newRun(""), spec.ChartRef{Name: "./gone", Dir: t.TempDir()}, "there is no folder or archive")
}

func TestFolderMadeAfterLoadingIsFound(t *testing.T) {
	dir := t.TempDir()
	testrepo.Chart("app", "1.0.0").Write(t, filepath.Join(dir, "built", "app"))
	wantVersion(t, newRun(""), spec.ChartRef{Name: "built/app", Dir: dir}, "1.0.0")
}

func TestFolderIsReadAgainOnlyAfterAHookThatMayChangeIt(t *testing.T) {
	run := newRun("")
	plain := inFolder(t, testrepo.Chart("app", "1.0.0"))
	wantVersion(t, run, plain, "1.0.0")
	testrepo.Chart("app", "1.1.0").Write(t, plain.Path)
	wantVersion(t, run, plain, "1.0.0")
	run.ForgetLocal()
	wantVersion(t, run, plain, "1.1.0")
}

func TestDependenciesAreFetchedWithoutChangingTheFolder(t *testing.T) {
	site := testrepo.NewRepository(t, testrepo.Options{Username: "ci", Password: "open-sesame"}, apps("1.0.0", "1.1.0", "2.0.0")...)
	registry := testrepo.NewRegistry(t, testrepo.Options{}, apps("1.5.0")...)
	vendored := func(version string) string { return string(testrepo.Chart("app", version).Archive(t)) }
	ranged := parentOf(appFrom(site.URL, "^1"))
	lock := "dependencies: [" + appFrom(site.URL, "1.0.0") + "]"
	for name, c := range map[string]struct {
		files   testrepo.Files
		want    []string
		offline bool
	}{
		"range":         {files: ranged, want: []string{"app-1.1.0"}},
		"by name":       {files: parentOf(appFrom("@shop", "^1")), want: []string{"app-1.1.0"}},
		"registry":      {files: parentOf(appFrom("oci://"+registry.Host()+"/charts", "^1")), want: []string{"app-1.5.0"}, offline: true},
		"locked":        {files: ranged.With("Chart.lock", lock), want: []string{"app-1.0.0"}},
		"present":       {files: ranged.With("charts/app-1.0.0.tgz", vendored("1.0.0")), want: []string{"app-1.0.0"}, offline: true},
		"too old":       {files: ranged.With("charts/app-0.9.0.tgz", vendored("0.9.0")), want: []string{"app-1.1.0"}},
		"not as locked": {files: ranged.With("Chart.lock", lock).With("charts/app-1.1.0.tgz", vendored("1.1.0")), want: []string{"app-1.0.0"}},
		"unlisted": {
			files: ranged.With("charts/old-1.0.0.tgz", string(testrepo.Chart("old", "1.0.0").Archive(t))), want: []string{"app-1.1.0"},
		},
		"two versions": {
			files: parentOf(appFrom(site.URL, "^1"), "{name: app, alias: next, version: ^2, repository: '@shop'}"),
			want:  []string{"app-2.0.0", "app-1.1.0"},
		},
	} {
		ref := inFolder(t, c.files)
		ref.PlainHTTP = true
		ref.Repositories = []spec.Repository{{Name: "shop", URL: site.URL + "/", Username: "ci", Password: "open-sesame"}}
		equal(t, name, subchartsOf(t, resolve(t, newRun(""), ref)), c.want)
		equal(t, name+": the folder", readTree(t, ref.Path), c.files)
		equal(t, name+": offline", len(site.Requests()) == 0, c.offline)
	}
	wantFailure(t, newRun(""), inFolder(t, parentOf(appFrom(site.URL, "^2")).With("Chart.lock", lock)), "lock file", "helmright deps")
}

func TestSkipDepsUsesNoNetwork(t *testing.T) {
	site := testrepo.NewRepository(t, testrepo.Options{}, apps("1.0.0")...)
	dir := t.TempDir()
	ref := inFolder(t, parentOf(appFrom(site.URL, "^1")))
	skipping := ref
	skipping.SkipDeps = true
	wantFailure(t, newRun(dir), skipping, "dependency app", "--skip-deps")
	equal(t, "requests", site.Requests(), nil)
	resolve(t, newRun(dir), ref)
	site.Close()
	equal(t, "from the cache", subchartsOf(t, resolve(t, newRun(dir), skipping)), []string{"app-1.0.0"})
}

func TestFolderDependencies(t *testing.T) {
	stale := testrepo.Chart("app", "1.0.0").With("values.yaml", "greeting: stale")
	ref := inFolder(t, parentOf(appFrom("file://../lib", "1.0.0")).With("charts/app-1.0.0.tgz", string(stale.Archive(t))))
	root := filepath.Dir(ref.Path)
	testrepo.Chart("app", "1.0.0", "dependencies: [{name: base, version: '*', repository: 'file://../base'}]").Write(t,
		filepath.Join(root, "lib"))
	testrepo.Chart("base", "3.0.0").Write(t, filepath.Join(root, "base"))
	c := resolve(t, newRun(""), ref)
	equal(t, "subcharts", subchartsOf(t, c), []string{"app-1.0.0", "base-3.0.0"})
	if text := render(t, c, nil)["parent/charts/app/templates/config.yaml"]; !strings.Contains(text, "hello") {
		t.Errorf("the copy under charts/ was used:\n%s", text)
	}
	testrepo.Chart("base", "3.0.0", "dependencies: ["+appFrom("file://../lib", "1.0.0")+"]").Write(t, filepath.Join(root, "base"))
	wantFailure(t, newRun(""), ref, "depends on itself")
}

func TestAdHocDependencies(t *testing.T) {
	site := testrepo.NewRepository(t, testrepo.Options{}, testrepo.Chart("app", "1.0.0"), testrepo.Chart("cache", "2.0.0"))
	run := newRun("")
	ref := fromShop(spec.Repository{URL: site.URL}, "")
	plain := ref
	ref.Dependencies = []spec.Dependency{
		{Chart: "shop/cache", Version: "^2"},
		{Chart: "shop/cache", Alias: "spare"},
		{Chart: "./extra", Path: inFolder(t, testrepo.Chart("extra", "0.1.0")).Path},
	}
	output := render(t, resolve(t, run, ref), map[string]any{"cache": map[string]any{"enabled": false}})
	equal(t, "templates", slices.Sorted(maps.Keys(output)), []string{
		"app/charts/extra/templates/config.yaml", "app/charts/spare/templates/config.yaml", "app/templates/config.yaml",
	})
	equal(t, "the same chart without them", subchartsOf(t, resolve(t, run, plain)), nil)
}

func TestLoadGivesIndependentCopiesAlsoAfterJSON(t *testing.T) {
	sub := testrepo.Chart("app", "1.0.0").With("values.yaml", "greeting: hello\nshared: {greeting: imported}")
	files := parentOf("{name: app, version: 1.0.0, alias: web, condition: web.enabled, import-values: [{child: shared, parent: .}]}").
		With("charts/app-1.0.0.tgz", string(sub.Archive(t))).With("values.yaml", "")
	original := resolve(t, newRun(""), inFolder(t, files))
	text, err := json.Marshal(original)
	must(t, err)
	restored := &Chart{}
	must(t, json.Unmarshal(text, restored))

	want := render(t, original, nil)
	if !strings.Contains(want["parent/templates/config.yaml"], "imported") || len(want) != 2 {
		t.Fatalf("the first render is wrong: %v", want)
	}
	for _, c := range []*Chart{original, restored} {
		equal(t, "without the subchart", len(render(t, c, map[string]any{"web": map[string]any{"enabled": false}})), 1)
		equal(t, "a later render", render(t, c, nil), want)
	}
}

func TestUpdateDependencies(t *testing.T) {
	site := testrepo.NewRepository(t, testrepo.Options{}, apps("1.0.0")...)
	ref := inFolder(t, parentOf(appFrom(site.URL, "^1"), "{name: base, version: '*', repository: 'file://../base'}"))
	testrepo.Chart("base", "3.0.0").Write(t, filepath.Join(ref.Path, "../base"))
	update := func() testrepo.Files {
		_, err := newRun("").UpdateDependencies(t.Context(), ref)
		must(t, err)
		return readTree(t, ref.Path)
	}
	equal(t, "a second lock", update()["Chart.lock"], update()["Chart.lock"])
	site.Publish(testrepo.Chart("app", "1.1.0"))
	equal(t, "files", slices.Sorted(maps.Keys(update())), []string{
		"Chart.lock", "Chart.yaml", "charts/app-1.1.0.tgz", "charts/base-3.0.0.tgz", "templates/config.yaml", "values.yaml",
	})
	site.Close()
	equal(t, "subcharts", subchartsOf(t, resolve(t, newRun(""), ref)), []string{"app-1.1.0", "base-3.0.0"})
}

func TestUnpackReplacesNothing(t *testing.T) {
	files := testrepo.Chart("app", "1.0.0")
	dir := filepath.Join(t.TempDir(), "out")
	c := resolve(t, newRun(""), inFolder(t, files))
	must(t, c.Unpack(dir))
	must(t, c.Unpack(dir))
	edited := files.With("values.yaml", "greeting: mine")
	if err := c.Unpack(edited.Write(t, dir)); err == nil {
		t.Error("an edited folder is taken for the chart")
	}
	equal(t, "the folder", readTree(t, dir), edited)
}
