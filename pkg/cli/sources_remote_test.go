package cli_test

import (
	"fmt"
	"net/http"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/helmright/helmright/pkg/internal/dev/testrepo"
)

func teamFiles(greeting string) testrepo.Files {
	files := testrepo.Files{
		"values.yaml":       "greeting: " + greeting,
		"base.yaml":         "releases: [{name: base, chart: ./local}]",
		"sub/helmfile.yaml": "releases: [{name: sub, chart: ../charts/app, values: [../values.yaml]}]",
	}
	for name, content := range testrepo.Chart("app", "1.0.0") {
		files["charts/app/"+name] = content
	}
	return files
}

func TestGitSourcesFollowABranchAndCacheACommit(t *testing.T) {
	m := newMachine(t)
	m.setenv("PATH=" + os.Getenv("PATH"))
	git := testrepo.NewGit(t, testrepo.Options{Username: "ci", Password: "open-sesame"}, teamFiles("first"))
	git.Run("tag", "--annotate", "--message", "Release", "v1")
	first, team := git.Run("rev-parse", "HEAD"), "git::http://ci:open-sesame@"+git.Host()+"/team.git"
	m.writeChart("local", testrepo.Chart("local", "1.0.0"))
	m.write(testrepo.Files{"helmfile.yaml": strings.ReplaceAll(`
bases: ["TEAM@base.yaml?ref=main"]
helmfiles: ["TEAM//sub@helmfile.yaml?ref=main"]
releases: [{name: own, chart: "TEAM@charts/app?ref=main", values: ["TEAM@values.yaml?ref=main"]}]
`, "TEAM", team)})

	o := m.run(0, "template")
	wantText(t, o.stdout, "name: base-local", "name: sub-app", "name: own-app", `"first"`)
	wantNoText(t, o.stdout+o.stderr+m.homeContent(), "open-sesame", "helmright-remote")
	git.Requests()
	again := m.run(0, "template")
	fetchedAgain := slices.ContainsFunc(git.Requests(), func(path string) bool { return strings.Contains(path, "objects") })
	if again.stdout != o.stdout || fetchedAgain {
		t.Errorf("the second run clones again or renders something else:\n%s", again.stdout)
	}

	git.Commit(teamFiles("second"))
	wantNoText(t, m.run(0, "template").stdout, `"first"`)
	wantText(t, m.run(0, "-f", team+"@sub/helmfile.yaml?ref=v1", "template").stdout, `"first"`)
	wantNoText(t, m.run(1, "-f", team+"@sub/helmfile.yaml?ref=absent", "template").stderr, "open-sesame")
	git.Close()
	wantText(t, m.run(0, "-f", team+"@sub/helmfile.yaml?ref="+first, "template").stdout, `"first"`)
	wantNoText(t, m.run(1, "template").stderr, "open-sesame")
}

func TestWebAndS3Sources(t *testing.T) {
	m := newMachine(t)
	site := testrepo.NewRepository(t, testrepo.Options{Intercept: func(w http.ResponseWriter, r *http.Request) bool {
		elsewhere := strings.HasPrefix(r.URL.Path, "/bucket/") && !strings.Contains(r.Header.Get("Authorization"), "/eu-north-1/")
		if elsewhere {
			w.Header().Set("X-Amz-Bucket-Region", "eu-north-1")
			w.WriteHeader(http.StatusMovedPermanently)
		}
		return elsewhere
	}})
	m.setenv("AWS_ENDPOINT_URL=" + site.URL)
	site.Put("/values@2.yaml.gotmpl", []byte("greeting: {{ .Release.Name }}-from-web"))
	site.Put("/team.tar.gz", teamFiles("from-archive").Archive(t))
	site.Put("/bucket/values.yaml", []byte("greeting: from-s3"))
	site.Put("/bucket/app.tgz", testrepo.Chart("app", "4.0.0").Archive(t))
	m.write(testrepo.Files{"helmfile.yaml": fmt.Sprintf(`
helmfiles: ["%[1]s/team.tar.gz@chart/sub/helmfile.yaml"]
releases:
  - {name: web, chart: "s3://bucket/app.tgz", values: ["%[1]s/values@2.yaml.gotmpl"]}
  - {name: s3, chart: "s3://bucket/app.tgz", values: ["s3://bucket/values.yaml"]}
`, site.URL)})
	o := m.run(0, "-q", "template")
	wantText(t, o.stdout, "web-from-web", "from-archive", "from-s3", "4.0.0")
	if o.stderr != "" {
		t.Errorf("the run printed %q", o.stderr)
	}
	wantText(t, m.run(1, "-f", site.URL+"/absent.yaml", "template").stderr, "404")
}
