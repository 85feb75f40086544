package deploy_test

import (
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/helmright/helmright/pkg/internal/deploy/importer"
	"github.com/helmright/helmright/pkg/internal/dev/clitest"
	"github.com/helmright/helmright/pkg/internal/dev/testrepo"
)

const (
	echoValues = "apiVersion: v1\nkind: ConfigMap\nmetadata: {name: {{ .Release.Name }}}\n" +
		"data: {json: {{ toJson .Values | quote }}, printed: {{ print .Values | quote }}}\n"
	hashedLogin = "apiVersion: v1\nkind: Secret\nmetadata: {name: {{ .Release.Name }}}\n" +
		"stringData: {hash: {{ .Values.password | default (randAlpha 20) | sha256sum | quote }}}\n"
	awkwardValues = `{text: ["yes", "on", "0755", "1.10", "1e3", "2020-01-02", "{{ .Braces }}", "two\r\nlines\n", "~", ""],
  "y": null, "<<": {"1": 2},
  number: 12345678, small: 0.5, "off": false, nested: {a.b/c: {}, list: []}}`
)

func helmInstall(e *clitest.Env, name, chart string, flags ...string) {
	e.Helper()
	e.Helm(clitest.Helm3, append([]string{"install", name, chart, "--create-namespace"}, flags...)...).Exits(0)
}

// imported maps each imported release to its chart, and the others to "left out".
func imported(rows []importer.Row) map[string]string {
	charts := map[string]string{}
	for _, row := range rows {
		charts[row.Name] = row.Chart
		if !row.Imported {
			charts[row.Name] = "left out"
		}
	}
	return charts
}

func TestAfterImportDiffFindsNoChange(t *testing.T) {
	e := clitest.New(t)
	version := func(number, template string) testrepo.Files {
		return testrepo.Files{"Chart.yaml": "apiVersion: v2\nname: app\nversion: " + number + "\n", "templates/0.yaml": template}
	}
	namesake := testrepo.NewRepository(t, testrepo.Options{}, version("1.0.0", clitest.PVC))
	shop := testrepo.NewRepository(t, testrepo.Options{}, version("1.0.0", echoValues), version("1.1.0", clitest.ConfigMap))
	e.Chart(echoValues)
	e.Write("given.yaml", awkwardValues)
	helmInstall(e, "published", "./app", "-f", "given.yaml")
	e.NamedChart("homemade", echoValues)
	e.Write("homemade/values.yaml", "default: 1\ny: dropped\n")
	helmInstall(e, "numbers", "./homemade", "--set", `a\.b.c[0]=12345678,small=3`)
	helmInstall(e, "twin", "./homemade", "-f", "given.yaml")
	e.NamedChart("homemade", clitest.ConfigMap)
	helmInstall(e, "variant", "./homemade")

	out := filepath.Join(e.Dir, "out")
	rows := listing[importer.Row](e, "import", "-n", e.Namespace, "--output-dir", out, "--repository", "namesake="+namesake.URL,
		"--repository", "shop="+shop.URL)
	e.Equal("charts", imported(rows), map[string]string{
		"published": "shop/app", "numbers": "./charts/homemade-1.0.0", "twin": "./charts/homemade-1.0.0", "variant": "./charts/homemade-1.0.0-2",
	})
	e.Run(0, "diff", "--detailed-exitcode", "-f", filepath.Join(out, "helmfile.yaml")).Says("4 unchanged")
}

func TestImportIsCareful(t *testing.T) {
	e := clitest.New(t)
	e.Chart(hashedLogin)
	helmInstall(e, "login", "./app", "--set", "password=tok-5f2a9c81")
	helmInstall(e, "random", "./app")
	e.Chart(clitest.ConfigMap)
	helmInstall(e, "plain", "./app", "--set", "greeting=public")
	helmInstall(e, "reference", "./app", "--set", "greeting=ref+echo://text")
	e.Write("app/charts/part/Chart.yaml", "apiVersion: v2\nname: part\nversion: 1.0.0\n")
	e.Write("app/charts/part/templates/0.yaml", clitest.PVC)
	helmInstall(e, "umbrella", "./app")

	out := filepath.Join(e.Dir, "out")
	run := func(code int, more ...string) *clitest.Process {
		return e.RunWithoutWrites(code, append([]string{"import", "-n", e.Namespace, "--output-dir", out}, more...)...)
	}
	run(1, "--repository", "https://user:tok-5f2a9c81@example.test").Says("NAME=URL").NeverSays("tok-5f2a9c81")
	run(1, "--repository", "gone="+testrepo.NewRepository(t, testrepo.Options{}).URL+"/missing").Says("repository gone")
	run(1, "-l", "name=umbrella").Says("nothing was written")
	if _, err := os.Stat(out); err == nil {
		t.Error("a failed import made the folder")
	}
	run(1).Says("lack 2 releases").Says("subcharts", "secret reference", "Secret random stringData.hash", "login.yaml holds secret values").
		NeverSays("tok-5f2a9c81")
	var private []string
	e.Must(filepath.Walk(out, func(path string, info fs.FileInfo, err error) error {
		if err == nil && info.Mode().Perm() == 0o600 {
			private = append(private, filepath.Base(path))
		}
		return err
	}))
	e.Equal("private files", strings.Join(private, " "), "login.yaml")
	e.Run(0, "diff", "--detailed-exitcode", "-f", filepath.Join(out, "helmfile.yaml"), "-l", "name!=random").Says("2 unchanged")
	run(1).Says("is not empty")
}

func TestImportFindsChartsInRegistriesAndInHelmsRepositories(t *testing.T) {
	e := clitest.New(t)
	install := func(name string) testrepo.Files {
		e.NamedChart(name, clitest.ConfigMap)
		helmInstall(e, name, "./"+name)
		return testrepo.Files{"Chart.yaml": "apiVersion: v2\nname: " + name + "\nversion: 1.0.0\n", "templates/0.yaml": clitest.ConfigMap}
	}
	registry := testrepo.NewRegistry(t, testrepo.Options{}, install("pushed"))
	added := testrepo.NewRepository(t, testrepo.Options{}, install("added"))
	list := e.Write("repositories.yaml", "repositories: [{name: gone, url: '"+added.URL+"/missing'}, {name: known, url: '"+added.URL+"'}]")
	e.WithEnv("HELM_REPOSITORY_CONFIG="+list).Run(0, "import", "-n", e.Namespace, "--oci-plain-http",
		"--repository", "team="+strings.Replace(registry.URL, "http://", "oci://", 1)+"/charts").
		Says("team/pushed", "known/added", "repository gone")
	e.Run(0, "diff", "--detailed-exitcode", "-f", filepath.Join(e.Dir, "imported", "helmfile.yaml")).Says("2 unchanged")
}
