package hooks

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/helmright/helmright/pkg/internal/spec"
)

// cleanupAfterSignal is the time that cleanup hooks get once the run is stopped. They may have secrets to remove.
const cleanupAfterSignal = 2 * time.Second

// hookOwner is a file, whose ID has no name, or a release.
type hookOwner struct {
	id    spec.ID
	hooks []spec.Hook
}

// WithPrepared fires the prepare hooks of the files and then of the selected releases, runs work,
// and fires the cleanup hooks of all that were prepared, whatever failed. work learns whether any file or release has hooks.
func (r Runner) WithPrepared(ctx context.Context, state *spec.State, work func(hasHooks bool) error) error {
	if err := checkAllowed(allHooks(state)); err != nil {
		return err
	}
	var files, releases []hookOwner
	var err error
	prepare := func(prepared *[]hookOwner, owner hookOwner) {
		if err == nil && len(owner.hooks) > 0 {
			*prepared = append(*prepared, owner)
			err = owner.fire(ctx, r, spec.Prepare, nil)
		}
	}
	for _, file := range state.Files {
		prepare(&files, hookOwner{id: spec.ID{Context: file.Context}, hooks: file.Hooks})
	}
	for _, release := range state.Selected {
		if release.Installed {
			prepare(&releases, hookOwner{id: release.ID, hooks: release.Hooks})
		}
	}
	if err == nil {
		err = work(len(files)+len(releases) > 0)
	}
	return errors.Join(err, cleanUp(ctx, r, append(releases, files...), err))
}

func allHooks(state *spec.State) []spec.Hook {
	var hooks []spec.Hook
	for _, file := range state.Files {
		hooks = append(hooks, file.Hooks...)
	}
	for _, release := range state.Selected {
		hooks = append(hooks, release.Hooks...)
	}
	return hooks
}

func (o hookOwner) fire(ctx context.Context, runner Runner, event spec.Event, failure error) error {
	_, err := runner.Fire(ctx, o.id, o.hooks, event, failure)
	if err != nil && o.id.Name != "" {
		return fmt.Errorf("release %s: %w", o.id, err)
	}
	return err
}

func cleanUp(ctx context.Context, runner Runner, owners []hookOwner, failure error) error {
	if ctx.Err() != nil {
		var cancel context.CancelFunc
		ctx, cancel = context.WithTimeout(context.WithoutCancel(ctx), cleanupAfterSignal)
		defer cancel()
	}
	var errs []error
	for _, owner := range owners {
		errs = append(errs, owner.fire(ctx, runner, spec.Cleanup, failure))
	}
	return errors.Join(errs...)
}
