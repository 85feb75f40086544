package deploy

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"sync"
	"time"

	"k8s.io/apimachinery/pkg/util/duration"

	"github.com/helmright/helmright/pkg/internal/deploy/execute"
	"github.com/helmright/helmright/pkg/internal/deploy/plan"
	"github.com/helmright/helmright/pkg/internal/helm/storage"
	"github.com/helmright/helmright/pkg/internal/kube/wait"
	"github.com/helmright/helmright/pkg/internal/spec"
	"github.com/helmright/helmright/pkg/report"
)

// StatusOptions says what Status looks at.
type StatusOptions struct {
	Limits
	// Check makes it a failure if a wanted release is not deployed.
	Check bool
	// Health reads each release's objects too. With Check, a wanted release must then be ready as well.
	Health bool
}

// Statuses is what Status found.
type Statuses struct {
	// Releases are the rows of the report.
	Releases []report.Release
	// Failed is set if a release could not be read, or fails the check.
	Failed bool

	steps []plan.Step
	// checkups holds what each release's objects said. It is nil unless their health was asked for.
	checkups map[spec.ID]wait.HealthStatus
}

// Status reads the status of each selected release.
func (d *Deployer) Status(ctx context.Context, state *spec.State, options StatusOptions) (*Statuses, error) {
	located, _, err := d.locate(state, options.Limits)
	if err != nil {
		return nil, err
	}
	statuses := &Statuses{}
	if options.Health {
		statuses.checkups = map[spec.ID]wait.HealthStatus{}
	}
	var mu sync.Mutex
	located = located.Survey(ctx, options.Concurrency, func(step plan.Step, history *storage.History) plan.Step {
		if step.Decision.Suspended = step.Found.Suspension.Holds(time.Now()); step.Decision.Suspended {
			step.Reason = step.Found.Suspension.String()
		} else if !step.Release.Installed {
			step.Reason = "installed: false"
		}
		var checkup wait.HealthStatus
		if step.Err == nil && options.Health {
			checkup, step.Err = d.checkHealth(ctx, step, history)
			mu.Lock()
			statuses.checkups[step.ID] = checkup
			mu.Unlock()
		}
		if step.Err == nil && options.Check && step.Release.Installed {
			step.Err = checkStatus(step.Found.Status, checkup)
		}
		return step
	})
	statuses.Failed, statuses.steps = located.Failed(), located.Steps
	for _, outcome := range execute.Planned(located) {
		row, checkup := d.row(outcome), statuses.checkups[outcome.Step.ID]
		row.Health, row.HealthCause = checkup.Health, checkup.Cause
		statuses.Releases = append(statuses.Releases, row)
	}
	return statuses, nil
}

func checkStatus(status spec.Status, checkup wait.HealthStatus) error {
	switch {
	case status != spec.Deployed:
		return fmt.Errorf("its status is %s, not deployed", status)
	case checkup.Health != "" && checkup.Health != report.Ready:
		return fmt.Errorf("it is %s: %s", checkup.Health, checkup.Cause)
	}
	return nil
}

// PrintStatuses prints a table of statuses, revisions, charts and ages, and of health if that was asked for.
func (d *Deployer) PrintStatuses(statuses *Statuses) {
	const healthColumn = 2
	header := []string{"RELEASE", "STATUS", "REV", "CHART", "AGE", "NOTE"}
	if statuses.checkups != nil {
		header = slices.Insert(header, healthColumn, "HEALTH")
	}
	rows := make([][]string, len(statuses.steps))
	for i, step := range statuses.steps {
		checkup, note := statuses.checkups[step.ID], step.Reason
		if step.Release.Installed && checkup.Cause != "" {
			note = strings.TrimPrefix(note+"; "+checkup.Cause, "; ")
		}
		rows[i] = []string{step.Name, string(step.Found.Status), "-", "-", "-", d.Masker.Mask(note)}
		if found := step.Found; found.Revision > 0 {
			chart := strings.Trim(found.Chart+"-"+found.ChartVersion, "-")
			copy(rows[i][2:], []string{strconv.Itoa(found.Revision), chart, duration.HumanDuration(max(time.Since(found.Updated), 0))})
		}
		if statuses.checkups != nil {
			rows[i] = slices.Insert(rows[i], healthColumn, cmp.Or(string(checkup.Health), "unknown"))
		}
	}
	d.Console.Table(header, rows)
}
