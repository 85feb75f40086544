package command

import (
	"context"

	"github.com/spf13/cobra"
)

type syncOptions struct {
	pipelineFlags
}

func (o *syncOptions) define() *cobra.Command {
	cmd := &cobra.Command{
		Short: "Install or upgrade every release, changed or not",
		Long:  `Sync is apply that also upgrades the releases that do not differ. It prints diffs only with --interactive.`,
		Example: `  # A new revision of one release, which runs its upgrade hooks again
  helmright sync -l name=api`,
	}
	o.addUpgrading(cmd)
	return cmd
}

func (o *syncOptions) run(ctx context.Context, s *session, _ []string) error {
	for _, name := range []string{"context", "output", "suppress", "suppress-secrets", "strip-trailing-cr", "skip-diff-on-install"} {
		if s.cmd.Flags().Changed(name) && !s.global.interactive {
			s.log.Warn("--" + name + " has no effect on sync, which prints diffs only with --interactive.")
		}
	}
	return o.runFiles(ctx, s)
}
