package command

import (
	"cmp"
	"errors"
	"fmt"
	"time"

	"github.com/spf13/cobra"

	"github.com/helmright/helmright/pkg/internal/deploy/plan"
	"github.com/helmright/helmright/pkg/internal/spec"
)

func (a *app) suspendCommand() *cobra.Command {
	var (
		all    bool
		reason string
		length time.Duration
	)
	cmd := &cobra.Command{
		Use:   "suspend",
		Short: "Have every run leave the selected releases alone",
		Long: `Suspend stores a suspension in the cluster, and returns once no helmright run is writing the release.
Until resume or expiry, apply, sync, destroy, drift repair and pruning all skip it.`,
		Example: `  helmright suspend -l name=db --reason "restoring a backup"
  helmright suspend --all --for 2h --reason "cluster upgrade"`,
		Args: cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			if cmd.Flags().Changed("for") && length <= 0 {
				return errors.New("--for takes a time to come, such as 2h")
			}
			located, err := a.locateChosen(cmd, all)
			if err != nil {
				return err
			}
			runner := a.runner(a.planner())
			suspension := spec.Suspension{By: runner.Holder.String(), Since: time.Now().UTC(), Reason: reason}
			if length > 0 {
				suspension.Until = suspension.Since.Add(length)
			}
			return a.printResults(located, runner.Suspend(cmd.Context(), located, suspension))
		},
	}
	a.addLockFlag(cmd)
	cmd.Flags().BoolVar(&all, "all", false, "suspend every release of the file")
	cmd.Flags().StringVar(&reason, "reason", "", "`text` for whoever finds the release suspended")
	cmd.Flags().DurationVar(&length, "for", 0, "end the suspension by itself after this long")
	return cmd
}

func (a *app) resumeCommand() *cobra.Command {
	var all bool
	cmd := &cobra.Command{
		Use:     "resume",
		Short:   "End the suspension of the selected releases",
		Long:    `Resume ends suspensions and changes nothing else. The next apply brings the releases up to date.`,
		Example: "  helmright resume -l name=db\n  helmright resume --all",
		Args:    cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			located, err := a.locateChosen(cmd, all)
			if err != nil {
				return err
			}
			return a.printResults(located, a.runner(a.planner()).Resume(cmd.Context(), located))
		},
	}
	cmd.Flags().BoolVar(&all, "all", false, "resume every release of the file")
	return cmd
}

// locateChosen is locate for a command that must not take every release by accident.
func (a *app) locateChosen(cmd *cobra.Command, all bool) (*plan.Plan, error) {
	if all == cmd.Flags().Changed("selector") {
		return nil, fmt.Errorf("say which releases to %s, either with -l, such as -l name=db, or with --all", cmd.Name())
	}
	located, err := a.locate(cmd)
	if err != nil {
		return nil, err
	}
	return located, a.ask(cmd.Context(), located.Steps, func(*plan.Step) string { return cmd.Name() })
}

// printResults prints err, and then what became of each release.
func (a *app) printResults(located *plan.Plan, err error) error {
	a.console.Close()
	a.console.Error(err)
	rows := make([][]string, len(located.Steps))
	for i, step := range located.Steps {
		rows[i] = []string{step.Name, a.masker.Mask(cmp.Or(step.Reason, "failed"))}
	}
	a.console.Table([]string{"RELEASE", "RESULT"}, rows)
	if err != nil {
		return &exitError{code: exitFailure}
	}
	return nil
}
