package execute

import (
	"context"
	"errors"
	"fmt"

	"golang.org/x/sync/errgroup"

	"github.com/helmright/helmright/pkg/internal/deploy/plan"
	"github.com/helmright/helmright/pkg/internal/kube/lease"
	"github.com/helmright/helmright/pkg/internal/spec"
	"github.com/helmright/helmright/pkg/report"
)

// each does one operation for every step, side by side. The outcome's reason is what the operation returns.
func (r *Runner) each(ctx context.Context, p *plan.Plan, operate func(*releaseRun) (reason string, err error)) []Outcome {
	started, end := r.start(ctx, p)
	defer end()
	outcomes := make([]Outcome, len(p.Steps))
	var operations errgroup.Group
	if r.Concurrency > 0 {
		operations.SetLimit(r.Concurrency)
	}
	for i, step := range p.Steps {
		operations.Go(func() error {
			defer r.Progress.Done(step.Name)
			outcome := Outcome{Step: step, After: step.Found, Result: report.Succeeded}
			release, err := started.newReleaseRun(step)
			if err == nil {
				outcome.Reason, err = operate(release)
			}
			if err != nil {
				outcome.Result, outcome.Reason, outcome.Err = report.Failed, "", err
			}
			outcomes[i] = outcome
			return nil
		})
	}
	_ = operations.Wait() // none returns an error
	return outcomes
}

// Suspend suspends the releases, and returns once no run is writing any of them.
// A run that takes a Lease later reads the suspension under it.
func (r *Runner) Suspend(ctx context.Context, p *plan.Plan, wish spec.Suspension) []Outcome {
	return r.each(ctx, p, func(release *releaseRun) (string, error) {
		if err := release.ensureNamespace(); err != nil {
			return "", err
		}
		if err := release.client.Suspensions().Suspend(ctx, release.step.ID, wish); err != nil {
			return "", fmt.Errorf("suspend: %w", err)
		}
		if err := release.lease().AwaitFree(ctx); errors.Is(err, lease.ErrNoPermission) {
			r.Log.Warn("this user may not read Leases, so a run that began before the suspension may still be writing")
		} else if err != nil {
			return "", fmt.Errorf("it is suspended, but a run may still be writing it: %w", err)
		}
		return wish.String(), nil
	})
}

// Resume ends the releases' suspensions.
func (r *Runner) Resume(ctx context.Context, p *plan.Plan) []Outcome {
	return r.each(ctx, p, func(release *releaseRun) (string, error) {
		switch had, err := release.client.Suspensions().Resume(ctx, release.step.ID); {
		case err != nil:
			return "", fmt.Errorf("resume: %w", err)
		case had:
			return "resumed", nil
		}
		return "was not suspended", nil
	})
}
