package charts

import (
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/helmright/helmright/pkg/internal/spec"
)

// FuzzScanIndex holds that the scanner either gives up or agrees with the YAML parser, wherever that can read the index.
func FuzzScanIndex(f *testing.F) {
	f.Add("apiVersion: v1\nentries:\n  app:\n  - version: 1.0.0\n    digest: \"00\"\n    urls:\n    - a.tgz\n    - b.tgz\n  db: []\ngenerated: now\n")
	f.Add("entries:\r\n    app:\r\n        - description: |\r\n            version: 9\r\n          urls:\r\n            - 'a.tgz'\r\n          version: v2 # new\r\n")
	f.Add("---\nentries:\n  app:\n  - annotations:\n      version: \"a\n        b\"\n    version: 1.0.0\n    urls: []\n")
	f.Add("entries:\n  app:\n  - a: b\r    version: 1.0.0\n    urls:\n    - a.tgz\n")
	f.Add("entries:\n  app:\n  - version: 1.0.0\n    urls:\n    - a\n     - b\n")
	f.Add("entries:\n  app:\n  - version:1:\n    urls:\n    - a\n")
	f.Add("entries:\n  app:\n  - version: 1.0.0\n    urls:\n    - ''\n    - b\n")
	f.Add(" apiVersion: v1\nentries:\n  app:\n  - version: 1.0.0\n    urls:\n    - a\n")
	f.Fuzz(func(t *testing.T, index string) {
		if condensed, err := condenseIndex([]byte(index)); err == nil {
			_, _ = readCatalog(condensed).find("app", "^1", false)
		}
		got, ok := scanIndex(index)
		want, err := parseIndex([]byte(index))
		unusable := func(e entry) bool { return e.Version == "" || e.URL == "" }
		if got, want = slices.DeleteFunc(byChart(got), unusable), slices.DeleteFunc(want, unusable); ok && err == nil && !slices.Equal(got, want) {
			t.Errorf("scanned %q, parsed %q", got, want)
		}
	})
}

// FuzzLockFile holds that a version which a lock file gives is within the range, and survives being written again.
func FuzzLockFile(f *testing.F) {
	f.Add("version: v1.5.2\ndependencies:\n- name: app\n  repository: https://h.test/***\n  version: 1.0.0+a\ndigest: sha256:0\n", "^1")
	f.Add("\uFEFFdependencies: [{name: team/app, repository: 'oci://h.test', version: &v 2.0.0-rc.1}, {name: app, version: *v}]\r\n", "")
	f.Add("dependencies: [null, {name: app}]", "1.0.0+b")
	f.Fuzz(func(t *testing.T, text, wanted string) {
		lock, err := parseLock([]byte(text))
		if err != nil {
			return
		}
		ref := fromShop(spec.Repository{URL: "https://h.test/team"}, wanted)
		ref.LockFile = filepath.Join(t.TempDir(), "helmfile.lock")
		_, err = WriteLock(ref.LockFile, lock.Dependencies)
		must(t, err)
		if strings.ContainsAny(fmt.Sprint(lock.Dependencies), "\t\n") {
			// The YAML library cannot read all of the multi-line text that it writes, and no name or version has any.
			return
		}
		again, err := readLock(ref.LockFile)
		must(t, err)
		equal(t, "the entries", again.Dependencies, lock.Dependencies)
		if version, err := newRun("").LockedVersion(ref); err == nil && !satisfies(version, wanted) {
			t.Errorf("%q gets %s", wanted, version)
		}
	})
}
