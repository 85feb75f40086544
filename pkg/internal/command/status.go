package command

import (
	"context"
	"errors"

	"github.com/spf13/cobra"

	"github.com/helmright/helmright/pkg/internal/deploy"
	"github.com/helmright/helmright/pkg/internal/deploy/query"
	"github.com/helmright/helmright/pkg/internal/spec"
	"github.com/helmright/helmright/pkg/internal/ui"
	"github.com/helmright/helmright/pkg/report"
)

type statusOptions struct {
	query.StatusOptions
	limits   deploy.Limits
	releases releaseFlags
	source   sourceFlags
	report   reportFlags
	images   bool
}

func (o *statusOptions) define() *cobra.Command {
	cmd := &cobra.Command{
		Short: "Show each release's status, revision, chart and age",
		Example: `  helmright status

  # Exit 1 unless every wanted release is deployed
  helmright status --check

  # For a monitor: exit 1 unless every wanted release is ready, too
  helmright status --health --check

  # Without the release file
  helmright status --from-cluster -n web`,
	}
	flags := cmd.Flags()
	o.releases.addArgs(flags)
	o.source.addTo(flags)
	o.report.addTo(cmd)
	flags.Var(flags.Lookup(reportFlag).Value, "output", "same as --report")
	flags.BoolVar(&o.images, "images", false, "list each container's image, with a column for each environment")
	addConcurrencyFlag(flags, &o.limits)
	flags.BoolVar(&o.Check, "check", false, "exit 1 unless every release that the file wants is deployed, and with --health ready too")
	flags.BoolVar(&o.Health, "health", false, "read each release's objects, and say whether it is ready, progressing, degraded or missing")
	return cmd
}

func (o *statusOptions) run(ctx context.Context, s *session, _ []string) error {
	if err := errors.Join(o.report.check(), checkLimits(o.limits)); err != nil {
		return err
	}
	return o.source.withStages(ctx, s, o.releases, func(stages spec.Stages) error {
		o.Details = o.images || o.report.form == ui.JSON || len(o.report.files) > 0
		o.Concurrency = o.limits.Concurrency
		statuses, err := s.deployer().Query().Status(ctx, stages, o.StatusOptions)
		if err != nil {
			return err
		}
		document := report.Report{Command: s.command.name, Environment: stages.String(), Releases: statuses.Releases}
		if o.report.form == ui.Table {
			s.console.Failures(document)
			table := s.deployer().Query().PrintStatuses
			if o.images {
				table = s.deployer().Query().PrintImages
			}
			table(statuses)
			err = o.report.writeFiles(s.console, document)
		} else {
			err = o.report.write(s.console, document)
		}
		if err == nil && statuses.Failed {
			return deploy.ErrReported
		}
		return err
	})
}
