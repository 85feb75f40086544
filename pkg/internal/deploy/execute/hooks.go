package execute

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/helmright/helmright/pkg/internal/spec"
	"github.com/helmright/helmright/pkg/report"
)

// preEvents lists the events of the release file's hooks that precede the step's write.
func (r *releaseRun) preEvents() (events []spec.Event) {
	if r.task == nil && r.run.plan.Mode.FollowsFiles() && !r.step.Verifies() {
		events = append(events, spec.PreSync)
	}
	if r.step.Decision.Action == report.Uninstall {
		events = append(events, spec.PreUninstall)
	}
	return events
}

func (r *releaseRun) fire(ctx context.Context, event spec.Event, failure error) (ran bool, err error) {
	if !r.step.HasHook(event) {
		return false, nil
	}
	r.idle()
	r.activity(fmt.Sprintf("running the %s hook", event))
	return r.run.Hooks.Fire(ctx, r.step.Declared, r.run.Planner.Hooks(r.step), event, failure)
}

// runPreHooks is where the release begins: from here on it is not cancelled, and its post hooks are due.
func (r *releaseRun) runPreHooks(ctx context.Context) error {
	if err := context.Cause(r.run.starting); err != nil {
		return err
	}
	r.state.preHooksRan = true
	for _, event := range r.preEvents() {
		ran, err := r.fire(ctx, event, nil)
		if err != nil {
			return err
		}
		if ran {
			// A hook can change anything and take any time.
			r.changedAt = time.Now()
			r.state.observed = false
			r.state.stale = true
		}
	}
	return nil
}

func (r *releaseRun) runPostHooks(ctx context.Context) error {
	var events []spec.Event
	if r.outcome.Err == nil && r.step.Decision.Action == report.Uninstall {
		events = append(events, spec.PostUninstall)
	}
	if r.task == nil && r.run.plan.Mode.FollowsFiles() {
		events = append(events, spec.PostSync)
	}
	var failure error
	for _, event := range events {
		if stopped := context.Cause(ctx); stopped != nil && r.step.HasHook(event) {
			r.log.Warn(fmt.Sprintf("its %s hook did not run: %v", event, stopped))
			r.verified = nil
			continue
		}
		_, err := r.fire(ctx, event, errors.Join(r.outcome.Err, failure))
		failure = errors.Join(failure, err)
	}
	if failure != nil {
		return failure
	}
	return r.passPostSync()
}
