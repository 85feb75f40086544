package deploy

import (
	"context"
	"time"

	"github.com/helmright/helmright/pkg/internal/deploy/plan"
	"github.com/helmright/helmright/pkg/internal/spec"
)

// SuspendOptions describes a suspension.
type SuspendOptions struct {
	Limits
	Reason string
	// For is how long the suspension lasts. Zero means until it is resumed.
	For time.Duration
}

// Suspend has every run leave the selected releases alone.
func (d *Deployer) Suspend(ctx context.Context, stages spec.Stages, options SuspendOptions) ([]Result, error) {
	located, runner, err := d.locate(stages, options.Limits)
	if err != nil {
		return nil, err
	}
	if err := d.ask(ctx, located.Steps, func(plan.Step) string { return "suspend" }); err != nil {
		return nil, err
	}
	suspension := spec.Suspension{By: runner.Holder.String(), Since: time.Now().UTC(), Reason: options.Reason}
	if options.For > 0 {
		suspension.Until = suspension.Since.Add(options.For)
	}
	return d.results(runner.Suspend(ctx, located, suspension))
}

// Resume ends the suspensions of the selected releases.
func (d *Deployer) Resume(ctx context.Context, stages spec.Stages) ([]Result, error) {
	located, runner, err := d.locate(stages, Limits{})
	if err != nil {
		return nil, err
	}
	if err := d.ask(ctx, located.Steps, func(plan.Step) string { return "resume" }); err != nil {
		return nil, err
	}
	return d.results(runner.Resume(ctx, located))
}
