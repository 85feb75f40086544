package offline_test

import (
	"encoding/json"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/santhosh-tekuri/jsonschema/v6"

	"github.com/helmright/helmright/pkg/internal/dev/clitest"
	"github.com/helmright/helmright/pkg/internal/dev/testrepo"
	"github.com/helmright/helmright/pkg/report"
)

// projectRoot is found before any test changes the working directory.
var projectRoot, _ = filepath.Abs("../../../..")

// project is a folder of release files. No test here has a cluster.
type project struct {
	*testing.T
	dir string
}

const login = `apiVersion: v1
kind: Secret
metadata: {name: {{ .Release.Name }}, namespace: {{ .Release.Namespace }}}
stringData: {login: {{ .Values.login | default "none" | quote }}, salt: {{ randAlphaNum 20 | quote }}}
`

func newProject(t *testing.T, files testrepo.Files) project {
	p := project{t, t.TempDir()}
	p.write(testrepo.Files{
		"app/Chart.yaml": "apiVersion: v2\nname: app\nversion: 1.0.0\n", "app/templates/config.yaml": clitest.ConfigMap,
		"app/templates/login.yaml": login,
	})
	p.write(files)
	return p
}

// twoEnvironments has the environments a and b, with these state values.
func twoEnvironments(t *testing.T, a, b, rest string) project {
	return newProject(t, testrepo.Files{
		"helmfile.yaml.gotmpl": "environments: {a: {values: [" + a + "]}, b: {values: [" + b + "]}}\n---\n" + rest,
	})
}

func (p project) write(files testrepo.Files) { files.Write(p.T, p.dir) }

func (p project) must(err error) {
	p.Helper()
	if err != nil {
		p.Fatal(err)
	}
}

// run expects the exit code and each phrase. A phrase that begins with ! must be absent.
func (p project) run(code int, args string, phrases ...string) string {
	p.Helper()
	stdout, stderr, got := clitest.RunOffline(p.T, p.dir, "", strings.Fields(args)...)
	if got != code {
		p.Fatalf("%s: exit %d, want %d\n%s%s", args, got, code, stdout, stderr)
	}
	for _, phrase := range phrases {
		if text, absent := strings.CutPrefix(phrase, "!"); strings.Contains(stdout+stderr, text) == absent {
			p.Errorf("%s: want %q in\n%s%s", args, phrase, stdout, stderr)
		}
	}
	return stdout
}

func (p project) git(args ...string) string {
	p.Helper()
	if _, err := exec.LookPath("git"); err != nil {
		p.Skip("git is not installed")
	}
	settings := []string{"-C", p.dir, "-c", "commit.gpgSign=false", "-c", "user.name=Test", "-c", "user.email=test@example.test"}
	output, err := exec.CommandContext(p.Context(), "git", append(settings, args...)...).CombinedOutput()
	if err != nil {
		p.Fatalf("git %v: %v\n%s", args, err, output)
	}
	return string(output)
}

func (p project) commit() {
	p.git("init", "--initial-branch", "main")
	p.git("add", ".")
	p.git("commit", "--message", "Change")
}

func TestEnvironmentsDifferInReleasesVersionsAndValues(t *testing.T) {
	site := testrepo.NewRepository(t, testrepo.Options{}, testrepo.Chart("shop", "1.4.0"), testrepo.Chart("shop", "1.7.0"))
	p := twoEnvironments(t, "{range: ~1.4.0, word: monday, canary: false}", "{range: ^1.0.0, word: tuesday, canary: true}", `
repositories: [{name: site, url: `+site.URL+`}]
releases:
  - {name: shop, chart: site/shop, version: "{{ .Values.range }}"}
  - {name: web, chart: ./app, values: [{greeting: {{ .Values.word }}, deep: {"a.b": [{{ .Values.word }}], same: alike}}]}
  - {name: canary, chart: ./app, installed: {{ .Values.canary }}}
  - {name: moved, namespace: {{ .Values.word }}, chart: ./app}
`)
	p.run(0, "compare a b", "- greeting: monday\n+ greeting: tuesday\n", `  deep["a.b"]:`, "1.4.0  1.7.0", "only in b", "!alike", "!ConfigMap")
	p.run(2, "compare a b --manifests --detailed-exitcode", "default, web, ConfigMap (v1) has changed",
		"canary, ConfigMap (v1) has been added", "!web, Secret")
	p.run(0, "compare a b -l name=moved --manifests --detailed-exitcode", "1 is the same")

	text := p.run(0, "compare a b --report json")
	schema, err := jsonschema.NewCompiler().Compile(filepath.Join(projectRoot, "docs/compare.schema.json"))
	p.must(err)
	raw, err := jsonschema.UnmarshalJSON(strings.NewReader(text))
	p.must(err)
	p.must(schema.Validate(raw))
	var document report.Comparison
	p.must(json.Unmarshal([]byte(text), &document))
	got := map[string]report.Difference{}
	for _, release := range document.Releases {
		got[release.Name] = release.Difference
	}
	if d := cmp.Diff(map[string]report.Difference{
		"shop": report.Differs, "web": report.Differs, "canary": report.OnlyTo, "moved": report.Same,
	}, got); d != "" {
		t.Error(d)
	}
}

