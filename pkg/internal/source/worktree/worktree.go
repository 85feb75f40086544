// Package worktree tells which git commit a folder is a checkout of, and whether it has been changed since.
// It only reads, and works where git is not installed, as in many CI images.
package worktree

import (
	"context"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"time"
)

const (
	// statusTimeout keeps a huge repository from holding up a deploy.
	statusTimeout = 5 * time.Second
	// maxSymbolicRefs ends a loop of references.
	maxSymbolicRefs = 5
)

var objectID = regexp.MustCompile(`^([0-9a-f]{40}|[0-9a-f]{64})$`)

// Describe returns the commit that the work tree around dir is at, or "" outside a repository.
// dirty says whether tracked files differ from it, and is nil if that cannot be told.
func Describe(ctx context.Context, dir string) (commit string, dirty *bool) {
	root, gitDir := find(dir)
	if root == "" {
		return "", nil
	}
	// Only git knows of filters and of every form of index. It refuses a checkout that another user owns.
	if commit, changed, err := askGit(ctx, root); err == nil && objectID.MatchString(commit) {
		return commit, &changed
	}
	if commit = resolveHead(gitDir); commit == "" {
		return "", nil
	}
	if changed, err := differsFromIndex(root, gitDir, len(commit)/2); err == nil {
		dirty = &changed
	}
	return commit, dirty
}

// find returns the root of the work tree and its git folder. In a linked work tree or a submodule, .git is a file that names it.
func find(dir string) (root, gitDir string) {
	for ; ; dir = filepath.Dir(dir) {
		gitDir = filepath.Join(dir, ".git")
		if _, err := os.Stat(gitDir); err == nil {
			if elsewhere, ok := strings.CutPrefix(readLine(gitDir), "gitdir: "); ok {
				gitDir = from(dir, elsewhere)
			}
			return dir, gitDir
		}
		if filepath.Dir(dir) == dir {
			return "", ""
		}
	}
}

func askGit(ctx context.Context, root string) (commit string, dirty bool, err error) {
	ctx, cancel := context.WithTimeout(ctx, statusTimeout)
	defer cancel()
	status := exec.CommandContext(ctx, "git", "--no-optional-locks", "-C", root,
		"status", "--porcelain=v2", "--branch", "--no-ahead-behind", "--untracked-files=no")
	status.WaitDelay = time.Second
	output, err := status.Output()
	for line := range strings.Lines(string(output)) {
		if id, ok := strings.CutPrefix(line, "# branch.oid "); ok {
			commit = strings.TrimSpace(id)
		}
		dirty = dirty || !strings.HasPrefix(line, "#")
	}
	return commit, dirty, err
}

func resolveHead(gitDir string) string {
	// Linked work trees share their branches.
	shared := from(gitDir, readLine(filepath.Join(gitDir, "commondir")))
	value := readLine(filepath.Join(gitDir, "HEAD"))
	for range maxSymbolicRefs {
		ref, symbolic := strings.CutPrefix(value, "ref: ")
		if !symbolic {
			break
		}
		if value = readLine(filepath.Join(shared, ref)); value == "" {
			value = packedRef(shared, ref)
		}
	}
	return objectID.FindString(value)
}

func packedRef(gitDir, ref string) string {
	packed, _ := os.ReadFile(filepath.Join(gitDir, "packed-refs")) // without the file, the branch has no commit
	for line := range strings.Lines(string(packed)) {
		if id, name, _ := strings.Cut(strings.TrimSpace(line), " "); name == ref {
			return id
		}
	}
	return ""
}

// readLine gives "" for a file that cannot be read.
func readLine(path string) string {
	content, _ := os.ReadFile(path)
	return strings.TrimSpace(string(content))
}

func from(dir, path string) string {
	if filepath.IsAbs(path) {
		return path
	}
	return filepath.Join(dir, path)
}
