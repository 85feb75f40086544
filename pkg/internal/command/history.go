package command

import (
	"context"
	"errors"

	"github.com/spf13/cobra"

	"github.com/helmright/helmright/pkg/internal/spec"
)

type historyOptions struct {
	source  sourceFlags
	listing listingFlags
	max     int
}

func (o *historyOptions) define() *cobra.Command {
	cmd := &cobra.Command{
		Short: "List each release's revisions, and who deployed them",
		Long: `History lists revisions, newest first, with the run, the user and the git commit that each came from.
A revision that plain Helm wrote has none of those.`,
		Example: `  helmright history -l name=api

  # Without a checkout, and with the CI job of each revision
  helmright history --from-cluster -n shop --output json`,
	}
	flags := cmd.Flags()
	o.source.addTo(flags)
	flags.IntVar(&o.max, "max", 10, "most revisions to list for each release; 0 lists all")
	o.listing.addTo(cmd)
	return cmd
}

func (o *historyOptions) run(ctx context.Context, s *session, _ []string) error {
	if err := o.listing.check(); err != nil {
		return err
	}
	if o.max < 0 {
		return errors.New("--max takes a number of revisions, or 0 for all")
	}
	return o.source.withStages(ctx, s, releaseFlags{}, func(stages spec.Stages) error {
		rows, err := s.deployer().Query().History(ctx, stages, o.max)
		return errors.Join(err, printListing(s, o.listing, rows, s.deployer().Query().PrintHistory))
	})
}
