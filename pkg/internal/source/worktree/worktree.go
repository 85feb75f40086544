// Package worktree tells which git commit a folder is a checkout of, and whether it has been changed since.
package worktree

import (
	"bytes"
	"context"
	"errors"
	"os"
	"os/exec"
	"regexp"
	"strings"
	"time"
)

// statusTimeout keeps a huge repository from holding up a deploy.
const statusTimeout = 5 * time.Second

var objectID = regexp.MustCompile(`^([0-9a-f]{40}|[0-9a-f]{64})$`)

// commitVariables name the commit of a job in GitHub Actions, GitLab CI, Jenkins, CircleCI and Buildkite.
var commitVariables = []string{"GITHUB_SHA", "CI_COMMIT_SHA", "GIT_COMMIT", "CIRCLE_SHA1", "BUILDKITE_COMMIT"}

// Describe returns the commit that the work tree around dir is at, or "" outside a repository.
// dirty says whether tracked files differ from it.
//
// If git cannot answer, as when it is not installed or another user owns the checkout,
// the commit is that of the CI job and dirty is nil.
func Describe(ctx context.Context, dir string) (commit string, dirty *bool) {
	status, err := gitStatus(ctx, dir)
	if exit, ok := errors.AsType[*exec.ExitError](err); ok && bytes.Contains(exit.Stderr, []byte("not a git repository")) {
		return "", nil
	}
	if err != nil {
		return commitOfCIJob(), nil
	}
	changed := false
	for line := range strings.Lines(status) {
		if id, ok := strings.CutPrefix(line, "# branch.oid "); ok {
			commit = objectID.FindString(strings.TrimSpace(id))
		}
		changed = changed || !strings.HasPrefix(line, "#")
	}
	if commit == "" {
		return "", nil // the repository has no commit yet
	}
	return commit, &changed
}

func gitStatus(ctx context.Context, dir string) (string, error) {
	ctx, cancel := context.WithTimeout(ctx, statusTimeout)
	defer cancel()
	status := exec.CommandContext(ctx, "git", "--no-optional-locks", "-C", dir,
		"status", "--porcelain=v2", "--branch", "--no-ahead-behind", "--untracked-files=no")
	status.Env = append(status.Environ(), "LC_ALL=C") // Describe reads git's error message
	status.WaitDelay = time.Second
	output, err := status.Output()
	return string(output), err
}

func commitOfCIJob() string {
	for _, name := range commitVariables {
		// Buildkite's variable may hold "HEAD".
		if commit := os.Getenv(name); objectID.MatchString(commit) {
			return commit
		}
	}
	return ""
}
