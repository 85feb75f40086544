package command

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"slices"
	"strings"

	"golang.org/x/sync/errgroup"

	"github.com/helmright/helmright/pkg/internal/helmfile"
	"github.com/helmright/helmright/pkg/internal/helmfile/helmflags"
	"github.com/helmright/helmright/pkg/internal/helmfile/textfile"
	"github.com/helmright/helmright/pkg/internal/spec"
)

// maxLoads bounds the environments that are loaded at once.
const maxLoads = 8

// environmentFlag is -e. As in helmfile the last one counts, and it remembers the others for a warning.
type environmentFlag struct {
	value   *string
	dropped []string
}

func (f *environmentFlag) Set(text string) error {
	if *f.value != "" && *f.value != text {
		f.dropped = append(f.dropped, *f.value)
	}
	*f.value = text
	return nil
}

func (f *environmentFlag) String() string { return *f.value }

func (*environmentFlag) Type() string { return "string" }

// environment is what -e or helmfile's environment variable says, or "".
func (s *session) environment() string {
	return cmp.Or(s.global.files.Environment, os.Getenv("HELMFILE_ENVIRONMENT"))
}

func (s *session) warnOfDroppedEnvironments() {
	if flag := s.global.environment; len(flag.dropped) > 0 {
		s.log.Warn(fmt.Sprintf("Only the last -e counts, so this run leaves out %s. For several environments, write -e %s.",
			strings.Join(flag.dropped, " and "), strings.Join(append(flag.dropped, *flag.value), ",")))
	}
}

// loadedStages holds the files as each environment of a run has them.
type loadedStages [][]*helmfile.Result

func (l loadedStages) all() []*helmfile.Result { return slices.Concat(l...) }

func (l loadedStages) states() spec.Stages {
	stages := make(spec.Stages, len(l))
	for i, stage := range l {
		for _, files := range stage {
			stages[i] = append(stages[i], &files.State)
		}
	}
	return stages
}

// loadStages reads and checks the release files for each environment of -e, and selects releases, which may be none.
func (s *session) loadStages(ctx context.Context, own releaseFlags, mode helmfile.Mode) (loadedStages, error) {
	s.warnOfNoEffect()
	request := s.request(s.cmd.Flags(), own, mode)
	stages, err := s.loadEach(ctx, request)
	if err != nil {
		return nil, err
	}
	all := stages.all()
	var forwards []helmflags.Forward
	for _, files := range all {
		s.sources().charts.Declare(files.Repositories)
		forwards = append(forwards, files.Forwards...)
	}
	if len(all) > 1 {
		keepRepositoriesApart(all)
	}
	if err := errors.Join(checkOneKubeconfig(all), s.forwardFlags(forwards)); err != nil {
		return nil, err
	}
	return stages, s.checkContexts(all, mode)
}

func (s *session) loadEach(ctx context.Context, request helmfile.Request) (loadedStages, error) {
	if !spec.MayBeStages(request.Environment) {
		files, err := s.loader().Load(ctx, request)
		return loadedStages{{files}}, err
	}
	newLoader, err := s.loaders(request)
	if err != nil {
		return nil, err
	}
	probe := request
	probe.Environment = spec.FirstPlainName(request.Environment)
	names, err := spec.ParseStages(request.Environment, newLoader().Environments(ctx, probe))
	if err != nil {
		return nil, fmt.Errorf("-e %s: %w", request.Environment, err)
	}
	if m := s.command.mode; m.cluster == offline && !m.takesStages && names[0][0] != request.Environment {
		return nil, fmt.Errorf("-e %s: %s takes the name of one environment; run it once for each", request.Environment, s.command.name)
	}
	stages := make(loadedStages, len(names))
	errs := make([][]error, len(names))
	var loads errgroup.Group
	loads.SetLimit(maxLoads)
	for i, stage := range names {
		stages[i], errs[i] = make([]*helmfile.Result, len(stage)), make([]error, len(stage))
		for j, name := range stage {
			own := request
			own.Environment = name
			loads.Go(func() (err error) {
				if stages[i][j], err = newLoader().Load(ctx, own); err != nil {
					errs[i][j] = fmt.Errorf("environment %s: %w", name, err)
				}
				return nil
			})
		}
	}
	_ = loads.Wait() // none returns an error
	// One mistake in a file often fails every environment.
	return stages, cmp.Or(slices.Concat(errs...)...)
}

// loaders returns a source of loaders, each of which can read a release file from standard input.
func (s *session) loaders(request helmfile.Request) (func() helmfile.Loader, error) {
	if request.Path != "-" {
		return s.loader, nil
	}
	input, err := io.ReadAll(io.LimitReader(s.streams.In, textfile.MaxSize+1))
	if err != nil {
		return nil, fmt.Errorf("read standard input: %w", err)
	}
	return func() helmfile.Loader {
		loader := s.loader()
		loader.Stdin = bytes.NewReader(input)
		return loader
	}, nil
}

func checkOneKubeconfig(all []*helmfile.Result) error {
	kubeconfigOf := func(files *helmfile.Result) string {
		if at := slices.IndexFunc(files.Forwards, func(f helmflags.Forward) bool { return f.Name == "kubeconfig" }); at >= 0 {
			return files.Forwards[at].Value
		}
		return ""
	}
	all = slices.DeleteFunc(slices.Clone(all), func(files *helmfile.Result) bool { return len(files.Selected) == 0 })
	for _, files := range all {
		if kubeconfigOf(files) != kubeconfigOf(all[0]) {
			return fmt.Errorf("the environments %s and %s differ in the --kubeconfig of their helmDefaults, but a run has only one; "+
				"use kubeContext, or run each by itself", all[0].Environment, files.Environment)
		}
	}
	return nil
}

// withStages is how a command that works on a cluster starts: load, select, and prepare.
func (s *session) withStages(ctx context.Context, own releaseFlags, work func(spec.Stages) error) error {
	stages, err := s.loadStages(ctx, own, s.command.fileMode())
	if err != nil {
		return err
	}
	for _, files := range stages.all() {
		if err := s.checkMatch(files, files.Selected); err != nil {
			return err
		}
	}
	states := stages.states()
	return s.withAllPrepared(ctx, own, states, func() error { return work(states) })
}
