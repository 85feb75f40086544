package offline_test

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/helmright/helmright/pkg/internal/dev/clitest"
	"github.com/helmright/helmright/pkg/internal/dev/testrepo"
	"github.com/helmright/helmright/pkg/internal/inspect"
	"github.com/helmright/helmright/pkg/internal/source/secrets"
)

func (f folder) read(name string) string {
	content, err := os.ReadFile(filepath.Join(f.Dir, name))
	f.Must(err)
	return string(content)
}

func TestOutdatedCheckFindsWhatANewerChartBreaks(t *testing.T) {
	const server = `{apiVersion: apps/v1, kind: Deployment, metadata: {name: web, labels: {salt: {{ randAlpha 9 }}}}, spec: {
  selector: {matchLabels: {app: a}}, template: {spec: {containers: [{name: main, image: "app:{{ .Values.image.tag }}"}]}}}}`
	const claim = "{apiVersion: v1, kind: PersistentVolumeClaim, metadata: {name: data}}"
	present := testrepo.Files{"templates/server.yaml": server, "templates/claim.yaml": claim, "values.yaml": "image: {tag: theirs}"}
	edited := func(from, to string) testrepo.Files {
		return present.With("templates/server.yaml", strings.Replace(server, from, to, 1))
	}
	newer := map[string]testrepo.Files{
		"harmless":  present,
		"renamed":   edited(".Values.image.tag", `.Values.tag | default "theirs"`),
		"opaque":    edited(".Values.image.tag", `(deepCopy .).Values.tag`).With("values.yaml", "tag: theirs"),
		"demanding": edited(".Values.image.tag", `print .Values.image.tag (required "say which" .Values.edition)`),
		"selecting": edited("app: a", "app: b"),
		"dropping":  present.With("templates/claim.yaml", ""),
		"defining":  present.With("crds/a.yaml", "{apiVersion: apiextensions.k8s.io/v1, kind: CustomResourceDefinition, metadata: {name: a}}"),
	}
	f := newFolder(t)
	site := testrepo.NewRepository(t, testrepo.Options{})
	file := fmt.Sprintf("repositories: [{name: site, url: %q}]\nreleases:\n", site.URL)
	for name, files := range newer {
		site.Publish(present.With("Chart.yaml", testrepo.Chart(name, "1.0.0")["Chart.yaml"]))
		site.Publish(files.With("Chart.yaml", testrepo.Chart(name, "2.0.0")["Chart.yaml"]))
		file += fmt.Sprintf("  - {name: %s, chart: site/%[1]s, version: 1.0.0, values: [values.yaml]}\n", name)
	}
	f.Write("helmfile.yaml", file)
	f.Write("values.yaml", "neverRead: 1\nimage: {tag: ours, neverRead: 1}\n")

	f.expect("outdated --check --report markdown", 0, "values.yaml:2: it no longer reads the value image")
	stdout, stderr, _ := clitest.RunOffline(t, f.Dir, "", "outdated", "--check", "--write", "--report", "json")
	var rows []inspect.OutdatedRelease
	if err := json.Unmarshal([]byte(stdout), &rows); err != nil {
		t.Fatal(err, stderr)
	}
	got := map[string]string{}
	for _, row := range rows {
		got[row.Name] = row.Written
		for _, finding := range row.Findings {
			got[row.Name] += " " + finding.Rule
		}
	}
	want := map[string]string{
		"harmless": "2.0.0", "defining": "2.0.0 crds",
		"renamed": " unused-value image", "opaque": " unused-value image",
		"demanding": " does-not-render", "selecting": " immutable", "dropping": " destroys-data",
	}
	if difference := cmp.Diff(want, got); difference != "" {
		t.Error(difference)
	}
	f.Equal("the versions that were written", strings.Count(f.read("helmfile.yaml"), "2.0.0"), 2)
}

