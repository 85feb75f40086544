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

// Test runs the test hooks of the selected releases, and prints the results.
func (d *Deployer) Test(ctx context.Context, stages spec.Stages, options TestOptions) error {
	located, runner, err := d.locate(stages, options.Limits)
	if err != nil {
		return err
	}
	return d.printResults(runner.Test(ctx, located, options.Tests))
}
