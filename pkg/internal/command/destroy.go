package command

import (
	"context"

	"github.com/spf13/cobra"
)

type destroyOptions struct {
	pipelineFlags
}

func (o *destroyOptions) define() *cobra.Command {
	cmd := &cobra.Command{
		Short: "Uninstall the releases, dependents first",
		Long:  `Destroy uninstalls each selected release, whatever its status. One that is gone already is no error.`,
		Example: `  # A preview environment, asking first
  helmright -e preview destroy -i

  # Forget a release whose record is damaged, and keep its objects
  helmright destroy --purge-records -l name=api`,
	}
	flags := cmd.Flags()
	o.addTo(cmd)
	o.addWriting(flags)
	o.addProtection(flags)
	o.releases.addArgs(flags)
	o.releases.addCascade(flags)
	flags.BoolVar(&o.releases.overrides.DeleteWait, "deleteWait", false, "wait until the objects of each release are gone")
	flags.IntVar(&o.releases.overrides.DeleteTimeout, "deleteTimeout", 0, "`seconds` to wait for that (default 300)")
	flags.BoolVar(&o.releases.skipPrepare, "skip-charts", false, "run no prepare or cleanup hooks; destroy never fetches charts")
	flags.BoolVar(&o.options.Settings.PurgeRecords, "purge-records", false,
		"delete only Helm's records of the releases, and list the objects that stay")
	addNoEffectFlags(flags, noEffectFlag{name: "purge", reason: "an uninstall always removes the release's records"})
	return cmd
}

func (o *destroyOptions) run(ctx context.Context, s *session, _ []string) error {
	return o.runFiles(ctx, s)
}
