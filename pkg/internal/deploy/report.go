package deploy

import (
	"errors"
	"math"
	"slices"
	"strings"

	"github.com/helmright/helmright/pkg/internal/deploy/check"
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
	}
	return rows
}

func (p *pipeline) row(outcome execute.Outcome) report.Release {
	step := outcome.Step
	row := step.Row()
	row.StatusAfter = string(outcome.After.Status)
	row.Revision = outcome.After.Revision
	row.Result, row.Reason = outcome.Result, outcome.Reason
	row.Seconds = math.Round(outcome.Took.Seconds()*1000) / 1000
	row.Diagnosis = outcome.Diagnosis
	row.RolledBackTo = outcome.RolledBackTo
	for _, warning := range slices.Concat(check.Warnings(step.Findings, p.moment()), outcome.Warnings) {
		if !slices.Contains(row.Warnings, warning) {
			row.Warnings = append(row.Warnings, warning)
		}
	}
	if outcome.Err != nil {
		row.Error = strings.TrimSpace(outcome.Err.Error())
	}
	if step.ChangesCluster() {
		text := p.texts[step.Number]
		row.Diff = diff.Join(text.drift, text.changes)
	}
	return row
}
