package execute

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/helmright/helmright/pkg/internal/deploy/decide"
	"github.com/helmright/helmright/pkg/internal/deploy/plan"
	"github.com/helmright/helmright/pkg/internal/kube/lease"
	"github.com/helmright/helmright/pkg/internal/spec"
)

// each does an errand for every step, and joins the errors in the steps' order.
func (r *Runner) each(ctx context.Context, p *plan.Plan, errand func(*turn) error) error {
	defer r.start(ctx)()
	errs := make([]error, len(p.Steps))
	var errands errgroup.Group
	if r.Concurrency > 0 {
		errands.SetLimit(r.Concurrency)
	}
	for i, step := range p.Steps {
		errands.Go(func() error {
			defer r.Progress.Done(step.Name)
			t, err := r.newTurn(&Outcome{Step: step})
			if err == nil {
				err = errand(t)
			}
			if err != nil {
				errs[i] = fmt.Errorf("%s: %w", step.Name, err)
			}
			return nil
		})
	}
	_ = errands.Wait() // none returns an error
	return errors.Join(errs...)
}

// Suspend suspends the releases, and returns once no run is writing any of them.
// A run that takes a Lease later reads the suspension under it.
func (r *Runner) Suspend(ctx context.Context, p *plan.Plan, suspension spec.Suspension) error {
	return r.each(ctx, p, func(t *turn) error {
		if err := t.ensureNamespace(); err != nil {
			return err
		}
		if err := t.client.Suspensions.Suspend(ctx, t.Step.ID, suspension); err != nil {
			return fmt.Errorf("suspend: %w", err)
		}
		if err := t.lock().AwaitFree(ctx); errors.Is(err, lease.ErrNoRights) {
			t.Log.Warn("this user may not read Leases, so a run that began before the suspension may still be writing")
		} else if err != nil {
			return fmt.Errorf("it is suspended, but a run may still be writing it: %w", err)
		}
		t.Step.Reason = suspension.String()
		return nil
	})
}

// Resume ends the releases' suspensions.
func (r *Runner) Resume(ctx context.Context, p *plan.Plan) error {
	return r.each(ctx, p, func(t *turn) error {
		had, err := t.client.Suspensions.Resume(ctx, t.Step.ID)
		if err != nil {
			return fmt.Errorf("resume: %w", err)
		}
		if t.Step.Reason = "was not suspended"; had {
			t.Step.Reason = "resumed"
		}
		return nil
	})
}

// Tests says how to run the charts' test hooks.
type Tests struct {
	Logs    bool
	Cleanup bool
}

// Test runs the test hooks of the releases that are wanted. It takes the Lease, since it writes their results to the record.
func (r *Runner) Test(ctx context.Context, p *plan.Plan, tests Tests) error {
	return r.each(ctx, p, func(t *turn) error {
		if !t.Step.Release.Installed {
			t.Step.Reason = "skipped: installed is false"
			return nil
		}
		if err := t.observe(ctx); err != nil {
			return err
		}
		if t.history.Suspension.Holds(time.Now()) {
			t.Step.Reason = "skipped: " + t.history.Suspension.String()
			return nil
		}
		if err := t.testable(); err != nil {
			return err
		}
		return t.underLease(func(writing context.Context) error { return t.test(ctx, writing, tests) })
	})
}

func (t *turn) testable() error {
	if t.history.Status != decide.Deployed {
		return fmt.Errorf("it is %s, and only a deployed release can be tested; run `helmright apply` first", t.history.Status)
	}
	return nil
}

func (t *turn) test(ctx, writing context.Context, tests Tests) error {
	if err := t.testable(); err != nil {
		return err
	}
	writer := t.writer(ctx)
	ran, err := writer.Test(writing, t.history, tests.Logs, tests.Cleanup)
	for _, trouble := range writer.Diagnosis {
		lines := slices.Concat([]string{trouble.Kind + " " + trouble.Name + ": " + trouble.Summary}, trouble.Containers, trouble.Events, trouble.Logs)
		t.log.Warn(strings.Join(lines, "\n"))
	}
	if err == nil {
		t.Step.Reason = fmt.Sprintf("passed: %d of %d", ran, ran)
	}
	return err
}
