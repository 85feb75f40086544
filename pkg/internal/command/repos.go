package command

import (
	"context"

	"github.com/spf13/cobra"
)

type reposOptions struct {
	helmArgs helmArgsFlag
}

func (o *reposOptions) define() *cobra.Command {
	cmd := &cobra.Command{
		Short: "Check every declared repository and cache its index",
		Long: `Other commands fetch what they need by themselves, so this is never required.
It leaves Helm's own list of repositories as it is.`,
		Example: `  # Fill the cache, then work from it
  helmright repos
  helmright diff --skip-refresh`,
	}
	o.helmArgs.addTo(cmd.Flags())
	return cmd
}

func (o *reposOptions) run(ctx context.Context, s *session, _ []string) error {
	o.helmArgs.warn(s)
	files, err := s.load(ctx, releaseFlags{})
	if err != nil {
		return err
	}
	return s.inspector(files).Repos(ctx)
}
