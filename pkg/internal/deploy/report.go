package deploy

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"strings"

	"github.com/helmright/helmright/pkg/internal/deploy/execute"
	"github.com/helmright/helmright/pkg/internal/ui/diff"
	"github.com/helmright/helmright/pkg/report"
)

// ErrReported ends a run whose failures are in its report, or were printed.
var ErrReported = errors.New("a release failed")

// Unreported returns what is left of err without ErrReported, such as the failure of a cleanup hook.
func Unreported(err error) error {
	if !errors.Is(err, ErrReported) {
		return err
	}
	var rest []error
	if joined, ok := err.(interface{ Unwrap() []error }); ok {
		for _, part := range joined.Unwrap() {
			rest = append(rest, Unreported(part))
		}
	}
	return errors.Join(rest...)
}

func (p *pipeline) rows() []report.Release {
	rows := make([]report.Release, len(p.outcomes))
	for i, outcome := range p.outcomes {
		rows[i] = p.row(outcome)
		if !outcome.Step.ChangesCluster() {
			continue
		}
		text := p.texts[outcome.Step.Release]
		rows[i].Diff = diff.Join(text.drift, text.changes)
	}
	return rows
}

func (d *Deployer) row(outcome execute.Outcome) report.Release {
	step := outcome.Step
	row := report.Release{
		Name: step.ID.Name, Namespace: step.ID.Namespace, Context: step.ID.Context,
		Chart: step.Found.Chart, Version: step.Found.ChartVersion, VersionBefore: step.Found.ChartVersion,
		StatusBefore: string(step.Found.Status), StatusAfter: string(outcome.After.Status), Revision: outcome.After.Revision,
		Action: cmp.Or(step.Decision.Action, report.None), Result: outcome.Result, Reason: outcome.Reason,
		Seconds: math.Round(outcome.Took.Seconds()*1000) / 1000,
		Changes: changesOf(step.AllChanges()), Drift: changesOf(step.Drift),
		Warnings: d.Console.Warnings(step.Name), Diagnosis: outcome.Diagnosis, RolledBackTo: outcome.RolledBackTo, Images: step.Images,
	}
	if step.Chart != nil {
		row.Chart, row.Version = step.Chart.Name, step.Chart.Version
	} else if step.Target.Revision > 0 {
		row.Chart, row.Version = step.Target.Chart, step.Target.ChartVersion
	}
	if outcome.Err != nil {
		row.Error = strings.TrimSpace(outcome.Err.Error())
	}
	return row
}

func changesOf(changes []diff.Change) []report.Change {
	plain := make([]report.Change, len(changes))
	for i, change := range changes {
		plain[i] = change.Change
	}
	return plain
}

// printResults prints the errors, and then what became of each release.
func (d *Deployer) printResults(outcomes []execute.Outcome) error {
	var errs []error
	rows := make([][]string, len(outcomes))
	for i, outcome := range outcomes {
		rows[i] = []string{outcome.Step.Name, d.Masker.For(outcome.Step.Name).Mask(cmp.Or(outcome.Reason, "failed"))}
		if outcome.Err != nil {
			errs = append(errs, fmt.Errorf("%s: %w", outcome.Step.Name, outcome.Err))
		}
	}
	d.Console.Close()
	d.Console.Error(errors.Join(errs...))
	d.Console.Table([]string{"RELEASE", "RESULT"}, rows)
	if len(errs) > 0 {
		return ErrReported
	}
	return nil
}