func TestStateValueIsFollowedToItsFile(t *testing.T) {
	f := newFolder(t)
	site := testrepo.NewRepository(t, testrepo.Options{})
	for _, version := range []string{"0.1.0", "0.1.1", "0.2.0"} {
		site.Publish(testrepo.Chart("app", version))
	}
	f.Must(os.Remove(filepath.Join(f.Dir, "helmfile.yaml")))
	const versions = "\ufeffword: hi\r\nversions:\r\n  web: \"0.1.0\" # pinned\r\n"
	f.Write("trial.yaml", versions)
	f.Write("live.yaml", versions)
	f.Write("helmfile.yaml.gotmpl", `values: [{versions: {web: 0.1.0}}]
environments: {trial: {values: [trial.yaml]}, live: {values: [live.yaml]}}
---
repositories: [{name: site, url: "`+site.URL+`"}]
releases:
  - name: web
    chart: site/app
    version: {{ .Values.versions.web | quote }}
    values:
      - greeting: {{ .Values | get "word" "" }}
        plain: {{ .Values.versions.web }}
`)
	explained := f.expect("-e trial explain", 0, "from the state value versions.web, set at trial.yaml:3")
	f.Equal("the values that are followed", strings.Count(explained, "from the state value"), 1)

	// Below 1.0.0, a new minor version is a major step.
	f.expect("-e trial outdated --write --level minor", 0, "0.1.1")
	f.Equal("the environment's file", f.read("trial.yaml"), strings.Replace(versions, "0.1.0", "0.1.1", 1))
	f.Equal("the other environment's file", f.read("live.yaml"), versions)
}

func TestLintForAVersionOfKubernetes(t *testing.T) {
	f := newFolder(t, `{apiVersion: batch/v1beta1, kind: CronJob, metadata: {name: tick, annotations: {helm.sh/hook: pre-install}}}`)
	f.expect("lint", 0, "0 chart(s) failed")
	f.expect("lint --kube-version 1.24", 0, "has deprecated since 1.21; use batch/v1")
	f.expect("lint --kube-version 1.24 --strict", 1, "[WARNING]")
	f.expect("lint --kube-version 1.25", 1, "CronJob tick has the API batch/v1beta1, which Kubernetes has not served since 1.25")
	f.expect("lint --kube-version soon", 1, "is not a version")
	f.Write("app/Chart.yaml", "{apiVersion: v2, name: app, version: 1.0.0, kubeVersion: '>=1.23'}")
	f.expect("lint --kube-version 1.20", 1, "the chart needs Kubernetes >=1.23")
}

func TestFilesCanBeReadWithoutTheirSecrets(t *testing.T) {
	f := newFolder(t, `{apiVersion: v1, kind: ConfigMap, metadata: {name: all}, data: {all: {{ toJson .Values | quote }}}}`)
	f.Write("secrets.yaml", "db: {word: 'ENC[AES256_GCM,data:x,type:str]', port: 'ENC[AES256_GCM,data:x,type:int]'}\nsops: {mac: x}\n")
	f.Web(`secrets: [secrets.yaml], values: [{word: "ref+vault://a#/b", "ref+vault://map": {}}, "ref+vault://whole"]`)
	f.expect("template", 1, "--skip-secrets")
	want := strings.ReplaceAll(`{\"db\":{\"port\":1,\"word\":\"SKIPPED\"},\"word\":\"SKIPPED\"}`, "SKIPPED", secrets.Placeholder)
	f.expect("template --skip-secrets", 0, want)
	f.expect("lint --skip-secrets", 0, "0 chart(s) failed")
	f.expect("explain --skip-secrets", 0, "db.port")
	f.expect("template --skip-secrets --validate", 1, "reaches a cluster")
	f.expect("diff --skip-secrets", 1, "unknown flag")

	f.Web("values: [{word: " + secrets.Placeholder + "}]")
	f.expect("template", 1, "in place of a secret")
}

func TestOrderAsJSON(t *testing.T) {
	f := newFolder(t)
	f.Releases(clitest.Release("db", ""), clitest.Release("web", "needs: [db]"))
	f.expect("show-dag --report json", 0, `{"group":2,"release":"shop/web","needs":["shop/db"]}`)
}
