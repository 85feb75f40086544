package inspect

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"

	"github.com/helmright/helmright/pkg/internal/source/charts"
	"github.com/helmright/helmright/pkg/internal/spec"
)

// DepsOptions says how Deps looks versions up.
type DepsOptions struct {
	Concurrency int
	// SkipRefresh chooses from cached indexes. A file's own skipRefresh does not count, as it would keep the lock from ever moving.
	SkipRefresh bool
}

// Deps locks the newest matching chart versions, and updates the dependencies of local charts.
func (in *Inspector) Deps(ctx context.Context, options DepsOptions) error {
	if err := in.lockVersions(ctx, &in.Files.State, options); err != nil {
		return err
	}
	return in.updateLocalCharts(ctx, in.Files.Selected, options)
}

// lockVersions rewrites the lock files of the selected releases, and none unless all of those are found.
func (in *Inspector) lockVersions(ctx context.Context, state *spec.State, options DepsOptions) error {
	selected, inUse := map[*spec.Release]bool{}, map[string]bool{}
	for _, release := range state.Selected {
		selected[release], inUse[release.Chart.LockFile] = true, true
	}
	releases := slices.DeleteFunc(slices.Clone(state.Releases), func(r *spec.Release) bool { return !inUse[r.Chart.LockFile] })
	pins := make([]*charts.Pin, len(releases))
	errs := fetchEach(releases, options.Concurrency, func(i int, release *spec.Release) error {
		ref := release.Chart
		ref.SkipRefresh = options.SkipRefresh
		pin, covered, err := in.Charts.Pin(ctx, ref, !selected[release])
		if covered {
			pins[i] = &pin
		}
		if err != nil && !selected[release] {
			in.Log.With("release", release.String()).Warn(fmt.Sprintf("It is left out of the lock file: %v.", err))
			return nil
		}
		return ofRelease(release, err)
	})
	if err := errors.Join(append(errs, context.Cause(ctx))...); err != nil {
		return err
	}
	byFile := map[string][]charts.Pin{}
	for i, pin := range pins {
		if path := releases[i].Chart.LockFile; pin != nil {
			byFile[path] = append(byFile[path], *pin)
		}
	}
	return in.writeLocks(byFile)
}

func (in *Inspector) writeLocks(byFile map[string][]charts.Pin) error {
	if len(byFile) == 0 {
		in.Log.Info("No chart comes from a declared repository, so there is nothing to lock.")
	}
	for _, path := range slices.Sorted(maps.Keys(byFile)) {
		changed, err := charts.WriteLock(path, byFile[path])
		if err != nil {
			return err
		}
		if changed {
			in.Log.Info(fmt.Sprintf("Wrote %s.", path))
		} else {
			in.Log.Info(path + " is up to date.")
		}
	}
	return nil
}

// updateLocalCharts takes one chart at a time, as one may be another's file:// dependency.
func (in *Inspector) updateLocalCharts(ctx context.Context, releases []*spec.Release, options DepsOptions) error {
	var errs []error
	done := map[string]bool{}
	for _, release := range releases {
		ref := release.Chart
		if done[ref.Path] {
			continue
		}
		done[ref.Path], ref.SkipRefresh = true, options.SkipRefresh
		updated, err := in.Charts.UpdateDependencies(ctx, ref)
		if updated {
			in.Log.Info(fmt.Sprintf("Updated the dependencies of %s.", ref.Path))
		}
		errs = append(errs, ofRelease(release, err))
	}
	return errors.Join(errs...)
}
