package execute

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"slices"
	"strings"

	"golang.org/x/sync/errgroup"

	"github.com/helmright/helmright/pkg/internal/deploy/plan"
	"github.com/helmright/helmright/pkg/internal/helm/action"
	"github.com/helmright/helmright/pkg/internal/kube"
	"github.com/helmright/helmright/pkg/internal/spec"
	"github.com/helmright/helmright/pkg/report"
)

// Preflight sends each planned write as a dry run, and returns the plan with the refusals in its steps.
func (r *Runner) Preflight(ctx context.Context, p *plan.Plan) *plan.Plan {
	started, end := r.start(ctx)
	defer end()
	var whole action.Preflight
	for _, step := range p.Steps {
		whole.Redefined = append(whole.Redefined, step.Defines...)
	}
	steps := slices.Clone(p.Steps)
	var checks errgroup.Group
	checks.SetLimit(maxBusy)
	for i, step := range steps {
		if step.Refusal != "" {
			steps[i].Err = errors.New("preflight: " + step.Refusal)
		} else if step.ChangesCluster() {
			checks.Go(func() error {
				if err := started.preflight(ctx, step, whole); err != nil {
					steps[i].Err = fmt.Errorf("preflight: %w", err)
				}
				return nil
			})
		}
	}
	_ = checks.Wait() // none returns an error
	return p.With(steps)
}

func (r *run) preflight(ctx context.Context, step plan.Step, check action.Preflight) error {
	release, err := r.newReleaseRun(step)
	if err != nil {
		return err
	}
	if err := release.tryNamespaceUpdate(ctx); err != nil || !step.Writes() {
		return err
	}
	if step.Rendered == nil && step.Decision.Action != report.Uninstall {
		release.log.Warn("preflight could not check it yet, as it is rendered when it starts")
		return nil
	}
	if err := release.read(ctx); err != nil {
		return err
	}
	if release.history.Status == spec.Absent && step.Rendered == nil {
		return nil
	}
	config := release.writerConfig(ctx)
	// A dry run's progress and warnings would be taken for the real thing's.
	config.DryRun, config.Activity, config.Log = true, func(string) {}, slog.New(slog.DiscardHandler)
	check.Rendered, check.Deletion = step.Rendered, uninstallPolicy(step)
	unchecked, err := action.NewWriter(release.client, config).Preflight(kube.WithLog(ctx, release.log), release.history, check)
	if len(unchecked) > 0 {
		release.log.Warn("preflight could not check yet: " + strings.Join(unchecked, "; "))
	}
	return err
}
