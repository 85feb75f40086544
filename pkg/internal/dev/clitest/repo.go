package clitest

import (
	"io/fs"
	"os"
	"path/filepath"

	"github.com/helmright/helmright/pkg/internal/dev/testrepo"
)

// RepoPath turns a path from the repository's root into an absolute one.
func RepoPath(path string) string {
	dir := startDir
	for dir != filepath.Dir(dir) {
		if _, err := os.Stat(filepath.Join(dir, "go.mod")); err == nil {
			break
		}
		dir = filepath.Dir(dir)
	}
	return filepath.Join(dir, path)
}

// startDir is taken before any test can change the working directory.
var startDir, _ = os.Getwd()

// RepoFile reads a file of the repository.
func (e *Env) RepoFile(path string) string {
	e.Helper()
	content, err := os.ReadFile(RepoPath(path))
	e.Must(err)
	return string(content)
}

// QuickstartChart reads the chart of examples/quickstart.
func (e *Env) QuickstartChart() testrepo.Files {
	const dir = "examples/quickstart/charts/app/"
	files := testrepo.Files{}
	e.Must(fs.WalkDir(os.DirFS(RepoPath(dir)), ".", func(path string, entry fs.DirEntry, err error) error {
		if err == nil && !entry.IsDir() {
			files[path] = e.RepoFile(dir + path)
		}
		return err
	}))
	return files
}
