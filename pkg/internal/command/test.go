package command

import (
	"context"
	"errors"

	"github.com/spf13/cobra"

	"github.com/helmright/helmright/pkg/internal/deploy"
	"github.com/helmright/helmright/pkg/internal/spec"
)

type testOptions struct {
	deploy.TestOptions
	releases releaseFlags
	listing  listingFlags
}

func (o *testOptions) define() *cobra.Command {
	cmd := &cobra.Command{
		Short:   "Run the test hooks of the deployed releases",
		Example: "  helmright test\n  helmright test -l name=api --logs --cleanup",
	}
	flags := cmd.Flags()
	o.releases.addArgs(flags)
	o.releases.addTimeout(flags)
	addConcurrencyFlag(flags, &o.Limits)
	addLockFlag(flags, &o.Limits)
	flags.BoolVar(&o.Logs, "logs", false, "print the logs of the test pods")
	flags.BoolVar(&o.Cleanup, "cleanup", false, "delete the tests' objects afterwards")
	o.listing.addTo(cmd)
	return cmd
}

func (o *testOptions) run(ctx context.Context, s *session, _ []string) error {
	if err := o.listing.check(); err != nil {
		return err
	}
	if err := checkLimits(o.Limits); err != nil {
		return err
	}
	return s.withStages(ctx, o.releases, func(stages spec.Stages) error {
		results, err := s.deployer().Test(ctx, stages, o.TestOptions)
		return errors.Join(err, printListing(s, o.listing, results, s.deployer().PrintResults))
	})
}