func TestNoFormShowsASecret(t *testing.T) {
	p := twoEnvironments(t,
		"{secrets: [{token: first-token-1}], pin: 1234, hashed: hash-me-1, url: plain-one-9}",
		"{secrets: [{token: other-token-2}], pin: 5678, hashed: hash-me-2, url: other-token-2}", `
releases:
  - name: web
    chart: ./app
    secrets: [{greeting: {{ index .Values.secrets 0 | get "token" }}}]
    values: [{login: {{ .Values.pin }}, adminPassword: {{ .Values.hashed }}, url: "db://{{ .Values.url }}@db"}]
`)
	for _, flags := range []string{"", "--manifests", "--manifests --report markdown", "--manifests --report json"} {
		p.run(2, "compare a b --detailed-exitcode "+flags, "greeting", "login", "adminPassword", "db://",
			"!-token-", "!1234", "!5678", "!hash-me", "!plain-one")
	}
	p.run(0, "compare a b --show-secrets", "first-token-1", "5678")
}

func TestMistakesNameTheWayOut(t *testing.T) {
	p := twoEnvironments(t, "{}", "{}", "releases: [{name: web, chart: ./app}]")
	for args, phrase := range map[string]string{
		"compare":                         "the environments are a, b",
		"compare a c":                     `"c"; the environments are a, b`,
		"-e a compare a b":                "leave out -e",
		"compare a --base main":           "-e a compare --base main",
		"compare a b --report junit":      "table, json, markdown",
		"compare a b --report-file r.xml": ".json, .md or .txt",
		"-f - compare a b":                "standard input",
	} {
		p.run(1, args, phrase)
	}
	p.run(3, "compare a b -l name=nothing", "no releases found")
	p.run(0, "__complete compare a b", "!default")
	p.run(0, "__complete compare a d", "default")
	p.commit()
	p.run(1, "compare --base absent", `no commit "absent"`, "such as main")
	p.run(1, "compare --base=--all", `no commit "--all"`)
	p.run(0, "__complete compare --base m", "main")
}

func TestBaseReadsTheCommitAndChangesNothing(t *testing.T) {
	p := newProject(t, testrepo.Files{".gitattributes": "*.yaml export-ignore\n"})
	p.commit()
	p.git("tag", "empty")
	const web = "releases:\n  - {name: web, chart: ../app, values: [web.yaml]}\n"
	p.write(testrepo.Files{"deploy/web.yaml": "greeting: released\n", "deploy/helmfile.yaml": web + "  - {name: retired, chart: ../app}\n"})
	p.commit()
	const compare = "-f deploy/helmfile.yaml compare --detailed-exitcode --base "
	p.run(0, compare+"main", "2 are the same")
	p.run(2, compare+"empty", "2 only in working tree")

	p.write(testrepo.Files{"app/templates/more.yaml": "{apiVersion: v1, kind: ConfigMap, metadata: {name: more}}"})
	p.run(2, compare+"main", "1 object")

	p.write(testrepo.Files{"deploy/web.yaml": "greeting: edited\n", "deploy/helmfile.yaml": web})
	state := func() string { return p.git("status", "--porcelain") + p.git("reflog") + p.git("ls-files", "--stage") }
	before := state()
	temporary := t.TempDir()
	t.Setenv("TMPDIR", temporary)
	project{t, filepath.Join(p.dir, "deploy")}.run(0, "compare --base main", "- greeting: released\n+ greeting: edited", "only in main")
	if left, _ := filepath.Glob(filepath.Join(temporary, "helmright-*")); len(left) > 0 || state() != before {
		t.Errorf("left %v, and the repository is\n%s", left, state())
	}

	p.git("rm", "--cached", "--force", "deploy/web.yaml")
	p.git("commit", "--message", "Forget")
	p.run(1, compare+"HEAD", "only the files that were committed", "HEAD:deploy", "!helmright-base")
}

func TestPromotionExample(t *testing.T) {
	p := project{t, t.TempDir()}
	p.must(os.CopyFS(p.dir, os.DirFS(filepath.Join(projectRoot, "examples/promotion"))))
	read := func(name string) string {
		text, err := os.ReadFile(filepath.Join(p.dir, name))
		p.must(err)
		return string(text)
	}
	steps := strings.ReplaceAll(read("README.md"), "\n   ", "\n")
	first := regexp.MustCompile("(?s)\\$ helmright ([^\n]*)\n(.*?)```").FindStringSubmatch(steps)
	if d := cmp.Diff(first[2], p.run(0, first[1])); d != "" {
		t.Error(d)
	}
	p.commit()
	p.write(testrepo.Files{"environments/production.yaml": strings.Replace(read("environments/production.yaml"), "1.7.2", "1.8.0", 1)})
	p.run(0, regexp.MustCompile("```sh\nhelmright (.*)").FindStringSubmatch(steps)[1], "| 1 value, 1 object |",
		"image: example.test/shop/api:1.8.0")
	p.run(0, first[1], "replicas", "!image.tag")
}
