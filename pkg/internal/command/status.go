package command

import (
	"fmt"
	"strconv"
	"strings"
	"time"

	"github.com/spf13/cobra"
	"k8s.io/apimachinery/pkg/util/duration"

	"github.com/helmright/helmright/pkg/internal/deploy/decide"
	"github.com/helmright/helmright/pkg/internal/deploy/execute"
	"github.com/helmright/helmright/pkg/internal/deploy/plan"
	"github.com/helmright/helmright/pkg/internal/helm"
	"github.com/helmright/helmright/pkg/internal/ui"
	"github.com/helmright/helmright/pkg/report"
)

func (a *app) statusCommand() *cobra.Command {
	var check bool
	cmd := &cobra.Command{
		Use:   "status",
		Short: "Show each release's status, revision, chart and age",
		Example: `  helmright status

  # Exit 1 unless every wanted release is deployed
  helmright status --check`,
		Args: cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error { return a.status(cmd, check) },
	}
	a.addReleaseFlags(cmd)
	a.addReportFlags(cmd)
	a.addConcurrencyFlag(cmd)
	cmd.Flags().BoolVar(&check, "check", false, "exit 1 unless every release that the file wants is deployed")
	return cmd
}

// locate loads the files and finds the selected releases' places, for the commands that render nothing.
func (a *app) locate(cmd *cobra.Command) (*plan.Plan, error) {
	if err := a.checkRunFlags(cmd); err != nil {
		return nil, err
	}
	state, err := a.load(cmd.Context(), cmd)
	if err != nil {
		return nil, err
	}
	return a.planner().Locate(state)
}

func (a *app) status(cmd *cobra.Command, check bool) error {
	if err := a.checkReportFlags(); err != nil {
		return err
	}
	located, err := a.locate(cmd)
	if err != nil {
		return err
	}
	located.Survey(cmd.Context(), a.concurrency, func(step *plan.Step, _ *helm.History, err error) error {
		if step.Decision.Suspended = step.Found.Suspension.Holds(time.Now()); step.Decision.Suspended {
			step.Reason = step.Found.Suspension.String()
		} else if !step.Release.Installed {
			step.Reason = "installed: false"
		}
		if err == nil && check && step.Release.Installed && step.Found.Status != decide.Deployed {
			return fmt.Errorf("it is %s, not deployed", step.Found.Status)
		}
		return err
	})
	if err := a.printStatus(cmd, located); err != nil || !located.Failed() {
		return err
	}
	return &exitError{code: exitFailure}
}

func (a *app) printStatus(cmd *cobra.Command, located *plan.Plan) error {
	document := report.Report{Command: cmd.Name(), Environment: located.State.Environment}
	for _, outcome := range execute.Planned(located) {
		document.Releases = append(document.Releases, a.row(outcome))
	}
	if a.reportForm != ui.Table {
		return a.writeReport(document)
	}
	a.console.Failures(document)
	rows := make([][]string, len(located.Steps))
	for i, step := range located.Steps {
		rows[i] = []string{step.Name, string(step.Found.Status), "-", "-", "-", a.masker.Mask(step.Reason)}
		if found := step.Found; found.Revision > 0 {
			chart := strings.Trim(found.Chart+"-"+found.ChartVersion, "-")
			copy(rows[i][2:], []string{strconv.Itoa(found.Revision), chart, duration.HumanDuration(max(time.Since(found.Updated), 0))})
		}
	}
	a.console.Table([]string{"RELEASE", "STATUS", "REV", "CHART", "AGE", "NOTE"}, rows)
	return a.writeReportFiles(document)
}
