package deploy

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/helmright/helmright/pkg/internal/deploy/check"
	"github.com/helmright/helmright/pkg/internal/deploy/execute"
	"github.com/helmright/helmright/pkg/internal/deploy/plan"
	"github.com/helmright/helmright/pkg/internal/deploy/planner"
	"github.com/helmright/helmright/pkg/internal/spec"
	"github.com/helmright/helmright/pkg/internal/ui/diff"
	"github.com/helmright/helmright/pkg/report"
)

// Options says how a plan is made, shown and run.
type Options struct {
	Limits
	// Settings gives way to a saved plan's own, but for those that cannot change a plan.
	Settings plan.Settings
	// Override applies the command line's flags to a release that comes from no file.
	Override func(*spec.Options)
	// Execute runs the plan. Without it, the plan is only shown.
	Execute bool

	Diffs   Diffs
	Printer *diff.Printer
	// SuppressDiff prints no diff, and SkipDiffOnInstall none for a release that is not installed yet.
	SuppressDiff, SkipDiffOnInstall bool

	// Save, if set, is where a plan without failures is saved.
	Save *PlanOutput
	// RollbackTarget serves the mode Rollback.
	RollbackTarget planner.RollbackTarget
	// BeforeWrite, if set, is called with the confirmed steps of each stage before they are run. An error stops the run.
	BeforeWrite func(context.Context, *plan.Plan) error
	// DiscardClaims lets a namespace go with the claims that the uninstalled StatefulSets have left.
	DiscardClaims bool
	// Backwards goes through the stages in reverse.
	Backwards bool
	// NoMatch says, for each environment without a selected release, that it has none. That is an error unless it has one to prune.
	NoMatch map[string]error
}

// pipeline is the one course of every plan, fresh or saved: check, show, confirm, run, report.
type pipeline struct {
	*Deployer
	Options
	planner *planner.Planner
	// saved is set if the plan was reviewed earlier, and so must not change.
	saved bool
	// texts holds each step's diff as it was last printed, by its number.
	texts    map[int]stepText
	outcomes []execute.Outcome
}

func (d *Deployer) pipeline(options Options) *pipeline {
	options.Settings.Reviewed = !options.Execute || d.Confirm != nil
	planner := d.planner(options.Settings, options.Limits)
	planner.RollbackTarget = options.RollbackTarget
	planner.Override = options.Override
	planner.Backwards = options.Backwards || options.Settings.Mode == plan.Destroy
	planner.Portable = options.Save != nil
	return &pipeline{Deployer: d, Options: options, planner: planner, texts: map[int]stepText{}}
}

// Deploy plans the selected releases and carries the plan out. It returns the report's rows even with an error.
func (d *Deployer) Deploy(ctx context.Context, stages spec.Stages, options Options) ([]report.Release, error) {
	p := d.pipeline(options)
	planned, err := p.planner.Plan(ctx, stages)
	if planned == nil {
		return nil, err
	}
	for _, state := range stages.States() {
		prunes := func(step plan.Step) bool { return step.Environment == state.Environment && step.Writes() }
		if noMatch := options.NoMatch[state.Environment]; err == nil && noMatch != nil && !slices.ContainsFunc(planned.Steps, prunes) {
			err = noMatch
		}
	}
	provenance := provenanceOf(ctx, d.Run(), stages.States()[0])
	err = p.carryOut(ctx, planned, provenance, err)
	if err == nil && options.Save != nil {
		if err := p.save(ctx, planned, provenance()); err != nil {
			return p.rows(), fmt.Errorf("save the plan to %s: %w", options.Save.Path, err)
		}
	}
	return p.rows(), err
}

// moment is the first at which the pipeline enforces findings.
func (p *pipeline) moment() check.Moment {
	if p.Execute || p.Settings.Preflight || p.Save != nil {
		return check.BeforeRun
	}
	return check.InReview
}

// carryOut takes a plan from showing to running. planErr is what went wrong in making it.
func (p *pipeline) carryOut(ctx context.Context, planned *plan.Plan, provenance func() spec.Provenance, planErr error) error {
	runner := p.runner(p.planner, p.Limits)
	runner.Review = p.review
	runner.Provenance = provenance
	runner.DiscardClaims = p.DiscardClaims
	if planned.Preflight && planErr == nil && !check.Stops(planned, check.BeforeRun) {
		planned = runner.Preflight(ctx, planned)
	}
	if p.Save != nil {
		planned = check.ForSaving(planned)
	}
	if stopped := context.Cause(ctx); stopped != nil {
		p.outcomes = execute.Interrupted(planned, stopped)
		return stopped
	}
	// What would stop the run comes below the diff, where it does not scroll away. The console prints no warning twice.
	p.warn(planned, check.BeforeRun)
	planErr = errors.Join(planErr, check.Enforce(planned.Findings, p.moment()), p.show(planned.Steps))
	p.warn(planned, p.moment())
	switch {
	case !p.Execute:
		p.outcomes = execute.Planned(planned, p.moment())
		p.announceCleanups(planned)
	case planErr != nil || check.Stops(planned, check.BeforeRun):
		p.outcomes = execute.Abandoned(planned, "nothing was changed, because of errors in planning")
	default:
		if err := p.confirmAndRun(ctx, runner, planned); err != nil {
			return err
		}
	}
	if planErr == nil && p.anyResult(report.Failed, report.Blocked, report.Cancelled) {
		return ErrReported
	}
	return planErr
}

func (p *pipeline) confirmAndRun(ctx context.Context, runner *execute.Runner, planned *plan.Plan) (err error) {
	runner.BeforeStage = func(ctx context.Context, steps []plan.Step) error {
		if err := p.confirm(ctx, steps); err != nil || p.BeforeWrite == nil {
			return err
		}
		return p.BeforeWrite(ctx, planned.With(steps))
	}
	p.outcomes, err = runner.Run(ctx, planned)
	return err
}

// warn prints the findings that do not count at the moment.
func (p *pipeline) warn(planned *plan.Plan, at check.Moment) {
	for _, warning := range check.Warnings(planned.Findings, at) {
		p.Log.Warn(warning)
	}
	for _, step := range planned.Steps {
		for _, warning := range check.Warnings(step.Findings, at) {
			p.Log.Warn(warning, "release", step.Name)
		}
	}
}

// review is called for a release that, when it is about to run, is no longer what was shown.
func (p *pipeline) review(ctx context.Context, step plan.Step) error {
	p.Log.Info("its plan has changed: "+step.Reason, "release", step.Name)
	if err := p.show([]plan.Step{step}); err != nil {
		return err
	}
	if p.saved {
		return errors.New("it is no longer what the saved plan says, now that it is about to run (" + step.Reason + "); make a new plan")
	}
	return p.confirm(ctx, []plan.Step{step})
}

func (p *pipeline) anyResult(results ...report.Result) bool {
	return slices.ContainsFunc(p.outcomes, func(outcome execute.Outcome) bool { return slices.Contains(results, outcome.Result) })
}
