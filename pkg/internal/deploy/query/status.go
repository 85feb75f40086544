package query

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"

	"k8s.io/apimachinery/pkg/util/duration"

	"github.com/helmright/helmright/pkg/internal/deploy/plan"
	"github.com/helmright/helmright/pkg/internal/deploy/planner"
	"github.com/helmright/helmright/pkg/internal/helm/storage"
	"github.com/helmright/helmright/pkg/internal/spec"
	"github.com/helmright/helmright/pkg/report"
)

// StatusOptions says what Status looks at.
type StatusOptions struct {
	// Concurrency is the most releases to read at once. Zero is no limit.
	Concurrency int
	// Check makes it a failure if a wanted release is not deployed.
	Check bool
	// Health reads each release's objects too. With Check, a wanted release must then be ready as well.
	Health bool
	// Details describes each release's newest revision, with its images.
	Details bool
}

// Statuses is what Status found.
type Statuses struct {
	// Releases are the rows of the report.
	Releases []report.Release
	// Failed is set if a release could not be read, or fails the check.
	Failed bool

	steps []plan.Step
	// health holds what each step's objects said. It is nil unless that was asked for.
	health []health
}

// Status reads the status of each selected release.
func (q *Querier) Status(ctx context.Context, stages spec.Stages, options StatusOptions) (*Statuses, error) {
	reader := &planner.Planner{Clusters: q.Clusters, Concurrency: options.Concurrency}
	located, err := reader.Locate(stages)
	if err != nil {
		return nil, err
	}
	healths := make([]health, len(located.Steps))
	deployments := make([]report.Deployment, len(located.Steps))
	surveyed := reader.Survey(ctx, located, func(step plan.Step, history *storage.History) plan.Step {
		step.Decision.Suspended = step.Found.Suspension.Holds(time.Now())
		step.Reason = noteOn(step)
		if step.Error != "" {
			return step
		}
		var err error
		if options.Details {
			deployments[step.Number], err = q.deployment(step, history)
		}
		if err == nil && options.Health {
			healths[step.Number], err = q.checkHealth(ctx, step, history)
		}
		if err == nil && options.Check && step.Installed {
			err = checkStatus(step.Found, healths[step.Number])
		}
		if err != nil {
			step.Error = err.Error()
		}
		return step
	})
	statuses := &Statuses{Failed: surveyed.HasErrors(), steps: surveyed.Steps}
	if options.Health {
		statuses.health = healths
	}
	for i, step := range surveyed.Steps {
		row := statusRow(step, healths[i])
		row.Deployment = deployments[i]
		statuses.Releases = append(statuses.Releases, row)
	}
	return statuses, nil
}

func noteOn(step plan.Step) string {
	switch {
	case step.Decision.Suspended:
		return step.Found.Suspension.String()
	case !step.Installed:
		return "installed: false"
	case step.Found.Status == spec.Deployed && step.Found.Unverified.Any():
		return "unverified: " + step.Found.Unverified.String()
	}
	return ""
}

func statusRow(step plan.Step, found health) report.Release {
	row := step.Row()
	row.Health, row.HealthCause = found.Health, found.Cause
	row.Warnings = found.warnings
	switch {
	case step.Error != "":
		row.Result = report.Failed
		row.Reason = ""
		row.Error = strings.TrimSpace(step.Error)
	case step.Decision.Suspended:
		row.Result = report.Suspended
	default:
		row.Result = report.Unchanged
	}
	return row
}

func checkStatus(release storage.Summary, found health) error {
	switch {
	case release.Status != spec.Deployed:
		return fmt.Errorf("its status is %s, not deployed", release.Status)
	case release.Unverified.Any():
		return fmt.Errorf("revision %d has not passed its checks (%s); `helmright apply` runs them", release.Revision, release.Unverified)
	case found.Health != "" && found.Health != report.Ready:
		return fmt.Errorf("it is %s: %s", found.Health, found.Cause)
	}
	return nil
}

// PrintStatuses prints a table of statuses, revisions, charts and ages, and of health if that was asked for.
func (q *Querier) PrintStatuses(statuses *Statuses) {
	const healthColumn = 2
	header := []string{"RELEASE", "STATUS", "REV", "CHART", "AGE", "NOTE"}
	if statuses.health != nil {
		header = slices.Insert(header, healthColumn, "HEALTH")
	}
	rows := make([][]string, len(statuses.steps))
	for i, step := range statuses.steps {
		row := statuses.Releases[i]
		note := step.Reason
		if step.Installed && row.HealthCause != "" {
			note = strings.TrimPrefix(note+"; "+row.HealthCause, "; ")
		}
		rows[i] = []string{step.Name, string(step.Found.Status), "-", "-", "-", q.Masker.Mask(note)}
		if found := step.Found; found.Revision > 0 {
			chart := strings.Trim(found.Chart+"-"+found.ChartVersion, "-")
			copy(rows[i][2:], []string{strconv.Itoa(found.Revision), chart, duration.HumanDuration(max(time.Since(found.Updated), 0))})
		}
		if statuses.health != nil {
			rows[i] = slices.Insert(rows[i], healthColumn, cmp.Or(string(row.Health), "unknown"))
		}
	}
	q.Console.Table(header, rows)
}
