package command

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"

	"github.com/spf13/pflag"

	"github.com/helmright/helmright/pkg/internal/helmfile"
	"github.com/helmright/helmright/pkg/internal/helmfile/helmflags"
	"github.com/helmright/helmright/pkg/internal/inspect"
	"github.com/helmright/helmright/pkg/internal/spec"
)

// request says what to load, from the flags and from helmfile's environment variables.
func (s *session) request(flags *pflag.FlagSet, own releaseFlags, mode helmfile.Mode) helmfile.Request {
	request := s.global.files
	request.Path = cmp.Or(request.Path, os.Getenv("HELMFILE_FILE_PATH"))
	request.Environment = s.environment()
	request.Namespace = cmp.Or(request.Namespace, os.Getenv("HELMFILE_NAMESPACE"))
	request.KubeContext = s.global.kubeContext()
	request.Mode = mode
	request.AllowNoMatch = s.global.allowNoMatch
	request.Needs = own.needsPolicy(flags)
	request.Overrides = own.overrides
	request.Overrides.ThreeWayMerge = wantsThreeWayMerge(flags)
	request.Overrides.SkipDeps = s.global.skipDeps
	request.Overrides.SkipRefresh = s.global.skipRefresh
	request.Overrides.PlainHTTP = s.global.plainHTTP
	return request
}

func (s *session) loader() helmfile.Loader {
	return helmfile.Loader{
		Log: s.log, Secrets: s.sources().secrets, Remote: s.sources().remote, Files: &s.files, Stdin: s.streams.In,
		Mask: s.masker.Add, SecretSpans: s.masker.SourcedSpans, Credentials: s.masker, Environ: s.kubeconfig.Environ,
	}
}

// load is loadStages for a command that takes one environment.
func (s *session) load(ctx context.Context, own releaseFlags) (*helmfile.Result, error) {
	stages, err := s.loadStages(ctx, own, s.command.fileMode())
	if err != nil {
		return nil, err
	}
	return stages[0][0], nil
}

// checkContexts refuses a run that would reach the current context by accident.
func (s *session) checkContexts(all []*helmfile.Result, mode helmfile.Mode) error {
	// `template --validate` is the one offline command that reaches a cluster.
	if validates, _ := s.cmd.Flags().GetBool("validate"); mode.Offline && !validates {
		return nil
	}
	errs := []error{s.checkContextFlag(!mode.ReadOnly)}
	for _, files := range all {
		errs = append(errs, files.CheckContexts(s.kubeconfig.Current))
	}
	return cmp.Or(errs...)
}

// checkContextFlag keeps `--kube-context "$UNSET"` from writing to whichever context is the current one.
func (s *session) checkContextFlag(writes bool) error {
	if writes && s.cmd.Flags().Changed("kube-context") && s.global.kubeContext() == "" && s.kubeconfig.HasSeveralContexts() {
		return errors.New("--kube-context is empty, and the kubeconfig has several contexts; name one, or leave the flag out")
	}
	return nil
}

// checkMatch returns an error that exits 3 if matched is empty, unless --allow-no-matching-release is given.
func (s *session) checkMatch(files *helmfile.Result, matched []*spec.Release) error {
	if len(matched) > 0 {
		return nil
	}
	err := files.NoMatch(s.global.files.Selectors)
	if s.global.allowNoMatch {
		s.log.Warn(err.Error())
		return nil
	}
	return &exitError{code: exitNoMatch, err: err}
}

// forwardFlags gives raw Helm flags to their namesakes among the command's own. Those on the command line win.
func (s *session) forwardFlags(forwards []helmflags.Forward) error {
	var errs []error
	for _, forward := range forwards {
		flag := s.cmd.Flags().Lookup(forward.Name)
		if forward.Name == "output" {
			flag = cmp.Or(s.cmd.Flags().Lookup(diffOutputFlag), flag)
		}
		switch {
		case flag == nil:
			s.log.Warn(fmt.Sprintf("--%s in %s has no effect on %s.", forward.Name, forward.Origin.Name, s.command.name))
		case flag.Changed && forward.Name == "kubeconfig":
			if given, _ := filepath.Abs(s.global.kubeconfig); given != forward.Value {
				errs = append(errs, fmt.Errorf("%s names another kubeconfig than the command line does; leave one of them out", forward.Origin))
			}
		case !flag.Changed:
			if err := flag.Value.Set(forward.Value); err != nil {
				errs = append(errs, fmt.Errorf("%s: --%s: %w", forward.Origin, forward.Name, err))
			}
		}
	}
	s.revealIfAsked()
	return errors.Join(errs...)
}

// withPrepared runs work between the prepare and cleanup hooks, if the command's mode has them.
func (s *session) withPrepared(ctx context.Context, own releaseFlags, state *spec.State, work func() error) error {
	if !s.command.mode.prepares || own.skipPrepare {
		return work()
	}
	return s.deployer().Hooks().WithPrepared(ctx, state, func(hasHooks bool) error {
		if hasHooks {
			helmfile.FindPreparedCharts(state.Selected)
		}
		return work()
	})
}

// withInspector is how a command that needs no cluster starts. work does not run if nothing is selected.
func (s *session) withInspector(ctx context.Context, own releaseFlags, work func(*inspect.Inspector) error) error {
	files, err := s.loadSelected(ctx, own)
	if err != nil || len(files.Selected) == 0 {
		return err
	}
	return s.withPrepared(ctx, own, &files.State, func() error { return s.inspect(ctx, files, work) })
}

// inspect runs work. Under --allow-failed-releases it first leaves out the releases whose charts fail, and reports them last.
func (s *session) inspect(ctx context.Context, files *helmfile.Result, work func(*inspect.Inspector) error) error {
	in := s.inspector(files)
	var failed error
	if s.global.allowFailed && s.command.mode.readsCharts {
		failed = in.DeselectFailedCharts(ctx)
	}
	return errors.Join(work(in), failed)
}

// loadSelected is load for a command that has nothing to do without releases.
func (s *session) loadSelected(ctx context.Context, own releaseFlags) (*helmfile.Result, error) {
	files, err := s.load(ctx, own)
	if err != nil {
		return nil, err
	}
	return files, s.checkMatch(files, files.Selected)
}

// requireSelection is for a command that must not take every release by accident. all is its --all flag.
func (s *session) requireSelection(all bool) error {
	if all == s.cmd.Flags().Changed("selector") {
		return fmt.Errorf("say which releases to %s, either with -l, such as -l name=db, or with --all", s.command.name)
	}
	return nil
}
