package deploy

import (
	"context"
	"fmt"
	"strconv"
	"strings"
	"time"

	"k8s.io/apimachinery/pkg/util/duration"

	"github.com/helmright/helmright/pkg/internal/deploy/execute"
	"github.com/helmright/helmright/pkg/internal/deploy/plan"
	"github.com/helmright/helmright/pkg/internal/helm/storage"
	"github.com/helmright/helmright/pkg/internal/spec"
	"github.com/helmright/helmright/pkg/report"
)

// StatusOptions says what Status looks at.
type StatusOptions struct {
	Limits
	// Check makes it a failure if a wanted release is not deployed.
	Check bool
}

// Statuses is what Status found.
type Statuses struct {
	// Releases are the rows of the report.
	Releases []report.Release
	// Failed is set if a release could not be read, or fails the check.
	Failed bool

	steps []plan.Step
}

// Status reads the status of each selected release.
func (d *Deployer) Status(ctx context.Context, state *spec.State, options StatusOptions) (*Statuses, error) {
	located, _, err := d.locate(state, options.Limits)
	if err != nil {
		return nil, err
	}
	located = located.Survey(ctx, options.Concurrency, func(step plan.Step, _ *storage.History) plan.Step {
		if step.Decision.Suspended = step.Found.Suspension.Holds(time.Now()); step.Decision.Suspended {
			step.Reason = step.Found.Suspension.String()
		} else if !step.Release.Installed {
			step.Reason = "installed: false"
		}
		if step.Err == nil && options.Check && step.Release.Installed && step.Found.Status != spec.Deployed {
			step.Err = fmt.Errorf("it is %s, not deployed", step.Found.Status)
		}
		return step
	})
	statuses := &Statuses{Failed: located.Failed(), steps: located.Steps}
	for _, outcome := range execute.Planned(located) {
		statuses.Releases = append(statuses.Releases, d.row(outcome))
	}
	return statuses, nil
}

// PrintStatuses prints a table of statuses, revisions, charts and ages.
func (d *Deployer) PrintStatuses(statuses *Statuses) {
	rows := make([][]string, len(statuses.steps))
	for i, step := range statuses.steps {
		rows[i] = []string{step.Name, string(step.Found.Status), "-", "-", "-", d.Masker.Mask(step.Reason)}
		if found := step.Found; found.Revision > 0 {
			chart := strings.Trim(found.Chart+"-"+found.ChartVersion, "-")
			copy(rows[i][2:], []string{strconv.Itoa(found.Revision), chart, duration.HumanDuration(max(time.Since(found.Updated), 0))})
		}
	}
	d.Console.Table([]string{"RELEASE", "STATUS", "REV", "CHART", "AGE", "NOTE"}, rows)
}
