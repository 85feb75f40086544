package offline_test

import (
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"helm.sh/helm/v3/pkg/chart"
	"helm.sh/helm/v3/pkg/chartutil"

	"github.com/helmright/helmright/pkg/internal/dev/clitest"
)

func exampleDir(t *testing.T, name string) string {
	t.Helper()
	dir, err := filepath.Abs(filepath.Join("../../../../examples", name))
	if err != nil {
		t.Fatal(err)
	}
	return dir
}

func TestEveryExampleLoadsWithoutWarnings(t *testing.T) {
	shallow, _ := filepath.Glob(exampleDir(t, "*/helmfile.yaml*"))
	deep, _ := filepath.Glob(exampleDir(t, "*/*/helmfile.yaml*"))
	if len(shallow) == 0 {
		t.Fatal("found no examples")
	}
	for _, path := range append(shallow, deep...) {
		t.Run(filepath.Base(filepath.Dir(path)), func(t *testing.T) {
			stdout, stderr, code := clitest.RunOffline(t, filepath.Dir(path), "", "list")
			if code != 0 || stderr != "" || strings.Count(stdout, "\n") < 2 {
				t.Errorf("exit %d\n%s%s", code, stdout, stderr)
			}
		})
	}
}

func TestExplainPrintsWhatTheDocsShow(t *testing.T) {
	page, err := os.ReadFile("../../../../docs/values.md")
	if err != nil {
		t.Fatal(err)
	}
	shown := regexp.MustCompile("(?s)\\$ helmright ([^\n]*)\n(.*?)```").FindStringSubmatch(string(page))
	if stdout, stderr, _ := clitest.RunOffline(t, exampleDir(t, "environments"), "", strings.Fields(shown[1])...); stdout != shown[2] {
		t.Errorf("got\n%s%s", stdout, stderr)
	}
}

func TestCompletionOffersEnvironmentsAndReleases(t *testing.T) {
	dir := exampleDir(t, "environments")
	for args, want := range map[string]string{
		"apply -e ":                         "default production",
		"apply -e p":                        "production",
		"-e production diff -l ":            "name=api name=db name=preview",
		"-e production -l stage=x,namesp":   "stage=x,namespace=shop",
		"-f absent.yaml apply --selector n": "",
	} {
		stdout, _, _ := clitest.RunOffline(t, dir, "", append([]string{"__complete"}, strings.Split(args, " ")...)...)
		if got, _, _ := strings.Cut(stdout, ":"); strings.Join(strings.Fields(got), " ") != want {
			t.Errorf("%q: got %q, want %q", args, got, want)
		}
	}
}

func TestSecretsOfTheFileAreMaskedWhereTheyAreNotTheJob(t *testing.T) {
	dir := t.TempDir()
	text := `
environments: {default: {secrets: [{token: state-secret-1}]}}
repositories: [{name: r, url: "https://charts.invalid", password: repo-secret-2}]
releases: [{name: a, chart: ./absent, secrets: [{pin: 7}], valuesTemplate: [{url: "x/{{ .Values.token }}"}]}]
`
	if err := os.WriteFile(filepath.Join(dir, "helmfile.yaml"), []byte(text), 0o644); err != nil {
		t.Fatal(err)
	}
	for _, args := range []string{"build", "print-env", "print-env --output json", "explain"} {
		stdout, stderr, code := clitest.RunOffline(t, dir, "", strings.Fields(args)...)
		if code != 0 || strings.Contains(stdout+stderr, "-secret-") || args == "explain" && !strings.Contains(stdout, "pin: (secret)") {
			t.Errorf("%s: exit %d\n%s%s", args, code, stdout, stderr)
		}
		stdout, _, _ = clitest.RunOffline(t, dir, "", strings.Fields(args+" --show-secrets")...)
		if !strings.Contains(stdout, "state-secret-1") {
			t.Errorf("%s --show-secrets:\n%s", args, stdout)
		}
	}
}

func TestLintKeepsAChartsTokenToItself(t *testing.T) {
	archive, err := chartutil.Save(&chart.Chart{Metadata: &chart.Metadata{APIVersion: "v2", Name: "app", Version: "1.0.0"}}, t.TempDir())
	if err != nil {
		t.Fatal(err)
	}
	server := httptest.NewServer(http.FileServer(http.Dir(filepath.Dir(archive))))
	defer server.Close()
	file := "releases: [{name: a, chart: '" + server.URL + "/app-1.0.0.tgz?private_token=hunter2'}]"
	stdout, stderr, _ := clitest.RunOffline(t, t.TempDir(), file, "-f", "-", "lint")
	if !strings.Contains(stdout, "==> Linting a") || strings.Contains(stdout+stderr, "hunter2") {
		t.Errorf("got\n%s%s", stdout, stderr)
	}
}
