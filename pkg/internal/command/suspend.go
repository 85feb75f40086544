package command

import (
	"context"
	"errors"

	"github.com/spf13/cobra"

	"github.com/helmright/helmright/pkg/internal/deploy"
	"github.com/helmright/helmright/pkg/internal/spec"
)

type suspendOptions struct {
	deploy.SuspendOptions
	source  sourceFlags
	all     bool
	listing listingFlags
}

func (o *suspendOptions) define() *cobra.Command {
	cmd := &cobra.Command{
		Short: "Have every run leave the selected releases alone",
		Long: `Suspend stores a suspension in the cluster, and returns once no helmright run is writing the release.
Until resume or expiry, apply, sync, destroy, drift repair and pruning all skip it.`,
		Example: `  helmright suspend -l name=db --reason "restoring a backup"
  helmright suspend --all --for 2h --reason "cluster upgrade"
  helmright suspend --from-cluster -n shop -l name=api`,
	}
	flags := cmd.Flags()
	addLockFlag(flags, &o.Limits)
	o.source.addTo(flags)
	flags.BoolVar(&o.all, "all", false, "suspend every release")
	flags.StringVar(&o.Reason, "reason", "", "`text` for whoever finds the release suspended")
	flags.DurationVar(&o.For, "for", 0, "end the suspension by itself after this long")
	o.listing.addTo(cmd)
	return cmd
}

func (o *suspendOptions) run(ctx context.Context, s *session, _ []string) error {
	if err := o.listing.check(); err != nil {
		return err
	}
	if s.cmd.Flags().Changed("for") && o.For <= 0 {
		return errors.New("--for takes a time to come, such as 2h")
	}
	if err := s.requireSelection(o.all); err != nil {
		return err
	}
	if err := checkLimits(o.Limits); err != nil {
		return err
	}
	return o.source.withStages(ctx, s, releaseFlags{}, func(stages spec.Stages) error {
		results, err := s.deployer().Suspend(ctx, stages, o.SuspendOptions)
		return errors.Join(err, printListing(s, o.listing, results, s.deployer().PrintResults))
	})
}
