package worktree

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
)

var jobCommit = strings.Repeat("a", 40)

func needGit(t *testing.T) {
	if _, err := exec.LookPath("git"); err != nil {
		t.Skip("git is not installed")
	}
	t.Setenv("GIT_CONFIG_GLOBAL", os.DevNull)
	t.Setenv("GIT_CONFIG_NOSYSTEM", "1")
	t.Setenv("GITHUB_SHA", jobCommit)
}

func TestDescribeAsksGit(t *testing.T) {
	needGit(t)
	const commitAll = `mkdir deploy; echo one | tee deploy/a > b
git add -A; git -c user.name=Test -c user.email=test@example.test commit -qm Add; git rev-parse HEAD
`
	for name, c := range map[string]struct {
		init, then, dir string
		dirty           bool
	}{
		"clean":             {},
		"detached":          {then: "git checkout -q --detach"},
		"SHA-256":           {init: "--object-format=sha256"},
		"touched":           {then: "touch -t 200001010000 deploy/a"},
		"untracked":         {then: "echo x > report.json"},
		"linked work tree":  {then: "git worktree add -q other && echo two > deploy/a", dir: "other"},
		"link from outside": {then: "ln -s repo/deploy ../deploy", dir: ".."},
		"edited":            {then: "echo two > deploy/a", dirty: true},
		"staged":            {then: "echo x > new && git add new", dirty: true},
		"deleted elsewhere": {then: "rm b", dirty: true},
	} {
		t.Run(name, func(t *testing.T) {
			script := exec.CommandContext(t.Context(), "sh", "-ec", "git init -q "+c.init+" repo; cd repo; "+commitAll+c.then)
			script.Dir = t.TempDir()
			head, err := script.Output()
			if err != nil {
				t.Fatal(err)
			}
			commit, dirty := Describe(t.Context(), filepath.Join(script.Dir, "repo", c.dir, "deploy"))
			if commit != strings.TrimSpace(string(head)) || dirty == nil || *dirty != c.dirty {
				t.Errorf("got commit %q, known %t, dirty %t", commit, dirty != nil, dirty != nil && *dirty)
			}
		})
	}
}

func TestOutsideARepositoryThereIsNoCommit(t *testing.T) {
	needGit(t)
	if commit, dirty := Describe(t.Context(), t.TempDir()); commit != "" || dirty != nil {
		t.Error(commit, dirty)
	}
}

func TestWithoutGitTheCommitIsThatOfTheCIJob(t *testing.T) {
	t.Setenv("PATH", "")
	for _, name := range commitVariables {
		t.Setenv(name, "")
	}
	for _, name := range commitVariables {
		for value, want := range map[string]string{jobCommit: jobCommit, "HEAD": ""} {
			t.Setenv(name, value)
			if commit, dirty := Describe(t.Context(), t.TempDir()); commit != want || dirty != nil {
				t.Errorf("%s=%s gives %q, %v", name, value, commit, dirty)
			}
		}
		t.Setenv(name, "")
	}
}
