package execute

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/helmright/helmright/pkg/internal/deploy/plan"
	"github.com/helmright/helmright/pkg/internal/spec"
	"github.com/helmright/helmright/pkg/report"
)

// Tests says how to run the charts' test hooks.
type Tests struct {
	Logs    bool
	Cleanup bool
}

// Test runs the test hooks of the releases that are wanted. It takes the Lease, since it writes their results to the record.
func (r *Runner) Test(ctx context.Context, p *plan.Plan, tests Tests) []Outcome {
	return r.each(ctx, p, func(release *releaseRun) (reason string, err error) {
		if !release.step.Installed {
			return "skipped: installed is false", nil
		}
		if err := release.read(ctx); err != nil {
			return "", err
		}
		if suspended := release.history.Suspension; suspended.Holds(time.Now()) {
			return "skipped: " + suspended.String(), nil
		}
		if err := release.testable(); err != nil {
			return "", err
		}
		release.task = func(ctx context.Context) error {
			ran, err := release.test(ctx, tests)
			reason = fmt.Sprintf("passed: %d of %d", ran, ran)
			return err
		}
		outcome := release.carryOut(ctx, time.Time{})
		if outcome.Result == report.Cancelled {
			return "", errors.New(outcome.Reason)
		}
		return reason, outcome.Err
	})
}

func (r *releaseRun) testable() error {
	if r.history.Status != spec.Deployed {
		return fmt.Errorf("it is %s, and only a deployed release can be tested; run `helmright apply` first", r.history.Status)
	}
	return nil
}

func (r *releaseRun) test(ctx context.Context, tests Tests) (ran int, err error) {
	if err := r.testable(); err != nil {
		return 0, err
	}
	writer := r.writer(ctx)
	ran, err = writer.Test(r.writing(), r.history, tests.Logs, tests.Cleanup)
	for _, trouble := range writer.Diagnosis {
		heading := trouble.Kind + " " + trouble.Name + ": " + trouble.Summary
		lines := slices.Concat([]string{heading}, trouble.Containers, trouble.Events, trouble.Logs)
		r.log.Warn(strings.Join(lines, "\n"))
	}
	return ran, err
}
