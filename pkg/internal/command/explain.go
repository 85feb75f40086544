package command

import (
	"context"
	"strings"

	"github.com/spf13/cobra"

	"github.com/helmright/helmright/pkg/internal/inspect"
)

type explainOptions struct {
	releases releaseFlags
}

func (o *explainOptions) define() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "[VALUE.PATH]",
		Args:  cobra.MaximumNArgs(1),
		Short: "Show where each value of a release was set, and what it overrode",
		Example: `  # Every value of one release
  helmright -e production -l name=api explain

  # Only what is under image
  helmright -e production -l name=api explain image`,
	}
	flags := cmd.Flags()
	o.releases.addValues(flags)
	addShowSecretsFlag(flags)
	addSkipSecretsFlag(flags)
	return cmd
}

func (o *explainOptions) run(ctx context.Context, s *session, args []string) error {
	return s.withInspector(ctx, o.releases, func(in *inspect.Inspector) error { return in.Explain(ctx, strings.Join(args, "")) })
}
