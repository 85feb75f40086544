package guides

import (
	"fmt"
	"io/fs"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/helmright/helmright/pkg/internal/dev/clitest"
	"github.com/helmright/helmright/pkg/internal/dev/testnode"
	"github.com/helmright/helmright/pkg/internal/dev/testrepo"
)

const (
	root = "../../../.."
	// The guides' namespace and chart repository, for which each test has its own.
	shownNamespace  = "quickstart"
	shownRepository = "http://127.0.0.1:8879"
)

var namespaces atomic.Int32

func TestMain(m *testing.M) { os.Exit(clitest.Main(m)) }

func TestGuides(t *testing.T) {
	pages, err := filepath.Glob(root + "/docs/guides/*.md")
	if err != nil || len(pages) == 0 {
		t.Fatalf("found no guides: %v", err)
	}
	for _, page := range append(pages, root+"/README.md") {
		t.Run(strings.TrimSuffix(filepath.Base(page), ".md"), func(t *testing.T) { newReader(t).follow(page) })
	}
}

// reader follows a guide, from a folder that has the examples where a clone has them.
type reader struct {
	*clitest.Env
	shell           *clitest.Shell
	toReal, toShown *strings.Replacer
}

func newReader(t *testing.T) *reader {
	e := clitest.NewLive(t)
	// The name is as long as the one shown, so that lines wrap at the same word.
	e.Namespace = fmt.Sprintf("guide-%04d", namespaces.Add(1))
	// This stands for the server that upgrading-charts.md has its reader start.
	repository := testrepo.Serve(t, testrepo.Options{}, http.FileServer(http.Dir(filepath.Join(e.Dir, "upgrading", "repository"))))
	r := &reader{
		Env: e,
		shell: e.WithEnv("USER=alice", "GITHUB_ACTOR=", "GITLAB_USER_LOGIN=", "GITHUB_RUN_ID=", "CI_JOB_URL=", "COLUMNS=",
			"GIT_AUTHOR_NAME=alice", "GIT_AUTHOR_EMAIL=alice@example.com",
			"GIT_COMMITTER_NAME=alice", "GIT_COMMITTER_EMAIL=alice@example.com").Shell(),
		toReal:  strings.NewReplacer(shownNamespace, e.Namespace, shownRepository, repository.URL),
		toShown: strings.NewReplacer(e.Namespace, shownNamespace, repository.URL, shownRepository),
	}
	r.shell.Dir = filepath.Join(e.Dir, "clone")
	for _, example := range []string{"examples/quickstart/", "examples/repository/", "examples/stages/"} {
		for name, content := range readTree(e, root+"/"+example) {
			r.edit(edit{path: r.toReal.Replace(example + name), after: content})
		}
	}
	// The node runs no containers, so this stands for what the chart's test would find.
	r.edit(edit{
		path:   "examples/stages/charts/web/templates/test.yaml",
		before: "{{ .Values.image }}", after: testnode.ImageTemplate(`contains "Hello" .Values.greeting`),
	})
	return r
}

func readTree(e *clitest.Env, dir string) testrepo.Files {
	files, tree := testrepo.Files{}, os.DirFS(dir)
	e.Must(fs.WalkDir(tree, ".", func(name string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() {
			return err
		}
		content, err := fs.ReadFile(tree, name)
		files[name] = string(content)
		return err
	}))
	return files
}

func (r *reader) follow(path string) {
	page, err := os.ReadFile(path)
	r.Must(err)
	steps := stepsOf(r.T, string(page))
	if len(steps) == 0 {
		r.Fatal("the guide has no steps")
	}
	for _, s := range steps {
		switch s := s.(type) {
		case *command:
			r.run(s)
		case edit:
			r.edit(s)
		}
	}
}

func (r *reader) run(c *command) {
	if dir, found := strings.CutPrefix(c.line, "cd "); found {
		r.shell.Dir = filepath.Join(r.shell.Dir, r.toReal.Replace(dir))
		return
	}
	output, code := r.shell.Run(r.toReal.Replace(c.line))
	output = r.toShown.Replace(output)
	r.Logf("$ %s\n%s", c.line, output)
	if code != c.code {
		r.Errorf("%s: exit %d, but the guide says %d", c.line, code, c.code)
	}
	if !shows(c.output, output) {
		r.Errorf("%s: the guide shows other output:\n%s", c.line, strings.Join(c.output, "\n"))
	}
}

func (r *reader) edit(e edit) {
	path, content := filepath.Join(r.shell.Dir, e.path), r.toReal.Replace(e.after)
	if e.before != "" {
		old, err := os.ReadFile(path)
		r.Must(err)
		before := r.toReal.Replace(e.before)
		if n := strings.Count(string(old), before); n != 1 {
			r.Fatalf("%s has these lines %d times:\n%s", e.path, n, e.before)
		}
		content = strings.Replace(string(old), before, content, 1)
	}
	r.Must(os.MkdirAll(filepath.Dir(path), 0o755))
	r.Must(os.WriteFile(path, []byte(content), 0o600))
}
