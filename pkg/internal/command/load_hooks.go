package command

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/helmright/helmright/pkg/internal/helmfile"
	"github.com/helmright/helmright/pkg/internal/helmfile/hooks"
	"github.com/helmright/helmright/pkg/internal/spec"
)

// cleanupAfterSignal is the time that cleanup hooks get once the run is stopped. They may have secrets to remove.
const cleanupAfterSignal = 2 * time.Second

// hookOwner is a file, with a zero ID, or a release.
type hookOwner struct {
	id    spec.ID
	hooks []spec.Hook
}

// withPrepared fires the prepare hooks of the files and then of the selected releases, runs work,
// and fires the cleanup hooks of all that were prepared, whatever failed.
func (a *app) withPrepared(ctx context.Context, state *spec.State, work func() error) error {
	if a.skipPrepare {
		return work()
	}
	runner := hooks.Runner{Log: a.log, Apply: a.applyManifests}
	var files, releases []hookOwner
	var err error
	prepare := func(prepared *[]hookOwner, owner hookOwner) {
		if err == nil && len(owner.hooks) > 0 {
			*prepared = append(*prepared, owner)
			err = owner.fire(ctx, runner, spec.Prepare, nil)
		}
	}
	for _, file := range state.Files {
		prepare(&files, hookOwner{id: spec.ID{Context: state.Context}, hooks: file.Hooks})
	}
	for _, release := range state.Selected {
		if release.Installed {
			prepare(&releases, hookOwner{id: release.ID, hooks: release.Hooks})
		}
	}
	if err == nil {
		if len(files)+len(releases) > 0 {
			findPreparedCharts(state.Selected)
		}
		err = work()
	}
	return afterCleanup(err, cleanUp(ctx, runner, append(releases, files...), err))
}

func (o hookOwner) fire(ctx context.Context, runner hooks.Runner, event spec.Event, failure error) error {
	_, err := runner.Fire(ctx, o.id, o.hooks, event, failure)
	if err != nil && o.id.Name != "" {
		return fmt.Errorf("release %s: %w", o.id, err)
	}
	return err
}

// findPreparedCharts notices a chart such as build/app that only a hook has made local.
func findPreparedCharts(releases []*spec.Release) {
	for _, release := range releases {
		if chart := &release.Chart; chart.Path == "" && !chart.ForceGoGetter {
			chart.Path = helmfile.LocalChart(chart.Dir, chart.Name)
		}
	}
}

func cleanUp(ctx context.Context, runner hooks.Runner, owners []hookOwner, failure error) error {
	if ctx.Err() != nil {
		var cancel context.CancelFunc
		ctx, cancel = context.WithTimeout(context.WithoutCancel(ctx), cleanupAfterSignal)
		defer cancel()
	}
	if exit, ok := errors.AsType[*exitError](failure); ok && exit.code == exitChanges {
		failure = nil
	}
	var errs []error
	for _, owner := range owners {
		errs = append(errs, owner.fire(ctx, runner, spec.Cleanup, failure))
	}
	return errors.Join(errs...)
}

// afterCleanup joins a failed cleanup to the outcome of the work. It outranks "there are changes", but not a signal's exit code.
func afterCleanup(outcome, cleanup error) error {
	exit, hasCode := errors.AsType[*exitError](outcome)
	switch {
	case cleanup == nil:
		return outcome
	case !hasCode:
		return errors.Join(outcome, cleanup)
	case exit.code == exitChanges:
		return cleanup
	}
	return &exitError{code: exit.code, err: errors.Join(exit.err, cleanup)}
}
