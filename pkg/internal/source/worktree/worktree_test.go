package worktree

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
)

func TestDescribeAgreesWithAndWithoutGit(t *testing.T) {
	if _, err := exec.LookPath("git"); err != nil {
		t.Skip("git is needed to make the repositories")
	}
	t.Setenv("GIT_CONFIG_GLOBAL", os.DevNull)
	t.Setenv("GIT_CONFIG_NOSYSTEM", "1")
	for name, c := range map[string]struct {
		init, then, dir string
		dirty           bool
	}{
		"clean":            {},
		"packed":           {then: "git pack-refs --all"},
		"detached":         {then: "git checkout -q --detach"},
		"SHA-256":          {init: "--object-format=sha256", then: "touch deploy/a"},
		"touched":          {then: "touch -t 200001010000 deploy/a"},
		"untracked":        {then: "echo x > report.json"},
		"linked work tree": {then: "git worktree add -q other && echo two > deploy/a", dir: "other"},
		"edited":           {then: "echo two > deploy/a", dirty: true},
		"staged":           {then: "echo x > new && git add new", dirty: true},
		"deleted":          {then: "rm a-name-of-another-length", dirty: true},
	} {
		t.Run(name, func(t *testing.T) {
			root := t.TempDir()
			script := exec.CommandContext(t.Context(), "sh", "-ec", "git init -q "+c.init+"; mkdir deploy; echo one | tee deploy/a > a-name-of-another-length; "+
				"git add -A; git -c user.name=Test -c user.email=test@example.test commit -qm Add; git rev-parse HEAD\n"+c.then)
			script.Dir = root
			head, err := script.Output()
			if err != nil {
				t.Fatal(err)
			}
			for _, path := range []string{os.Getenv("PATH"), ""} {
				t.Setenv("PATH", path)
				commit, dirty := Describe(t.Context(), filepath.Join(root, c.dir, "deploy"))
				if commit != strings.TrimSpace(string(head)) || dirty == nil || *dirty != c.dirty {
					t.Errorf("with git %t: got commit %q, known %t, dirty %t", path != "", commit, dirty != nil, dirty != nil && *dirty)
				}
			}
		})
	}
}

func TestOutsideARepositoryThereIsNoCommit(t *testing.T) {
	if commit, dirty := Describe(t.Context(), t.TempDir()); commit != "" || dirty != nil {
		t.Error(commit, dirty)
	}
}

func TestATruncatedIndexIsNotTrusted(t *testing.T) {
	index := []byte("DIRC\x00\x00\x00\x02\x00\x00\x00\x02" + strings.Repeat("x", 100))
	for length := range len(index) {
		if _, _, err := parseIndex(index[:length], 20); err == nil {
			t.Errorf("%d bytes were taken for two entries", length)
		}
	}
}
