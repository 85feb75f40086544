package offline_test

import (
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/helmright/helmright/pkg/internal/dev/clitest"
	"github.com/helmright/helmright/pkg/internal/dev/testrepo"
)

// folder is a release file with the release "web", whose chart is ./app.
type folder struct{ *clitest.Env }

func newFolder(t *testing.T, templates ...string) folder {
	f := folder{&clitest.Env{T: t, Dir: t.TempDir(), Namespace: "shop"}}
	f.Chart(templates...)
	f.Web("")
	return f
}

// expect runs a command line, split at spaces, and expects its exit code and the phrase in its output, which it returns.
func (f folder) expect(line string, code int, phrase string) string {
	f.Helper()
	stdout, stderr, got := clitest.RunOffline(f.T, f.Dir, "", strings.Fields(line)...)
	if got != code || !strings.Contains(stdout+stderr, phrase) {
		f.Fatalf("%s: got exit %d, want %d and %q:\n%s%s", line, got, code, phrase, stdout, stderr)
	}
	return stdout + stderr
}

func TestFlagChart(t *testing.T) {
	f := newFolder(t, clitest.ConfigMap)
	f.NamedChart("other", clitest.Deployment)
	f.expect("template", 0, "kind: ConfigMap")
	f.expect("template --chart ./other", 0, "kind: Deployment")
}

func TestFlagIsUpgrade(t *testing.T) {
	f := newFolder(t, `{apiVersion: v1, kind: ConfigMap, metadata: {name: "{{ .Release.IsInstall }}-{{ .Release.IsUpgrade }}"}}`)
	f.expect("template", 0, "true-false")
	f.expect("template --is-upgrade", 0, "false-true")
}

func TestFlagSkipSchemaValidation(t *testing.T) {
	f := newFolder(t, clitest.ConfigMap)
	f.Write("app/values.schema.json", `{"type": "object", "required": ["licence"]}`)
	for _, command := range []string{"template", "lint"} {
		f.expect(command, 1, "licence")
		f.expect(command+" --skip-schema-validation", 0, "web")
	}
}

func TestFlagStrict(t *testing.T) {
	f := newFolder(t, "apiVersion: v1\nkind: ConfigMap\nmetadata: {name: Not_A_Name}\n")
	f.expect("lint", 0, "Not_A_Name")
	f.expect("lint --strict", 1, "Not_A_Name")
}

func TestFlagWithSubcharts(t *testing.T) {
	f := newFolder(t, clitest.ConfigMap)
	// The subchart renders only with the value that its parent gives it.
	f.Write("app/values.yaml", "part: {image: {tag: one}}")
	f.Write("app/charts/part/Chart.yaml", "{apiVersion: v2, name: part, version: 1.0.0}")
	f.Write("app/charts/part/templates/a.yaml", "apiVersion: v1\nkind: ConfigMap\nmetadata: {name: {{ .Values.image.tag }} }\n")
	f.Write("app/Chart.yaml", "{apiVersion: v2, name: app, version: 1.0.0, dependencies: [{name: part, version: 1.0.0}]}")
	f.expect("lint", 0, "web")
	f.expect("lint --with-subcharts", 1, ".Values.image.tag")
}

func TestFlagSkipChartsOfList(t *testing.T) {
	f := newFolder(t)
	f.Write("helmfile.yaml", "hooks: [{events: [prepare], command: touch, args: [prepared]}]\nreleases:\n"+clitest.Release("web", ""))
	marker := filepath.Join(f.Dir, "prepared")
	f.expect("list --skip-charts", 0, "web")
	f.Equal("whether the hook ran", fileExists(marker), false)
	f.expect("list", 0, "web")
	f.Equal("whether the hook ran without the flag", fileExists(marker), true)
}

func TestFlagDebugPlugin(t *testing.T) {
	f := newFolder(t)
	f.Write("plugins/u/plugin.yaml", "{name: unittest, command: echo}")
	f.Write("app/tests/a_test.yaml", "")
	f.Web("unitTests: [tests]")
	t.Setenv("HELM_PLUGINS", filepath.Join(f.Dir, "plugins"))
	f.expect("unittest --debug-plugin", 0, "--debugPlugin")
	f.Equal("whether the plugin debugs without the flag", strings.Contains(f.expect("unittest", 0, "--file"), "--debugPlugin"), false)
}

func TestFlagRepoRetries(t *testing.T) {
	f := newFolder(t)
	server := testrepo.Serve(t, testrepo.Options{}, http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		w.WriteHeader(http.StatusServiceUnavailable)
	}))
	f.Write("helmfile.yaml", "repositories: [{name: shop, url: "+server.URL+"}]\nreleases: [{name: web, chart: shop/app}]")
	for retries, requests := range map[string]int{"0": 1, "1": 2} {
		f.expect("template --repo-retries "+retries, 1, "503")
		f.Equal("the requests with --repo-retries "+retries, len(server.Requests()), requests)
	}
}

func TestFlagSkipRepos(t *testing.T) {
	f := newFolder(t)
	t.Setenv("HELMRIGHT_CACHE_HOME", t.TempDir())
	repository := testrepo.NewRepository(t, testrepo.Options{}, testrepo.Chart("app", "1.0.0"))
	f.Write("helmfile.yaml", "repositories: [{name: shop, url: "+repository.URL+"}]\nreleases: [{name: web, chart: shop/app}]")
	locks := func(line, version string) {
		t.Helper()
		f.expect(line, 0, "")
		lock, err := os.ReadFile(filepath.Join(f.Dir, "helmfile.lock"))
		f.Must(err)
		if !strings.Contains(string(lock), "version: "+version) {
			t.Fatalf("%s did not lock %s:\n%s", line, version, lock)
		}
	}
	locks("deps", "1.0.0")
	repository.Publish(testrepo.Chart("app", "1.1.0"))
	locks("deps --skip-repos", "1.0.0")
	locks("deps", "1.1.0")
}
