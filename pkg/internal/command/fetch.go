package command

import (
	"context"
	"errors"

	"github.com/spf13/cobra"

	"github.com/helmright/helmright/pkg/internal/inspect"
)

type fetchOptions struct {
	inspect.FetchOptions
	layout string
}

func (o *fetchOptions) define() *cobra.Command {
	cmd := &cobra.Command{
		Short: "Download the charts of the selected releases, with their dependencies",
		Example: `  # Fill the cache, for a later run with --skip-refresh
  helmright fetch

  # Also unpack each chart
  helmright fetch --output-dir vendor`,
	}
	flags := cmd.Flags()
	flags.IntVar(&o.Concurrency, "concurrency", 0, "most charts to fetch at a time; 0 is no limit")
	flags.StringVar(&o.OutputDir, "output-dir", "", "folder to unpack the charts into; without it they are only cached")
	flags.StringVar(&o.layout, "output-dir-template", inspect.DefaultFetchLayout,
		"each chart's folder, from .OutputDir, .ChartName, .Release and .Environment.Name")
	flags.BoolVar(&o.WriteOutput, "write-output", false, "print a release file that uses the unpacked charts, to be saved beside the original")
	addShowSecretsFlag(flags)
	return cmd
}

func (o *fetchOptions) run(ctx context.Context, s *session, _ []string) error {
	var err error
	if o.Layout, err = inspect.ParseFetchLayout(o.layout); err != nil {
		return err
	}
	if o.OutputDir == "" && s.cmd.Flags().Changed("output-dir-template") {
		o.OutputDir = "."
	}
	files, err := s.loadSelected(ctx, releaseFlags{})
	if err != nil {
		return err
	}
	if o.WriteOutput && (o.OutputDir == "" || len(files.Files) != 1 || files.Files[0].Skipped) {
		return errors.New("--write-output needs --output-dir, and a single release file that includes no other helmfiles")
	}
	return s.withPrepared(ctx, releaseFlags{}, &files.State, func() error {
		return s.inspect(ctx, files, func(in *inspect.Inspector) error { return in.Fetch(ctx, o.FetchOptions) })
	})
}
