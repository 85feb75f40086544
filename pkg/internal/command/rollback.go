package command

import (
	"context"
	"errors"

	"github.com/spf13/cobra"

	"github.com/helmright/helmright/pkg/internal/deploy"
	"github.com/helmright/helmright/pkg/internal/deploy/rollback"
	"github.com/helmright/helmright/pkg/internal/spec"
	"github.com/helmright/helmright/pkg/report"
)

type rollbackOptions struct {
	pipelineFlags
	source sourceFlags
	target deploy.RollbackOptions
}

func (o *rollbackOptions) define() *cobra.Command {
	cmd := &cobra.Command{
		Short: "Return releases to an earlier revision, or undo a whole run",
		Long: `Rollback deploys what an earlier revision stored, so it needs no chart and no secret store. By default that is
the last good revision before the present one. The next apply undoes a rollback, unless --hold has suspended the release.`,
		Example: `  helmright rollback -l name=api
  helmright rollback -l name=api --to-revision 7

  # Undo the last run in every release that it changed, and keep it so
  helmright rollback --before last --hold

  # Without a checkout, asking first
  helmright rollback --from-cluster -n shop -l name=api -i`,
	}
	flags := cmd.Flags()
	o.addTo(cmd)
	o.addWriting(flags)
	o.diff.addTo(cmd)
	o.source.addTo(flags)
	flags.BoolVar(&o.target.All, "all", false, "roll back every release that is installed and not suspended")
	flags.IntVar(&o.target.Revision, "to-revision", 0, "go to the revision of this `number`, even one that failed; needs exactly one release")
	flags.StringVar(&o.target.Before, "before", "", "undo this `run`, as history names it, or the last one with \"last\"")
	flags.BoolVar(&o.target.Hold, "hold", false, "suspend the releases first, so that apply leaves them as they are until resume")
	flags.StringVar(&o.target.Reason, "reason", "", "with --hold, `text` for whoever finds the release suspended")
	flags.BoolVar(&o.dryRun, "dry-run", false, "show what would change, and change nothing")
	flags.BoolVar(&o.detailedExitCode, "detailed-exitcode", false, "exit 2 if there are changes and nothing failed")
	flags.BoolVar(&o.releases.overrides.SuppressDiff, "suppress-diff", false, "print no diff; the changes are made all the same")
	o.releases.addWait(flags)
	o.releases.addRestart(flags)
	o.releases.addTimeout(flags)
	flags.BoolVar(&o.releases.overrides.NoHooks, "no-hooks", false, "run none of the charts' rollback hooks")
	o.releases.overrides.AboveArgs = true
	completeWith(cmd, "before", []string{rollback.LastRun})
	completeWith(cmd, "to-revision", nil)
	return cmd
}

func (o *rollbackOptions) run(ctx context.Context, s *session, _ []string) error {
	return o.runAndReport(ctx, s, func(ctx context.Context, document *report.Report) error {
		if err := o.checkTarget(s); err != nil {
			return err
		}
		return o.source.withStages(ctx, s, o.releases, func(stages spec.Stages) (err error) {
			document.Environment = stages.String()
			options := o.target
			if options.Options, err = o.deployOptions(s); err != nil {
				return err
			}
			options.All = options.All && options.Before == ""
			options.Unordered = o.source.fromCluster
			rows, err := s.deployer().Rollback(ctx, stages, options)
			document.Releases = append(document.Releases, rows...)
			return err
		})
	})
}

func (o *rollbackOptions) checkTarget(s *session) error {
	given, target := s.cmd.Flags().Changed, o.target
	switch {
	case given("reason") && !target.Hold:
		return errors.New("--reason says why the releases are suspended, so it needs --hold")
	case given("before") && target.Before == "":
		return errors.New("--before takes the ID of a run, as `helmright history` shows it, or last")
	case given("to-revision") && target.Revision < 1:
		return errors.New("--to-revision takes the number of a revision, as `helmright history` shows it")
	case given("to-revision") && given("before"):
		return errors.New("--to-revision and --before each say where to go back to; leave one of them out")
	case target.All && given("selector"), !target.All && !given("selector") && !given("before"):
		return errors.New("say what to roll back: either some releases, as with -l name=api, or every one with --all, or a run, as with " +
			"--before last")
	case !o.source.fromCluster || s.namespace() != "":
		return nil
	case target.Before == rollback.LastRun, target.All && !given("before"):
		return errors.New("with --from-cluster, --all and --before last could reach any team's releases; name a namespace with -n")
	}
	return nil
}
