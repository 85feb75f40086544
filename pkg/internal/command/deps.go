package command

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"

	"github.com/spf13/cobra"

	"github.com/helmright/helmright/pkg/internal/source/charts"
	"github.com/helmright/helmright/pkg/internal/spec"
)

type depsOptions struct {
	concurrency int
	skipRefresh bool
}

func (a *app) depsCommand() *cobra.Command {
	var options depsOptions
	cmd := &cobra.Command{
		Use:   "deps",
		Short: "Lock the newest matching chart versions, and update local charts' dependencies",
		Long: `Writes a lock file beside each state file, which every other command then keeps to.
With a selector, the other releases keep their locked versions.
A local chart gets a new Chart.lock and its dependencies under charts/.`,
		Example: `  # Take every new version that the ranges allow, or just one release's
  helmright deps
  helmright -l name=api deps`,
		Args: cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			state, err := a.load(cmd.Context(), cmd)
			if err != nil {
				return err
			}
			// A file's own skipRefresh does not count, as it would keep the lock from ever moving.
			options.skipRefresh = options.skipRefresh || a.fileRequest.Overrides.SkipRefresh
			return a.withPrepared(cmd.Context(), state, func() error {
				if err := a.lockVersions(cmd.Context(), state, options); err != nil {
					return err
				}
				return a.updateLocalCharts(cmd.Context(), state.Selected, options)
			})
		},
	}
	cmd.Flags().IntVar(&options.concurrency, "concurrency", 0, "most charts to look up at a time; 0 is no limit")
	cmd.Flags().BoolVar(&options.skipRefresh, "skip-repos", false, "choose from the cached indexes of repositories")
	a.addHelmArgsNotice(cmd)
	return cmd
}

// lockVersions rewrites the lock files of the selected releases, and none unless all of those are found.
func (a *app) lockVersions(ctx context.Context, state *spec.State, options depsOptions) error {
	selected, inUse := map[*spec.Release]bool{}, map[string]bool{}
	for _, release := range state.Selected {
		selected[release], inUse[release.Chart.LockFile] = true, true
	}
	releases := slices.DeleteFunc(slices.Clone(state.Releases), func(r *spec.Release) bool { return !inUse[r.Chart.LockFile] })
	pins := make([]*charts.Pin, len(releases))
	errs := fetchEach(releases, options.concurrency, func(i int, release *spec.Release) error {
		ref := release.Chart
		ref.SkipRefresh = options.skipRefresh
		pin, covered, err := a.charts().Pin(ctx, ref, !selected[release])
		if covered {
			pins[i] = &pin
		}
		if err != nil && !selected[release] {
			a.log.With("release", release.String()).Warn(fmt.Sprintf("It is left out of the lock file: %v.", err))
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
	return a.writeLocks(byFile)
}

func (a *app) writeLocks(byFile map[string][]charts.Pin) error {
	if len(byFile) == 0 {
		a.log.Info("No chart comes from a declared repository, so there is nothing to lock.")
	}
	for _, path := range slices.Sorted(maps.Keys(byFile)) {
		changed, err := charts.WriteLock(path, byFile[path])
		if err != nil {
			return err
		}
		if changed {
			a.log.Info(fmt.Sprintf("Wrote %s.", path))
		} else {
			a.log.Info(path + " is up to date.")
		}
	}
	return nil
}

// updateLocalCharts takes one chart at a time, as one may be another's file:// dependency.
func (a *app) updateLocalCharts(ctx context.Context, releases []*spec.Release, options depsOptions) error {
	var errs []error
	done := map[string]bool{}
	for _, release := range releases {
		ref := release.Chart
		if done[ref.Path] {
			continue
		}
		done[ref.Path], ref.SkipRefresh = true, options.skipRefresh
		updated, err := a.charts().UpdateDependencies(ctx, ref)
		if updated {
			a.log.Info(fmt.Sprintf("Updated the dependencies of %s.", ref.Path))
		}
		errs = append(errs, ofRelease(release, err))
	}
	return errors.Join(errs...)
}

func ofRelease(release *spec.Release, err error) error {
	if err == nil {
		return nil
	}
	return fmt.Errorf("%s: release %s: %w", release.Source, release.ID, err)
}
