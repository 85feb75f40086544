package command

import (
	"context"
	"slices"

	"github.com/spf13/cobra"

	"github.com/helmright/helmright/pkg/internal/deploy"
	"github.com/helmright/helmright/pkg/report"
)

type applyOptions struct {
	pipelineFlags
	saved planFlags
}

func (o *applyOptions) define() *cobra.Command {
	cmd := &cobra.Command{
		Short: "Install, upgrade or recover each release that is not as the file wants it",
		Long: `Apply asks the cluster for each release's status. It diffs a deployed release and upgrades
it if it differs, and always upgrades one that is failed, pending or stuck uninstalling.
It exits 0 only if every selected release is as the file wants it, or is suspended.`,
		Example: `  # Everything in helmfile.yaml
  helmright apply

  # One environment, asking first
  helmright -e production apply -i

  # In a pipeline: check every change first, and keep a report
  helmright apply --preflight --deadline 25m --report-file report.md

  # Exactly what was reviewed
  helmright apply --plan reviewed.plan`,
	}
	o.addUpgrading(cmd)
	o.saved.addTo(cmd.Flags(), "carry out")
	return cmd
}

func (o *applyOptions) run(ctx context.Context, s *session, _ []string) error {
	return o.runAndReport(ctx, s, func(ctx context.Context, document *report.Report) error {
		saved, err := o.saved.open(s, slices.Concat(flagsToShowPlan, flagsToRunPlan))
		if err != nil {
			return err
		}
		if saved == nil {
			return o.deployFiles(ctx, s, s.command.fileMode(), document)
		}
		document.Environment = saved.Environment()
		return o.deploy(s, document, func(options deploy.Options) ([]report.Release, error) {
			return s.deployer().DeploySaved(ctx, saved, s.global.kubeContext(), options)
		})
	})
}
