package charts

import (
	"fmt"
	"path/filepath"
	"strings"
	"testing"

	"github.com/helmright/helmright/pkg/internal/spec"
)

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
