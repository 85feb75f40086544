//go:build unix

package offline_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/helmright/helmright/pkg/internal/dev/clitest"
)

func TestCreateWritesAllOrNothing(t *testing.T) {
	dir := t.TempDir()
	expect := func(want int, args ...string) {
		t.Helper()
		if _, stderr, code := clitest.RunOffline(t, dir, "", args...); code != want {
			t.Fatalf("%v exits %d, want %d: %s", args, code, want, stderr)
		}
	}
	expect(0, "create", "shop")
	expect(0, "-f", "shop/helmfile.yaml", "print-env")
	file := filepath.Join(dir, "shop", "helmfile.yaml")
	if err := os.Remove(file); err != nil {
		t.Fatal(err)
	}
	expect(1, "create", "shop")
	if _, err := os.Stat(file); err == nil {
		t.Error("one file was written although another exists")
	}
	expect(0, "create", "-o", "shop", "--force")
	expect(3, "-f", file, "list")
	expect(1, "create", "../elsewhere")
}

// The stand-in for the plugin prints its arguments, the values and the suites, and fails on a suite that says so.
const unittestPlugin = `echo "in $HELM_NAMESPACE: $4 $5 $6"; echo "file $3"; cat "$3" "$1"/$5; ls "$1/charts"; ! grep -q failing "$1"/$5`

func TestUnittestGivesThePluginTheChartAndValues(t *testing.T) {
	e := &clitest.Env{T: t, Dir: t.TempDir(), Namespace: "shop"}
	e.Write("plugins/u/run.sh", unittestPlugin)
	e.Write("plugins/u/plugin.yaml", "{name: unittest, command: sh $HELM_PLUGIN_DIR/run.sh}")
	e.NamedChart("sub")
	e.Chart()
	e.Write("app/Chart.yaml",
		"{apiVersion: v2, name: app, version: 1.0.0, dependencies: [{name: sub, version: 1.0.0, repository: 'file://../sub'}]}")
	e.Write("app/.helmignore", "tests/")
	e.Write("app/tests/a_test.yaml", "passing\n")
	e.Releases(clitest.Release("web", "unitTests: [tests], values: [{a: 1}], set: [{name: b, value: two}]"), clitest.Release("untested", ""))
	run := func(want int, texts ...string) string {
		t.Helper()
		stdout, stderr, code := clitest.RunOffline(t, e.Dir, "", "unittest", "--fail-fast")
		for _, text := range texts {
			if code != want || !strings.Contains(stdout+stderr, text) {
				t.Errorf("want exit %d and %q; got %d:\n%s%s", want, text, code, stdout, stderr)
			}
		}
		return stdout
	}
	t.Setenv("HELM_PLUGINS", t.TempDir())
	run(1, "helm plugin install")
	t.Setenv("HELM_PLUGINS", filepath.Join(e.Dir, "plugins"))
	stdout := run(0, "in shop: --file tests/*_test.yaml --failfast", "a: 1\nb: two\npassing\nsub")
	_, rest, _ := strings.Cut(stdout, "\nfile ")
	if file, _, _ := strings.Cut(rest, "\n"); file == "" || fileExists(file) || strings.Contains(stdout, "untested") {
		t.Errorf("the values file %q is left, or a release without tests ran:\n%s", file, stdout)
	}
	e.Write("app/tests/a_test.yaml", "failing\n")
	run(1, "failing", "release shop/web: its unit tests failed")
	e.Web("unitTests: [../sub]")
	run(1, "within the chart")
}

func fileExists(path string) bool {
	_, err := os.Stat(path)
	return err == nil
}
