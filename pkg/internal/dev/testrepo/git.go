package testrepo

import (
	"net/http"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
)

// Git is a git repository whose branch is main, served over HTTP.
type Git struct {
	*Server
	t   testing.TB
	dir string
}

// NewGit starts a repository with one commit, to be cloned from its URL plus /team.git. Without git it skips the test.
func NewGit(t testing.TB, options Options, files Files) *Git {
	t.Helper()
	if _, err := exec.LookPath("git"); err != nil {
		t.Skip("git is not installed")
	}
	g := &Git{t: t, dir: t.TempDir()}
	g.Server = Serve(t, options, http.StripPrefix("/team.git", http.FileServer(http.Dir(filepath.Join(g.dir, ".git")))))
	g.Run("init", "--initial-branch", "main")
	g.Commit(files)
	return g
}

// Commit adds or replaces files, and returns the new commit.
func (g *Git) Commit(files Files) string {
	files.Write(g.t, g.dir)
	g.Run("add", ".")
	g.Run("commit", "--message", "Change")
	g.Run("update-server-info")
	return g.Run("rev-parse", "HEAD")
}

// Run runs git in the repository and returns its output.
func (g *Git) Run(args ...string) string {
	prefix := []string{"-C", g.dir, "-c", "commit.gpgSign=false", "-c", "tag.gpgSign=false",
		"-c", "user.name=Test", "-c", "user.email=test@example.test"}
	output, err := exec.CommandContext(g.t.Context(), "git", append(prefix, args...)...).CombinedOutput()
	if err != nil {
		g.t.Fatalf("git %v: %v\n%s", args, err, output)
	}
	return strings.TrimSpace(string(output))
}
