package command

import (
	"context"
	"errors"

	"github.com/spf13/cobra"

	"github.com/helmright/helmright/pkg/internal/spec"
)

type resumeOptions struct {
	source  sourceFlags
	all     bool
	listing listingFlags
}

func (o *resumeOptions) define() *cobra.Command {
	cmd := &cobra.Command{
		Short:   "End the suspension of the selected releases",
		Long:    `Resume ends suspensions and changes nothing else. The next apply brings the releases up to date.`,
		Example: "  helmright resume -l name=db\n  helmright resume --all\n  helmright resume --from-cluster -n shop -l name=api",
	}
	flags := cmd.Flags()
	o.source.addTo(flags)
	flags.BoolVar(&o.all, "all", false, "resume every release")
	o.listing.addTo(cmd)
	return cmd
}

func (o *resumeOptions) run(ctx context.Context, s *session, _ []string) error {
	if err := o.listing.check(); err != nil {
		return err
	}
	if err := s.requireSelection(o.all); err != nil {
		return err
	}
	return o.source.withStages(ctx, s, releaseFlags{}, func(stages spec.Stages) error {
		results, err := s.deployer().Resume(ctx, stages)
		return errors.Join(err, printListing(s, o.listing, results, s.deployer().PrintResults))
	})
}
