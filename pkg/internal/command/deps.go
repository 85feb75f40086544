package command

import (
	"context"

	"github.com/spf13/cobra"

	"github.com/helmright/helmright/pkg/internal/helmfile"
	"github.com/helmright/helmright/pkg/internal/inspect"
)

type depsOptions struct {
	inspect.LockOptions
	helmArgs helmArgsFlag
}

func (o *depsOptions) define() *cobra.Command {
	cmd := &cobra.Command{
		Short: "Lock the newest matching chart versions, and update local charts' dependencies",
		Long: `Writes a lock file beside each release file, which every other command then keeps to.
With a selector, the other releases keep their locked versions, and so do other environments with another range.
A local chart gets a new Chart.lock and its dependencies under charts/.`,
		Example: `  # Take every new version that the ranges allow, or just one release's
  helmright deps
  helmright -l name=api deps`,
	}
	flags := cmd.Flags()
	flags.IntVar(&o.Concurrency, "concurrency", 0, "most charts to look up at a time; 0 is no limit")
	flags.BoolVar(&o.SkipRefresh, "skip-repos", false, "choose from the cached indexes of repositories")
	o.helmArgs.addTo(flags)
	return cmd
}

func (o *depsOptions) run(ctx context.Context, s *session, _ []string) error {
	o.helmArgs.warn(s)
	o.SkipRefresh = o.SkipRefresh || s.global.skipRefresh
	files, err := s.loadSelected(ctx, releaseFlags{})
	if err != nil {
		return err
	}
	o.LoadOthers = s.otherEnvironments(files)
	return s.withPrepared(ctx, releaseFlags{}, &files.State, func() error { return s.inspector(files).Deps(ctx, o.LockOptions) })
}

// otherEnvironments returns a function that loads the run's files for each environment but its own.
func (s *session) otherEnvironments(files *helmfile.Result) func(context.Context) helmfile.OtherEnvironments {
	return func(ctx context.Context) helmfile.OtherEnvironments {
		return s.loader().LoadOthers(ctx, s.request(s.cmd.Flags(), releaseFlags{}, s.command.fileMode()), files)
	}
}
