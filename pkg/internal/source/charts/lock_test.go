package charts

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/helmright/helmright/pkg/internal/dev/testrepo"
	"github.com/helmright/helmright/pkg/internal/spec"
)

func TestLockFileOfHelmfileIsKeptTo(t *testing.T) {
	site := testrepo.NewRepository(t, testrepo.Options{}, apps("1.0.0", "1.1.0", "2.0.0", "2.1.0")...)
	lock := "\uFEFFversion: v1.5.2\r\ndependencies:\r\n" +
		"  - {name: app, repository: 'https://mirror.example.test', version: 1.0.0}\r\n" +
		"  - {name: app, repository: 'https://mirror.example.test', version: 2.0.0}\r\n" +
		"digest: sha256:0\r\ngenerated: \"2026-01-01T00:00:00Z\"\r\n"
	ref := fromShop(spec.Repository{URL: site.URL}, "")
	ref.LockFile = filepath.Join(testrepo.Files{"helmfile.lock": lock}.Write(t, t.TempDir()), "helmfile.lock")
	for wanted, want := range map[string]string{"": "1.0.0", "^1": "1.0.0", "^2": "2.0.0"} {
		ref.Version = wanted
		wantVersion(t, newRun(""), ref, want)
	}
	ref.Version = "^2.1"
	wantFailure(t, newRun(""), ref, "helmfile.lock has 1.0.0, 2.0.0", "helmright deps")
	wantVersion(t, newRun(""), spec.ChartRef{Name: site.URL + "/app-2.1.0.tgz", LockFile: ref.LockFile}, "2.1.0")
	ref.Name = "shop/other"
	wantFailure(t, newRun(""), ref, "helmfile.lock does not list it")
}

func TestEveryRangeGetsItsOwnPinBack(t *testing.T) {
	site := testrepo.NewRepository(t, testrepo.Options{Username: "ci", Password: "open-sesame"}, apps("1.0.0", "1.2.0", "1.10.0", "2.0.0")...)
	registry := testrepo.NewRegistry(t, testrepo.Options{}, apps("1.5.0", "3.0.0")...)
	path := filepath.Join(t.TempDir(), "helmfile.lock")
	want := map[*spec.ChartRef]string{}
	for wanted, version := range map[string]string{"1.0.0": "1.0.0", "~1.2": "1.2.0", "^1": "1.10.0", "": "2.0.0"} {
		want[new(fromShop(spec.Repository{URL: "http://ci:open-sesame@" + site.Host()}, wanted))] = version
	}
	want[new(fromShop(spec.Repository{URL: registry.Host() + "/charts", OCI: true, PlainHTTP: true}, "^1"))] = "1.5.0"
	var pins []Pin
	for ref := range want {
		ref.LockFile = path
		pin, _, err := newRun("").Pin(t.Context(), *ref, false)
		must(t, err)
		pins = append(pins, pin)
	}
	slices.SortFunc(pins, comparePins)
	for _, wantChange := range []bool{true, false} {
		changed, err := WriteLock(path, pins)
		must(t, err)
		equal(t, "changed", changed, wantChange)
	}
	site.Publish(testrepo.Chart("app", "1.11.0"))
	for ref, version := range want {
		wantVersion(t, newRun(""), *ref, version)
	}
	if text, err := os.ReadFile(path); err != nil || strings.Contains(string(text), "open-sesame") {
		t.Errorf("the lock file is missing or holds the password: %v\n%s", err, text)
	}
}

func TestPinIsNotCopiedFromAnotherRepository(t *testing.T) {
	site := testrepo.NewRepository(t, testrepo.Options{}, apps("1.0.0", "2.0.0")...)
	other := spec.Repository{Name: "other", URL: "https://other.example.test/"}
	for name, c := range map[string]struct {
		locked Pin
		want   string
		warns  bool
	}{
		"its own":             {Pin{"app", site.URL, "1.0.0"}, "1.0.0", false},
		"a mirror's":          {Pin{"app", "https://mirror.example.test", "1.0.0"}, "1.0.0", false},
		"one that it has not": {Pin{"app", "https://mirror.example.test", "1.5.0"}, "2.0.0", false},
		"another's":           {Pin{"app", "https://other.example.test", "1.0.0"}, "2.0.0", true},
	} {
		ref := fromShop(spec.Repository{URL: site.URL}, "")
		ref.LockFile = filepath.Join(t.TempDir(), "helmfile.lock")
		ref.Repositories = append(ref.Repositories, other)
		_, err := WriteLock(ref.LockFile, []Pin{c.locked})
		must(t, err)
		run, warnings := loggedRun()
		pin, _, err := run.Pin(t.Context(), ref, true)
		must(t, err)
		equal(t, name, pin, Pin{"app", site.URL, c.want})
		version, err := run.LockedVersion(ref)
		must(t, err)
		equal(t, name+": before deps", version, c.locked.Version)
		equal(t, name+": warns", warnings.Len() > 0, c.warns)
	}
}

func TestChartLockOfAnotherRepositoryIsRefused(t *testing.T) {
	const home, fork = "https://charts.example.test", "https://fork.example.test"
	vendoredFrom := func(locked, declared string) spec.ChartRef {
		ref := inFolder(t, parentOf(appFrom(declared, "^1")).With("Chart.lock", "dependencies: ["+appFrom(locked, "1.0.0")+"]").
			With("charts/app-1.0.0.tgz", string(testrepo.Chart("app", "1.0.0").Archive(t))))
		ref.Repositories = []spec.Repository{{Name: "shop", URL: home}, {Name: "fork", URL: fork}}
		return ref
	}
	for _, same := range []string{home + "/", "@shop", "alias:shop", "@unknown"} {
		equal(t, same, subchartsOf(t, resolve(t, newRun(""), vendoredFrom(home, same))), []string{"app-1.0.0"})
	}
	for declared, locked := range map[string]string{fork: home, "@fork": home, "oci://charts.example.test": home, home: "file://../app"} {
		ref := vendoredFrom(locked, declared)
		wantFailure(t, newRun(""), ref, locked, declared, "helmright deps")
		run, warnings := loggedRun()
		ref.SkipDeps = true
		resolve(t, run, ref)
		equal(t, "a warning with skipDeps", strings.Contains(warnings.String(), "helmright deps"), true)
	}
}
