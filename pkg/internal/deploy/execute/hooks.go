package execute

import (
	"context"
	"errors"
	"fmt"

	"github.com/helmright/helmright/pkg/internal/spec"
	"github.com/helmright/helmright/pkg/report"
)

func (t *turn) fire(ctx context.Context, event spec.Event, failure error) (bool, error) {
	if !t.Step.HasHook(event) {
		return false, nil
	}
	t.idle()
	t.activity(fmt.Sprintf("running the %s hook", event))
	return t.Hooks.Fire(ctx, t.Step.Release.ID, t.Step.Release.Hooks, event, failure)
}

// before fires the state file's hooks that precede a write.
func (t *turn) before(ctx context.Context) (ran bool, err error) {
	if !t.Planner.Policy.Destroy {
		if ran, err = t.fire(ctx, spec.PreSync, nil); err != nil {
			return ran, err
		}
	}
	if t.Step.Decision.Action != report.Uninstall {
		return ran, nil
	}
	ranToo, err := t.fire(ctx, spec.PreUninstall, nil)
	return ran || ranToo, err
}

// after fires the hooks that follow a write. The Lease is given up by then, so they may run helmright themselves.
func (t *turn) after(ctx context.Context, failure error) error {
	if ctx.Err() != nil {
		return failure
	}
	if failure == nil && t.Step.Decision.Action == report.Uninstall {
		_, failure = t.fire(ctx, spec.PostUninstall, nil)
	}
	if t.Planner.Policy.Destroy {
		return failure
	}
	_, err := t.fire(ctx, spec.PostSync, failure)
	return errors.Join(failure, err)
}
