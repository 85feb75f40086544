package charts

import (
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/helmright/helmright/pkg/internal/dev/testrepo"
	"github.com/helmright/helmright/pkg/internal/spec"
)

func TestRangesTakeOnlyStrictTags(t *testing.T) {
	registry := testrepo.NewRegistry(t, testrepo.Options{}, apps("1.0.0", "1.1.0", "v1.4.0", "v2.0.0")...)
	registry.PushImage("app", "2024.01.15")
	ref := func(version string) spec.ChartRef {
		return spec.ChartRef{Name: "oci://" + registry.Host() + "/charts/app", Version: version, PlainHTTP: true}
	}
	run := newRun("")
	for version, want := range map[string]string{"": "1.1.0", "^1.0.0": "1.1.0", "^v1.0.0": "v1.4.0", "v2.0.0": "v2.0.0"} {
		wantVersion(t, run, ref(version), want)
	}
	wantFailure(t, run, ref("^2"), "write ^v2.0.0")
	for version, want := range map[string]string{"1.0.0": "1.1.0", "v1.4.0": "v2.0.0"} {
		newer, err := run.FindNewer(t.Context(), ref(version), UpdatePolicy{Level: Major})
		must(t, err)
		equal(t, "newer than "+version, newer.Latest, want)
	}
}

func TestChartIsFoundInAnIndex(t *testing.T) {
	registry := testrepo.NewRegistry(t, testrepo.Options{}, apps("1.0.0")...)
	registry.PushImage("app", "image")
	registry.PushIndex("app", "inner", "image", "1.0.0")
	registry.PushIndex("app", "1.0.0", "image", "inner")
	registry.PushIndex("app", "2.0.0", "image")
	dir := t.TempDir()
	ref := spec.ChartRef{Name: "oci://" + registry.Host() + "/charts/app", Version: "1.0.0", PlainHTTP: true}
	wantVersion(t, newRun(dir), ref, "1.0.0")
	registry.Requests()
	wantVersion(t, newRun(dir), ref, "1.0.0")
	equal(t, "a cached index", registry.Requests(), []string{"/v2/charts/app/manifests/1.0.0"})
	ref.Version = "2.0.0"
	wantFailure(t, newRun(dir), ref, "an index with no chart")
}

func TestIndexWithoutETagIsCurrentOnlyAtTheSameTime(t *testing.T) {
	var hoursOld, downloads atomic.Int64
	var index atomic.Value
	now := time.Now()
	site := testrepo.Serve(t, testrepo.Options{}, http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.Method == http.MethodGet {
			downloads.Add(1)
		}
		text, _ := index.Load().(string)
		http.ServeContent(w, r, "index.yaml", now.Add(-time.Duration(hoursOld.Load())*time.Hour), strings.NewReader(text))
	}))
	dir := t.TempDir()
	for _, step := range []struct {
		version       string
		age, requests int64
	}{{"1.0.0", 1, 1}, {"1.0.0", 1, 1}, {"0.9.0", 5, 2}, {"1.1.0", 2, 3}} {
		hoursOld.Store(step.age)
		index.Store("{apiVersion: v1, entries: {app: [{version: " + step.version + ", urls: [app.tgz]}]}}")
		version, err := newRun(dir).newestVersion(t.Context(), fromShop(spec.Repository{URL: site.URL}, ""))
		must(t, err)
		equal(t, "version", version, step.version)
		equal(t, "downloads", downloads.Load(), step.requests)
	}
}

func TestLockKeepsItsVersionLineAndItsOrder(t *testing.T) {
	path := filepath.Join(t.TempDir(), "helmfile.lock")
	lock := func(pins ...Pin) *lockFile {
		t.Helper()
		var uses []LockUse
		for _, pin := range pins {
			uses = append(uses, LockUse{Ref: spec.ChartRef{Version: pin.Version}, Pin: pin})
		}
		arranged, err := newRun("").ArrangeLock(path, uses, false)
		must(t, err)
		_, err = WriteLock(path, arranged)
		must(t, err)
		written, err := readLock(path)
		must(t, err)
		return written
	}
	db, one, two := Pin{"db", "r", "5.0.0"}, Pin{"app", "r", "1.0.0"}, Pin{"app", "r", "2.0.0"}
	equal(t, "a new file's version", lock(db).Version, followedHelmfile)

	must(t, os.WriteFile(path, []byte(`{version: 1.2.3, generated: then, dependencies: [{name: db, repository: r, version: 5.0.0},
  {name: app, repository: r, version: 1.0.0}, {name: app, repository: r, version: 1.0.0}, {name: app, repository: r, version: 2.0.0}]}`),
		0o600))
	equal(t, "with nothing to change", lock(two, one, db).Generated, "then")
	db.Version = "5.1.0"
	moved := lock(two, one, db)
	equal(t, "version", moved.Version, "1.2.3")
	equal(t, "entries", moved.Dependencies, []Pin{db, one, two})
}
