package command

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"github.com/helmright/helmright/pkg/internal/compare"
	"github.com/helmright/helmright/pkg/internal/helmfile"
	"github.com/helmright/helmright/pkg/internal/source/gitcopy"
	"github.com/helmright/helmright/pkg/internal/spec"
	"github.com/helmright/helmright/pkg/report"
)

// comparedSide is one side of a comparison, loaded and rendered.
type comparedSide struct {
	report.Side
	// files is nil for a commit that has no release file yet.
	files    *helmfile.Result
	releases []compare.Release
}

func (c comparedSide) selected() []*spec.Release {
	if c.files == nil {
		return nil
	}
	return c.files.Selected
}

// sides goes through the sides one after the other, since their hooks may write the same files.
func (o *compareOptions) sides(ctx context.Context, s *session, environments []string) (from, to comparedSide, err error) {
	if o.base != "" {
		return o.commitAndWorkingTree(ctx, s)
	}
	var sides [2]comparedSide
	for i, environment := range environments {
		request := s.global.files
		request.Environment = environment
		if sides[i], err = o.side(ctx, s, request); err != nil {
			return from, to, fmt.Errorf("environment %s: %w", environment, err)
		}
		if !sides[i].defined() {
			return from, to, s.unknownEnvironment(ctx, environment)
		}
	}
	return sides[0], sides[1], nil
}

// defined reports whether any file is meant for the side's environment.
func (c comparedSide) defined() bool {
	return len(c.files.Releases) > 0 || slices.ContainsFunc(c.files.Files, func(file *spec.File) bool { return !file.Skipped })
}

func (s *session) unknownEnvironment(ctx context.Context, name string) error {
	return fmt.Errorf("no file defines the environment %q%s", name, s.listEnvironments(ctx))
}

// listEnvironments gives the end of a message.
func (s *session) listEnvironments(ctx context.Context) string {
	request := s.request(s.cmd.Flags(), releaseFlags{}, helmfile.Mode{Describes: true, ReadOnly: true, Offline: true})
	request.Environment = ""
	names := s.loader().Environments(ctx, request)
	if len(names) == 0 {
		return "; the release file has no `environments`"
	}
	return "; the environments are " + strings.Join(names, ", ")
}

func (o *compareOptions) commitAndWorkingTree(ctx context.Context, s *session) (from, to comparedSide, err error) {
	request := s.global.files
	request.Path = s.request(s.cmd.Flags(), o.releases, helmfile.Mode{}).Path
	if spec.IsRemote(request.Path) {
		return from, to, errors.New("--base needs a release file in a git working tree; clone the repository, and name the file there with -f")
	}
	entry, err := filepath.Abs(request.Path)
	if err != nil {
		return from, to, err
	}
	dir := entry
	if info, err := os.Stat(entry); err != nil || !info.IsDir() {
		dir = filepath.Dir(entry)
	}
	if to, err = o.side(ctx, s, request); err != nil {
		return from, to, err
	}
	if !to.defined() {
		return from, to, s.unknownEnvironment(ctx, to.Environment)
	}
	commit, err := gitcopy.New(ctx, dir, o.base)
	if err != nil {
		return from, to, fmt.Errorf("--base: %w", err)
	}
	defer func() { err = errors.Join(err, commit.Remove()) }()
	from, err = o.sideIn(ctx, s, commit, request, to.files)
	from.Side = report.Side{Environment: to.Environment, Ref: o.base, Commit: commit.Commit}
	return from, to, err
}

// sideIn is side for the files as a commit has them.
func (o *compareOptions) sideIn(ctx context.Context, s *session, commit *gitcopy.Copy, request helmfile.Request,
	present *helmfile.Result) (comparedSide, error) {
	workDir, err := os.Getwd()
	if err != nil {
		return comparedSide{}, err
	}
	request.Dir = commit.Path(workDir)
	if request.Path != "" {
		// Abs fails only without a working directory.
		entry, _ := filepath.Abs(request.Path)
		request.Path = commit.Path(entry)
	}
	side, err := o.side(ctx, s, request)
	if errors.Is(err, helmfile.ErrNoReleaseFile) {
		s.log.Warn(fmt.Sprintf("%s has no %s yet, so every release is new.", o.base, present.Entry))
		return comparedSide{}, nil
	} else if err != nil {
		// The copy is gone by the time that anybody reads this.
		text := strings.ReplaceAll(err.Error(), commit.Root+string(filepath.Separator), o.base+":")
		return side, fmt.Errorf("in %s, which has only the files that were committed: %s", o.base, text)
	}
	return side, nil
}

// side loads and renders with sources of its own, as the sides may mean different repositories by one name.
func (o *compareOptions) side(ctx context.Context, s *session, request helmfile.Request) (side comparedSide, err error) {
	given, shared := s.global.files, s.sources
	s.global.files, s.sources = request, sync.OnceValue(s.newSources)
	defer func() {
		err = errors.Join(err, s.sources().remote.Close())
		s.global.files, s.sources = given, shared
	}()
	if side.files, err = s.load(ctx, o.releases); err != nil {
		return side, err
	}
	side.Environment = side.files.Environment
	if len(side.files.Selected) == 0 {
		return side, nil
	}
	err = s.withPrepared(ctx, o.releases, &side.files.State, func() (err error) {
		side.releases, err = s.inspector(side.files).Snapshot(ctx, o.concurrency)
		return err
	})
	return side, err
}
