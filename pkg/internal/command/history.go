package command

import (
	"context"
	"errors"

	"github.com/spf13/cobra"

	"github.com/helmright/helmright/pkg/internal/deploy/query"
	"github.com/helmright/helmright/pkg/internal/spec"
	"github.com/helmright/helmright/pkg/internal/ui/diff"
)

type historyOptions struct {
	source  sourceFlags
	listing listingFlags
	query.HistoryOptions
	diff bool
}

func (o *historyOptions) define() *cobra.Command {
	cmd := &cobra.Command{
		Short: "List each release's revisions, and who deployed them",
		Long: `History lists revisions, newest first, with the run, the user and the git commit that each came from.
A revision that plain Helm wrote has none of those.`,
		Example: `  helmright history -l name=api

  # What changed tonight, without a checkout
  helmright history --from-cluster -n shop --since 6h --diff`,
	}
	flags := cmd.Flags()
	o.source.addTo(flags)
	flags.IntVar(&o.Max, "max", 10, "most revisions to list for each release; 0 lists all, as --since does by default")
	flags.DurationVar(&o.Since, "since", 0, "list the revisions of this last stretch of time, of all releases in one order")
	flags.BoolVar(&o.diff, "diff", false, "show how each revision differs from the one before it")
	o.listing.addTo(cmd)
	return cmd
}

func (o *historyOptions) run(ctx context.Context, s *session, _ []string) error {
	if err := o.listing.check(); err != nil {
		return err
	}
	if o.Max < 0 {
		return errors.New("--max takes a number of revisions, or 0 for all")
	}
	if s.cmd.Flags().Changed("since") && o.Since <= 0 {
		return errors.New("--since takes a stretch of time, such as 6h")
	}
	if o.Since > 0 && !s.cmd.Flags().Changed("max") {
		o.Max = 0
	}
	if o.diff {
		var err error
		if o.Printer, err = diff.NewPrinter(s.masker, diff.Options{Context: 3}); err != nil {
			return err
		}
	}
	return o.source.withStages(ctx, s, releaseFlags{}, func(stages spec.Stages) error {
		querier := s.deployer().Query()
		rows, err := querier.History(ctx, stages, o.HistoryOptions)
		text := querier.PrintHistory
		if o.diff {
			text = querier.PrintHistoryDiffs
		}
		return errors.Join(err, printListing(s, o.listing, rows, text))
	})
}
