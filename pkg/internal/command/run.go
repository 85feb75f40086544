package command

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/helmright/helmright/pkg/internal/deploy/execute"
	"github.com/helmright/helmright/pkg/internal/deploy/plan"
	"github.com/helmright/helmright/pkg/internal/helmfile/hooks"
	"github.com/helmright/helmright/pkg/internal/kube/lease"
	"github.com/helmright/helmright/pkg/internal/spec"
	"github.com/helmright/helmright/pkg/internal/ui/diff"
	"github.com/helmright/helmright/pkg/report"
)

// pipeline is the one course of apply, diff, sync and destroy:
// load, select, observe, decide, render and compare, show, confirm, run, report.
type pipeline struct {
	*app
	cmd         *cobra.Command
	printer     *diff.Printer
	environment string
	// texts holds each step's diff as it was printed.
	texts    map[*plan.Step]stepText
	outcomes []*execute.Outcome
}

func (a *app) runPipeline(cmd *cobra.Command) error {
	if err := errors.Join(a.checkRunFlags(cmd), a.checkReportFlags()); err != nil {
		return err
	}
	ctx := cmd.Context()
	if a.deadline > 0 {
		var cancel context.CancelFunc
		ctx, cancel = context.WithTimeoutCause(ctx, a.deadline, fmt.Errorf("stopped by --deadline after %s", a.deadline))
		defer cancel()
	}
	p := &pipeline{app: a, cmd: cmd, texts: map[*plan.Step]stepText{}}
	if a.planIn != "" {
		return p.finish(p.fromSavedPlan(ctx))
	}
	return p.finish(p.fromFiles(ctx))
}

func (p *pipeline) fromFiles(ctx context.Context) error {
	save, err := p.planSaver()
	if err != nil {
		return err
	}
	state, err := p.load(ctx, p.cmd)
	if state == nil {
		return err
	}
	p.environment = state.Environment
	// With no release left in the files, there may still be some to prune.
	noMatch := err
	if noMatch != nil && (p.policy.Owner == "" || state.Narrowed) {
		return noMatch
	}
	if p.printer, err = p.diffPrinter(); err != nil {
		return err
	}
	for _, release := range state.Selected {
		release.Options.DetectDrift = release.Options.DetectDrift || p.drift
		// In helmfile it is the diff that refuses a kind which the cluster lacks.
		release.Options.DisableValidationOnInstall = release.Options.DisableValidationOnInstall || p.skipDiffOnInstall
	}
	return p.withPrepared(ctx, state, func() error {
		planner := p.planner()
		planned, err := planner.Plan(ctx, state)
		if planned == nil {
			return err
		} else if err == nil && noMatch != nil && !planned.Writes() {
			err = noMatch
		}
		if err := p.carryOut(ctx, planner, planned, err); err != nil || save == nil {
			return err
		}
		return save(ctx, planner, planned)
	})
}

// errReported ends a run whose failures are in its report.
var errReported = errors.New("a release failed")

// carryOut takes a plan from showing to running. planErr is what went wrong in making it.
func (p *pipeline) carryOut(ctx context.Context, planner *plan.Planner, planned *plan.Plan, planErr error) error {
	runner := p.runner(planner)
	runner.Review = p.review
	if p.preflight && planErr == nil && !planned.Failed() {
		runner.Preflight(ctx, planned)
	}
	if stopped := context.Cause(ctx); stopped != nil {
		p.outcomes = execute.Interrupted(planned, stopped)
		return stopped
	}
	planErr = errors.Join(planErr, p.show(planned.Steps))
	switch {
	case p.cmd.Name() == "diff":
		p.outcomes = execute.Planned(planned)
	case planErr != nil || planned.Failed():
		p.outcomes = execute.Abandoned(planned, "nothing was changed, because of errors in planning")
	default:
		if err := p.confirm(ctx, planned.Steps); err != nil {
			p.outcomes = execute.Abandoned(planned, "not confirmed")
			return err
		}
		p.outcomes = runner.Run(ctx, planned)
	}
	if planErr == nil && p.any(report.Failed, report.Blocked, report.Cancelled) {
		return errReported
	}
	return planErr
}

func (a *app) runner(planner *plan.Planner) *execute.Runner {
	return &execute.Runner{
		Planner: planner, Clients: a.client, Hooks: hooks.Runner{Log: a.log, Apply: a.applyManifests},
		Progress: a.console, Log: a.log, Holder: lease.Self(),
		LockTimeout: a.lockTimeout, Concurrency: a.concurrency, FailFast: a.failFast,
	}
}

// review is called for a release that, at its turn, is no longer what was shown.
func (p *pipeline) review(ctx context.Context, step *plan.Step) error {
	p.log.Info("its plan has changed: "+step.Reason, "release", step.Name)
	if err := p.show([]*plan.Step{step}); err != nil {
		return err
	}
	if p.planIn != "" {
		return errors.New("it is no longer what the saved plan says, now that its turn has come; make a new plan")
	}
	return p.confirm(ctx, []*plan.Step{step})
}

func (p *pipeline) confirm(ctx context.Context, steps []*plan.Step) error {
	return p.ask(ctx, slices.DeleteFunc(slices.Clone(steps), func(step *plan.Step) bool { return !step.Writes() }),
		func(step *plan.Step) string { return string(step.Decision.Action) })
}

// ask has the user confirm, under --interactive, what is to be done to the steps and where.
func (a *app) ask(ctx context.Context, steps []*plan.Step, verb func(*plan.Step) string) error {
	if !a.interactive || len(steps) == 0 {
		return nil
	}
	steps = slices.SortedStableFunc(slices.Values(steps), func(x, y *plan.Step) int { return cmp.Compare(x.ID.Context, y.ID.Context) })
	var question strings.Builder
	for i, step := range steps {
		if i == 0 || step.ID.Context != steps[i-1].ID.Context {
			client, err := a.client(step.Release.Context)
			if err != nil {
				return err
			}
			fmt.Fprintf(&question, "On %s:\n", client.Cluster)
		}
		fmt.Fprintf(&question, "  %-9s  %s\n", verb(step), spec.ID{Namespace: step.ID.Namespace, Name: step.ID.Name})
	}
	agreed, err := a.console.Confirm(ctx, a.In, question.String()+"Go ahead?")
	if err == nil && !agreed {
		return errors.New("not confirmed")
	}
	return err
}

func (p *pipeline) any(results ...report.Result) bool {
	return slices.ContainsFunc(p.outcomes, func(outcome *execute.Outcome) bool { return slices.Contains(results, outcome.Result) })
}

// finish prints the report, which comes last whatever happened, and chooses the exit code.
func (p *pipeline) finish(err error) error {
	code := 0
	switch exit, hasCode := errors.AsType[*exitError](err); {
	case hasCode:
		code, err = exit.code, exit.err
	case err != nil:
		code = exitFailure
	case p.detailedExitCode && p.any(report.Succeeded, report.Planned):
		code = exitChanges
	}
	document := report.Report{Command: p.cmd.Name(), Environment: p.environment, Releases: p.rows()}
	if err != nil {
		// A cleanup hook's failure may have been joined to it.
		document.Error = strings.TrimSpace(strings.TrimPrefix(err.Error(), errReported.Error()))
	}
	if err := p.writeReport(document); err != nil {
		return err
	}
	return &exitError{code: code}
}
