package execute

import (
	"context"
	"fmt"
	"log/slog"
	"strings"

	"golang.org/x/sync/errgroup"

	"github.com/helmright/helmright/pkg/internal/deploy/decide"
	"github.com/helmright/helmright/pkg/internal/deploy/plan"
	"github.com/helmright/helmright/pkg/internal/helm"
	"github.com/helmright/helmright/pkg/internal/kube"
	"github.com/helmright/helmright/pkg/internal/kube/manifest"
	"github.com/helmright/helmright/pkg/report"
)

// Preflight sends each planned write as a dry run, and leaves the refusals in the steps.
func (r *Runner) Preflight(ctx context.Context, p *plan.Plan) {
	run := helm.Preflight{Released: map[manifest.Key]bool{}}
	for _, step := range p.Steps {
		run.Redefined = append(run.Redefined, step.Defines...)
		for _, change := range step.Changes {
			if change.After == nil {
				run.Released[change.Before.Key()] = true
			}
		}
	}
	var checks errgroup.Group
	checks.SetLimit(maxBusy)
	for _, step := range p.Steps {
		if step.Writes() {
			checks.Go(func() error {
				if err := r.preflight(ctx, step, run); err != nil {
					step.Err = fmt.Errorf("preflight: %w", err)
				}
				return nil
			})
		}
	}
	_ = checks.Wait() // none returns an error
}

func (r *Runner) preflight(ctx context.Context, step *plan.Step, run helm.Preflight) error {
	t, err := r.newTurn(&Outcome{Step: step})
	if err != nil {
		return err
	}
	if step.Rendered == nil && step.Decision.Action != report.Uninstall {
		t.log.Warn("preflight could not check it yet, as it is rendered at its turn")
		return nil
	}
	if err := t.observe(ctx); err != nil {
		return err
	}
	if t.history.Status == decide.Absent && step.Rendered == nil {
		return nil
	}
	writer := t.writer(ctx)
	// A rehearsal's progress and warnings would be taken for the real thing's.
	writer.Activity, writer.Log = func(string) {}, slog.New(slog.DiscardHandler)
	run.Rendered, run.KeepData = step.Rendered, step.Leftover
	unchecked, err := writer.Preflight(kube.WithLog(ctx, t.log), t.history, run)
	if len(unchecked) > 0 {
		t.log.Warn("preflight could not check yet: " + strings.Join(unchecked, "; "))
	}
	return err
}
