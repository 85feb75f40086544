package command

import (
	"context"

	"github.com/spf13/cobra"
)

type buildOptions struct {
	embed bool
}

func (o *buildOptions) define() *cobra.Command {
	cmd := &cobra.Command{
		Short:   "Print each release file with its parts, bases and templates worked in",
		Example: "  helmright -e production build --embed-values",
	}
	flags := cmd.Flags()
	flags.BoolVar(&o.embed, "embed-values", false, "put the content of values and secrets files in place of their paths")
	addShowSecretsFlag(flags)
	return cmd
}

func (o *buildOptions) run(ctx context.Context, s *session, _ []string) error {
	files, err := s.load(ctx, releaseFlags{})
	if err != nil {
		return err
	}
	if err := s.withPrepared(ctx, releaseFlags{}, &files.State, func() error { return s.inspector(files).Build(ctx, o.embed) }); err != nil {
		return err
	}
	return s.checkMatch(files, files.Matched)
}
