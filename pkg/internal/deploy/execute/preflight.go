package execute

import (
	"context"
	"log/slog"
	"slices"
	"strings"

	"golang.org/x/sync/errgroup"

	"github.com/helmright/helmright/pkg/internal/deploy/check"
	"github.com/helmright/helmright/pkg/internal/deploy/plan"
	"github.com/helmright/helmright/pkg/internal/deploy/planner"
	"github.com/helmright/helmright/pkg/internal/helm/action"
	"github.com/helmright/helmright/pkg/internal/kube"
	"github.com/helmright/helmright/pkg/internal/spec"
	"github.com/helmright/helmright/pkg/report"
)

// Preflight sends each planned write as a dry run, and returns the plan with what that has shown.
func (r *Runner) Preflight(ctx context.Context, p *plan.Plan) *plan.Plan {
	started, end := r.start(ctx, p)
	defer end()
	var whole action.Preflight
	for _, step := range p.Steps {
		whole.Redefined = append(whole.Redefined, planner.DefinedBy(step.Changes)...)
	}
	steps := slices.Clone(p.Steps)
	var checks errgroup.Group
	checks.SetLimit(maxBusy)
	for i, step := range steps {
		if step.ChangesCluster() && step.Error == "" && check.Enforce(step.Findings, check.BeforeRun) == nil {
			checks.Go(func() error {
				steps[i].Facts.Preflight = started.preflight(ctx, step, whole)
				return nil
			})
		}
	}
	_ = checks.Wait() // none returns an error
	return check.All(p.With(steps))
}

func (r *run) preflight(ctx context.Context, step plan.Step, whole action.Preflight) plan.Preflight {
	release, err := r.newReleaseRun(step)
	// The warnings become findings, and are printed with the others.
	release.log = release.warnings.logger(slog.New(slog.DiscardHandler))
	if err == nil {
		err = release.preflight(ctx, whole)
	}
	shown := plan.Preflight{Warnings: release.warnings.list()}
	if err != nil {
		shown.Refusal = err.Error()
	}
	return shown
}

func (r *releaseRun) preflight(ctx context.Context, trial action.Preflight) error {
	step := r.step
	if err := r.tryNamespaceUpdate(ctx); err != nil || !step.Writes() {
		return err
	}
	if step.Rendered == nil && step.Decision.Action != report.Uninstall {
		r.log.Warn("preflight could not check it yet, as it is rendered when it starts")
		return nil
	}
	if err := r.read(ctx); err != nil {
		return err
	}
	if r.history.Status == spec.Absent && step.Rendered == nil {
		return nil
	}
	config := r.writerConfig(ctx)
	config.DryRun = true
	// A dry run's progress and warnings would be taken for the real thing's.
	config.Activity = func(string) {}
	config.Log = slog.New(slog.DiscardHandler)
	trial.Rendered = step.Rendered
	trial.Deletion = uninstallPolicy(step)
	unchecked, err := action.NewWriter(r.client, config).Preflight(kube.WithLog(ctx, r.log), r.history, trial)
	if len(unchecked) > 0 {
		r.log.Warn("preflight could not check yet: " + strings.Join(unchecked, "; "))
	}
	return err
}
