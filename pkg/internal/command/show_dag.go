package command

import (
	"context"

	"github.com/spf13/cobra"

	"github.com/helmright/helmright/pkg/internal/inspect"
)

type showDAGOptions struct{}

func (o *showDAGOptions) define() *cobra.Command {
	return &cobra.Command{
		Short: "Show the order that needs and files put the releases in",
		Long: `Show the order that needs and files put the releases in.

A release waits only for releases of lower groups. It starts as soon as the releases
that it needs are done, not when the whole group before it is.`,
		Example: "  helmright -e production show-dag",
	}
}

func (o *showDAGOptions) run(ctx context.Context, s *session, _ []string) error {
	return s.withInspector(ctx, releaseFlags{}, (*inspect.Inspector).ShowDAG)
}
