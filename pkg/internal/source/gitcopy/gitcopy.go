// Package gitcopy copies the files of a commit out of a local git repository, with the git program.
// It writes only to a temporary folder: the repository's index, refs and working tree stay as they are.
package gitcopy

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
)

// Copy is a commit's files in a temporary folder. Remove it when done.
type Copy struct {
	Commit string
	// Root stands for the top of the working tree.
	Root string

	workTree, temporary string
}

// New copies what ref names, from the repository that holds dir.
func New(ctx context.Context, dir, ref string) (*Copy, error) {
	workTree, err := git(ctx, dir, "", "rev-parse", "--show-toplevel")
	if errors.Is(err, exec.ErrNotFound) {
		return nil, errors.New("it needs the git program, which is not on PATH")
	} else if err != nil {
		return nil, fmt.Errorf("the release file must be in a git working tree: %w", err)
	}
	commit, err := git(ctx, dir, "", "rev-parse", "--verify", "--quiet", "--end-of-options", ref+"^{commit}")
	if err != nil {
		return nil, unknownRef(ctx, dir, ref)
	}
	temporary, err := os.MkdirTemp("", "helmright-base-")
	if err != nil {
		return nil, err
	}
	c := &Copy{Commit: commit, Root: filepath.Join(temporary, "tree"), workTree: filepath.FromSlash(workTree), temporary: temporary}
	if err := c.checkOut(ctx, ".", commit); err != nil {
		return nil, errors.Join(err, c.Remove())
	}
	return c, nil
}

// Remove deletes the copy.
func (c *Copy) Remove() error { return os.RemoveAll(c.temporary) }

// Path returns the place in the copy of an absolute path in the working tree. Any other path stays as it is.
func (c *Copy) Path(path string) string {
	// git names the working tree by its real path. The file itself may be a link in one commit and not in the other.
	resolved := path
	if info, err := os.Stat(path); err == nil && info.IsDir() {
		resolved, _ = filepath.EvalSymlinks(path)
	} else if dir, err := filepath.EvalSymlinks(filepath.Dir(path)); err == nil {
		resolved = filepath.Join(dir, filepath.Base(path))
	}
	if inside, err := filepath.Rel(c.workTree, resolved); err == nil && filepath.IsLocal(inside) {
		return filepath.Join(c.Root, inside)
	}
	return path
}

// checkOut copies a commit of the repository at path, and of each submodule that is checked out.
// It goes through an index of its own, since `git archive` would leave out what is marked export-ignore.
func (c *Copy) checkOut(ctx context.Context, path, commit string) error {
	from := filepath.Join(c.workTree, path)
	to := filepath.Join(c.Root, path)
	index := filepath.Join(c.temporary, "index")
	if err := errors.Join(os.MkdirAll(to, 0o700), os.RemoveAll(index)); err != nil {
		return err
	}
	if _, err := git(ctx, from, index, "read-tree", "--no-recurse-submodules", commit); err != nil {
		return err
	}
	if _, err := git(ctx, from, index, "checkout-index", "--all", "--prefix", filepath.ToSlash(to)+"/"); err != nil {
		return err
	}
	entries, err := git(ctx, from, index, "ls-files", "--stage", "-z")
	if err != nil {
		return err
	}
	for entry := range strings.SplitSeq(entries, "\x00") {
		head, name, _ := strings.Cut(entry, "\t")
		pinned, isSubmodule := strings.CutPrefix(head, "160000 ")
		if !isSubmodule {
			continue
		}
		if _, err := os.Stat(filepath.Join(from, name, ".git")); err != nil {
			continue
		}
		if err := c.checkOut(ctx, filepath.Join(path, name), strings.Fields(pinned)[0]); err != nil {
			return fmt.Errorf("submodule %s: %w; run `git fetch` in it", name, err)
		}
	}
	return nil
}

// Refs lists the branches and tags of the repository that holds dir, the newest first.
func Refs(ctx context.Context, dir string) []string {
	names, _ := git(ctx, dir, "", "for-each-ref", "--sort=-creatordate", "--format=%(refname:short)",
		"refs/heads", "refs/remotes", "refs/tags")
	return strings.Fields(names)
}

func unknownRef(ctx context.Context, dir, ref string) error {
	const shown = 8
	if _, err := git(ctx, dir, "", "rev-parse", "--verify", "--quiet", "HEAD"); err != nil && ref == "HEAD" {
		return errors.New("the repository has no commit yet; commit the files first")
	}
	advice := "name a branch, a tag or a commit"
	if refs := Refs(ctx, dir); len(refs) > 0 {
		advice += ", such as " + strings.Join(refs[:min(len(refs), shown)], ", ")
	}
	return fmt.Errorf("git knows no commit %q; %s.\nA CI job's shallow clone may need `git fetch origin BRANCH` first", ref, advice)
}

// git runs a command in dir, on the given index if that is not empty.
func git(ctx context.Context, dir, index string, args ...string) (string, error) {
	// Each of these would write to the repository, run a program, or leave files out.
	settings := []string{
		"-c", "core.splitIndex=false", "-c", "core.fsmonitor=false", "-c", "core.sparseCheckout=false", "-c", "core.hooksPath=" + os.DevNull,
	}
	cmd := exec.CommandContext(ctx, "git", slices.Concat(settings, args)...)
	var stderr bytes.Buffer
	cmd.Dir = dir
	cmd.Stderr = &stderr
	if index != "" {
		cmd.Env = append(cmd.Environ(), "GIT_INDEX_FILE="+index)
	}
	output, err := cmd.Output()
	if _, ran := errors.AsType[*exec.ExitError](err); ran {
		err = fmt.Errorf("git %s: %s", args[0], strings.TrimSpace(stderr.String()))
	}
	return strings.TrimSuffix(string(output), "\n"), err
}
