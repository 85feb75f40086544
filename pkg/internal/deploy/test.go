package deploy

import (
	"context"

	"github.com/helmright/helmright/pkg/internal/deploy/execute"
	"github.com/helmright/helmright/pkg/internal/spec"
)

// TestOptions says how Test runs the charts' tests.
type TestOptions struct {
	Limits
	execute.Tests
}

// Test runs the test hooks of the selected releases.
func (d *Deployer) Test(ctx context.Context, stages spec.Stages, options TestOptions) ([]Result, error) {
	located, runner, err := d.locate(stages, options.Limits)
	if err != nil {
		return nil, err
	}
	return d.results(runner.Test(ctx, located, options.Tests))
}
