package command

import (
	"context"

	"github.com/spf13/cobra"

	"github.com/helmright/helmright/pkg/internal/helmfile/helmflags"
	"github.com/helmright/helmright/pkg/internal/inspect"
)

type unittestOptions struct {
	inspect.UnitTestOptions
	releases    releaseFlags
	args        string
	debugPlugin bool
}

func (o *unittestOptions) define() *cobra.Command {
	cmd := &cobra.Command{
		Short: "Run each release's unitTests with the helm-unittest plugin",
		Long: `Unittest calls the installed helm-unittest plugin for each release that has unitTests,
with the release's chart and values. The values are in a private temporary file while it runs.`,
		Example: `  helmright unittest --fail-fast

  # Pass a flag to the plugin
  helmright -l name=api unittest --args=--update-snapshot`,
	}
	flags := cmd.Flags()
	o.releases.addValues(flags)
	o.releases.addNeeds(flags)
	flags.StringVar(&o.args, "args", "", "`flags` for the plugin")
	flags.BoolVar(&o.debugPlugin, "debug-plugin", false, "have the plugin print what it does in detail")
	flags.BoolVar(&o.FailFast, "fail-fast", false, "stop at the first test that fails")
	flags.IntVar(&o.Concurrency, "concurrency", 1, "most releases to test at once")
	return cmd
}

func (o *unittestOptions) run(ctx context.Context, s *session, _ []string) error {
	o.PluginArgs = helmflags.Split(o.args)
	if o.debugPlugin {
		o.PluginArgs = append(o.PluginArgs, "--debugPlugin")
	}
	if s.global.screen(s.streams.Out).Color {
		o.PluginArgs = append(o.PluginArgs, "--color")
	}
	return s.withInspector(ctx, o.releases, func(in *inspect.Inspector) error { return in.UnitTest(ctx, o.UnitTestOptions) })
}
