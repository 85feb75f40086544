package helmfile

import (
	"context"
	"errors"
	"io/fs"
	"log/slog"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"

	"github.com/helmright/helmright/pkg/internal/helmfile/values"
	"github.com/helmright/helmright/pkg/internal/spec"
)

type files = map[string]string

// project is some files in a folder, and stand-ins for the sources of secrets and remote files.
type project struct {
	dir string
	log strings.Builder

	mu sync.Mutex
	// asked lists what was decrypted, resolved or fetched.
	asked []string
}

func newProject(t testing.TB, content files) *project {
	t.Helper()
	p := &project{dir: t.TempDir()}
	p.write(t, content)
	return p
}

func (p *project) write(t testing.TB, content files) {
	t.Helper()
	for name, text := range content {
		path := filepath.Join(p.dir, name)
		if err := errors.Join(os.MkdirAll(filepath.Dir(path), 0o755), os.WriteFile(path, []byte(text), 0o644)); err != nil {
			t.Fatal(err)
		}
	}
}

func (p *project) try(t testing.TB, request Request) (*Result, error) {
	t.Helper()
	if request.Path == "" {
		request.Path = "helmfile.yaml"
	}
	if !spec.IsRemote(request.Path) {
		request.Path = filepath.Join(p.dir, request.Path)
	}
	return p.loader().Load(t.Context(), request)
}

func (p *project) loader() Loader {
	return Loader{
		Log: slog.New(slog.NewTextHandler(&p.log, nil)), Secrets: fakeSecrets{p}, Remote: fakeRemote{p}, Mask: func(string) {},
		Environ: func(kubeContext string) ([]string, error) { return []string{"CHOSEN=" + kubeContext}, nil },
	}
}

func (p *project) load(t testing.TB, request Request) *Result {
	t.Helper()
	result, err := p.try(t, request)
	if err != nil {
		t.Fatal(err)
	}
	return result
}

func (p *project) note(what string) {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.asked = append(p.asked, what)
}

func inputsOf(t testing.TB, release *spec.Release) spec.Inputs {
	t.Helper()
	inputs, err := release.Inputs(t.Context())
	if err != nil {
		t.Fatal(err)
	}
	return inputs
}

// fakeSecrets decrypts a file by reading it, and resolves ref+x to "resolved x".
type fakeSecrets struct{ *project }

func (s fakeSecrets) Decrypt(_ context.Context, path string) ([]byte, error) {
	s.note(filepath.Base(path))
	return os.ReadFile(path)
}

func (s fakeSecrets) Fetch(_ context.Context, ref, _ string) (string, error) {
	s.note(ref)
	return strings.Replace(ref, "ref+", "resolved ", 1), nil
}

func (s fakeSecrets) Expand(ctx context.Context, table map[string]any, dir string) (map[string]any, error) {
	return values.MapLeaves(table, func(leaf any) any {
		if text, ok := leaf.(string); ok && strings.HasPrefix(text, "ref+") {
			leaf, _ = s.Fetch(ctx, text, dir)
		}
		return leaf
	}), nil
}

// fakeRemote serves git::...@PATH?... from the project's folder "remote".
type fakeRemote struct{ *project }

func (r fakeRemote) Fetch(_ context.Context, source string) (string, error) {
	name, query, _ := strings.Cut(source[strings.LastIndex(source, "@")+1:], "?")
	path := filepath.Join(r.dir, "remote", name)
	switch {
	case query == "ref=gone":
		return "", errors.New("pathspec 'gone' did not match any file(s) known to git")
	case !exists(path) && !strings.ContainsAny(name, "*%["):
		return "", fs.ErrNotExist
	}
	return path, nil
}

var applyMode = Mode{PrepareCommand: "apply", DeployCommand: "apply", StepCommand: "sync", Compares: true, SyncArgs: true}
