package worktree

import (
	"context"
	"os/exec"
	"regexp"
	"strings"
)

// commitID is a whole ID, or as much of one as a label holds.
var commitID = regexp.MustCompile(`^[0-9a-f]{40,64}$`)

// Behind returns the commit that the work tree around dir is at, if that is an ancestor of another commit.
// It returns "" otherwise, and where git cannot tell, as in a clone that lacks the other commit.
func Behind(ctx context.Context, dir, other string) string {
	if !commitID.MatchString(other) {
		return ""
	}
	ctx, cancel := context.WithTimeout(ctx, statusTimeout)
	defer cancel()
	git := func(args ...string) (string, error) {
		command := exec.CommandContext(ctx, "git", append([]string{"-C", dir}, args...)...)
		command.Env = append(command.Environ(), "GIT_NO_LAZY_FETCH=1") // a partial clone would ask its remote
		output, err := command.Output()
		return strings.TrimSpace(string(output)), err
	}
	own, err := git("rev-parse", "HEAD")
	if err != nil || strings.HasPrefix(own, other) {
		return ""
	}
	if _, err := git("merge-base", "--is-ancestor", own, other); err != nil {
		return ""
	}
	return own
}
