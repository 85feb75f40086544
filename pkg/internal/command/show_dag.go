package command

import (
	"context"
	"errors"

	"github.com/spf13/cobra"

	"github.com/helmright/helmright/pkg/internal/inspect"
)

type showDAGOptions struct{ listing listingFlags }

func (o *showDAGOptions) define() *cobra.Command {
	cmd := &cobra.Command{
		Short: "Show the order that needs and files put the releases in",
		Long: `Show the order that needs and files put the releases in.

A release waits only for releases of lower groups. It starts as soon as the releases
that it needs are done, not when the whole group before it is.`,
		Example: "  helmright -e production show-dag",
	}
	o.listing.addTo(cmd)
	return cmd
}

func (o *showDAGOptions) run(ctx context.Context, s *session, _ []string) error {
	if err := o.listing.check(); err != nil {
		return err
	}
	return s.withInspector(ctx, releaseFlags{}, func(in *inspect.Inspector) error {
		rows, err := in.DAG()
		return errors.Join(err, printListing(s, o.listing, rows, in.PrintDAG))
	})
}
