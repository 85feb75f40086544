package command

import (
	"context"

	"github.com/spf13/cobra"

	"github.com/helmright/helmright/pkg/internal/inspect"
)

type lintOptions struct {
	inspect.LintOptions
	releases releaseFlags
}

func (o *lintOptions) define() *cobra.Command {
	cmd := &cobra.Command{
		Short:   "Check each release's chart with its values, as helm lint does",
		Example: "  helmright -e production lint --strict\n  helmright lint --unused-values",
	}
	flags := cmd.Flags()
	o.releases.addRendering(flags)
	flags.BoolVar(&o.Strict, "strict", false, "fail on warnings too")
	flags.BoolVar(&o.WithSubcharts, "with-subcharts", false, "also check the charts' subcharts")
	flags.BoolVar(&o.UnusedValues, "unused-values", false, "fail on each value that the chart cannot read, with its file and line")
	addOfflineConcurrencyFlag(flags, &o.Concurrency)
	return cmd
}

func (o *lintOptions) run(ctx context.Context, s *session, _ []string) error {
	return s.withInspector(ctx, o.releases, func(in *inspect.Inspector) error { return in.Lint(ctx, o.LintOptions) })
}
