package command

import (
	"cmp"
	"fmt"
	"math"
	"runtime"
	"strings"

	"golang.org/x/sync/errgroup"

	"github.com/helmright/helmright/pkg/internal/deploy/execute"
	"github.com/helmright/helmright/pkg/internal/deploy/plan"
	"github.com/helmright/helmright/pkg/internal/ui/diff"
	"github.com/helmright/helmright/pkg/report"
)

// stepText is the masked diff of one step.
type stepText struct{ changes, drift string }

// shows reports whether the command prints a step's diff. Nobody is asked to review
// a recovery, a sync or a destroy, unless they ask to be.
func (p *pipeline) shows(step *plan.Step) bool {
	switch name := p.cmd.Name(); {
	case step.Err != nil && step.Rendered == nil, name == "destroy", step.Release.Options.SuppressDiff,
		p.skipDiffOnInstall && step.Decision.Action == report.Install:
		return false
	case name == "diff" || p.interactive:
		return true
	default:
		return name == "apply" && step.Decision.Action != report.Recover
	}
}

// show prints the steps' diffs, in order.
func (p *pipeline) show(steps []*plan.Step) error {
	texts := make([]stepText, len(steps))
	var printing errgroup.Group
	printing.SetLimit(runtime.GOMAXPROCS(0))
	for i, step := range steps {
		if !step.Writes() || !p.shows(step) {
			continue
		}
		printing.Go(func() (err error) {
			hidden := step.Release.Options.SuppressLines
			if texts[i].changes, err = p.printer.Text(step.Changes, hidden); err == nil {
				texts[i].drift, err = p.printer.Text(step.Drift, hidden)
			}
			if err != nil {
				return fmt.Errorf("print the diff of %s: %w", step.Name, err)
			}
			return nil
		})
	}
	if err := printing.Wait(); err != nil {
		return err
	}
	for i, step := range steps {
		p.texts[step] = texts[i]
		if texts[i].drift != "" {
			p.console.Diff(step.Name+": drift, from the live objects to the release", texts[i].drift)
		}
		if texts[i].changes != "" {
			p.console.Diff(heading(step), texts[i].changes)
		}
	}
	return nil
}

func heading(step *plan.Step) string {
	text := fmt.Sprintf("%s: %s", step.Name, step.Decision.Action)
	if step.Decision.Action == report.Recover && !step.Decision.AsInstall {
		text += ", compared with the last good revision"
	}
	if step.Provisional {
		text += " (not yet validated)"
	}
	return text
}

func (p *pipeline) rows() []report.Release {
	rows := make([]report.Release, len(p.outcomes))
	for i, outcome := range p.outcomes {
		rows[i] = p.row(outcome)
		text := p.texts[outcome.Step]
		if rows[i].Diff = text.changes; text.drift != "" {
			rows[i].Diff = "# drift\n" + text.drift
			if text.changes != "" {
				rows[i].Diff += "# changes\n" + text.changes
			}
		}
	}
	return rows
}

func (a *app) row(outcome *execute.Outcome) report.Release {
	step := outcome.Step
	row := report.Release{
		Name: step.ID.Name, Namespace: step.ID.Namespace, Context: step.ID.Context,
		Chart: step.Found.Chart, Version: step.Found.ChartVersion, VersionBefore: step.Found.ChartVersion,
		StatusBefore: string(step.Found.Status), StatusAfter: string(outcome.After.Status), Revision: outcome.After.Revision,
		Action: cmp.Or(step.Decision.Action, report.None), Result: outcome.Result, Reason: outcome.Reason,
		Seconds: math.Round(outcome.Took.Seconds()*1000) / 1000,
		Changes: changesOf(step.Changes), Drift: changesOf(step.Drift),
		Warnings: a.console.Warnings(step.Name), Diagnosis: outcome.Diagnosis,
	}
	if step.Chart != nil {
		row.Chart, row.Version = step.Chart.Name, step.Chart.Version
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
