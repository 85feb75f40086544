package deploy

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/helmright/helmright/pkg/internal/deploy/execute"
	"github.com/helmright/helmright/pkg/internal/deploy/plan"
	"github.com/helmright/helmright/pkg/internal/spec"
	"github.com/helmright/helmright/pkg/internal/ui/diff"
	"github.com/helmright/helmright/pkg/report"
)

// Options says how a plan is made, shown and run.
type Options struct {
	Limits
	// Policy is not used with a saved plan, which holds its own.
	Policy plan.Policy
	// Execute runs the plan. Without it, the plan is only shown.
	Execute bool
	// Preflight tries every change as a server-side dry run first.
	Preflight bool
	// Drift compares the live objects of every release too.
	Drift bool

	Diffs   Diffs
	Printer *diff.Printer
	// SuppressDiff prints no diff, and SkipDiffOnInstall none for a release that is not installed yet.
	SuppressDiff, SkipDiffOnInstall bool

	// Save, if set, is where a plan without failures is saved.
	Save *PlanOutput
	// RollbackTarget serves Policy.Rollback.
	RollbackTarget plan.RollbackTarget
	// BeforeWrite, if set, is called with the confirmed plan before it is run. An error stops the run.
	BeforeWrite func(context.Context, *plan.Plan) error
	// NoMatch, if set, says that no release is selected. It is returned unless there is one to prune.
	NoMatch error
}

// pipeline is the one course of every plan, fresh or saved: check, show, confirm, run, report.
type pipeline struct {
	*Deployer
	Options
	planner *plan.Planner
	// saved is set if the plan was reviewed earlier, and so must not change.
	saved bool
	// provenance is set for a saved plan, whose files are not at hand.
	provenance func() spec.Provenance
	// texts holds each release's diff as it was last printed.
	texts    map[*spec.Release]stepText
	outcomes []execute.Outcome
}

func (d *Deployer) pipeline(options Options) *pipeline {
	planner := d.planner(options.Policy, options.Limits)
	planner.RollbackTarget = options.RollbackTarget
	// Whoever reviews the plan is told all that can be foreseen.
	planner.Policy.CheckOwners = !options.Execute || d.Confirm != nil
	return &pipeline{Deployer: d, Options: options, planner: planner, texts: map[*spec.Release]stepText{}}
}

// Deploy plans the selected releases and carries the plan out. It returns the report's rows even with an error.
func (d *Deployer) Deploy(ctx context.Context, state *spec.State, options Options) ([]report.Release, error) {
	for _, release := range state.Selected {
		release.Options.DetectDrift = release.Options.DetectDrift || options.Drift
		// In helmfile it is the diff that refuses a kind which the cluster lacks.
		release.Options.DisableValidationOnInstall = release.Options.DisableValidationOnInstall || options.SkipDiffOnInstall
	}
	p := d.pipeline(options)
	planned, err := p.planner.Plan(ctx, state)
	if planned == nil {
		return nil, err
	}
	if err == nil && !planned.Writes() {
		err = options.NoMatch
	}
	if err = p.carryOut(ctx, planned, err); err == nil && options.Save != nil {
		if err = p.save(ctx, planned); err != nil {
			err = fmt.Errorf("save the plan to %s: %w", options.Save.Path, err)
		}
	}
	return p.rows(), err
}

// carryOut takes a plan from showing to running. planErr is what went wrong in making it.
func (p *pipeline) carryOut(ctx context.Context, planned *plan.Plan, planErr error) error {
	runner := p.runner(p.planner, p.Limits)
	runner.Review, runner.Provenance = p.review, p.provenance
	if p.provenance == nil {
		runner.Provenance = provenanceOf(ctx, p.Run(), planned.State)
	}
	enforces := p.Execute || p.Preflight
	if enforces {
		planned = p.planner.Protected(planned)
	}
	if p.Preflight && planErr == nil && !planned.Failed() {
		planned = runner.Preflight(ctx, planned)
	}
	if stopped := context.Cause(ctx); stopped != nil {
		p.outcomes = execute.Interrupted(planned, stopped)
		return stopped
	}
	planErr = errors.Join(planErr, p.show(planned.Steps))
	if !enforces {
		p.warnOfProtection(planned) // below the diff, where it does not scroll away
	}
	switch {
	case !p.Execute:
		p.outcomes = execute.Planned(planned)
	case planErr != nil || planned.Failed():
		p.outcomes = execute.Abandoned(planned, "nothing was changed, because of errors in planning")
	default:
		if err := p.confirm(ctx, planned.Steps); err != nil {
			p.outcomes = execute.Abandoned(planned, "not confirmed")
			return err
		}
		if p.BeforeWrite != nil {
			if err := p.BeforeWrite(ctx, planned); err != nil {
				p.outcomes = execute.Abandoned(planned, "nothing was changed")
				return err
			}
		}
		p.outcomes = runner.Run(ctx, planned)
	}
	if planErr == nil && p.anyResult(report.Failed, report.Blocked, report.Cancelled) {
		return ErrReported
	}
	return planErr
}

func (p *pipeline) warnOfProtection(planned *plan.Plan) {
	for _, step := range planned.Steps {
		if err := p.planner.Policy.CheckProtection(step); err != nil {
			p.Log.Warn("as things are, apply would stop: "+err.Error(), "release", step.Name)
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
