package inspect

import (
	"context"
	"errors"
	"fmt"

	"github.com/helmright/helmright/pkg/internal/source/charts"
	"github.com/helmright/helmright/pkg/internal/spec"
)

// Deps locks the newest matching chart versions, and updates the dependencies of local charts.
func (in *Inspector) Deps(ctx context.Context, options LockOptions) error {
	if err := in.lockVersions(ctx, options); err != nil {
		return err
	}
	return in.updateLocalCharts(ctx, in.Files.Selected, options)
}

// lockVersions rewrites the lock files of the selected releases, and none unless all of those are found.
func (in *Inspector) lockVersions(ctx context.Context, options LockOptions) error {
	moves := map[*spec.Release]move{}
	for _, release := range in.Files.Selected {
		if charts.IsLockable(release.Chart) {
			moves[release] = move{}
		}
	}
	if len(moves) == 0 {
		in.Log.Info("No selected chart comes from a declared repository, so there is nothing to lock.")
		return nil
	}
	locks, err := in.planLocks(ctx, moves, options.LoadOthers(ctx), options)
	if err != nil {
		return err
	}
	return in.writeLocks(locks)
}

// updateLocalCharts takes one chart at a time, as one may be another's file:// dependency.
func (in *Inspector) updateLocalCharts(ctx context.Context, releases []*spec.Release, options LockOptions) error {
	var errs []error
	done := map[string]bool{}
	for _, release := range releases {
		ref := release.Chart
		if done[ref.Path] {
			continue
		}
		done[ref.Path] = true
		ref.SkipRefresh = options.SkipRefresh
		updated, err := in.Charts.UpdateDependencies(ctx, ref)
		if updated {
			in.Log.Info(fmt.Sprintf("Updated the dependencies of %s.", ref.Path))
		}
		errs = append(errs, ofRelease(release, err))
	}
	return errors.Join(errs...)
}
