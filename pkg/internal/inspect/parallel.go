package inspect

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"runtime"

	"golang.org/x/sync/errgroup"

	"github.com/helmright/helmright/pkg/internal/spec"
)

// forEachRelease does work for the releases side by side. It returns the results in order, or every error.
func forEachRelease[T any](ctx context.Context, releases []*spec.Release, limit int, work func(*spec.Release) (T, error)) ([]T, error) {
	if limit <= 0 {
		// Some of the work is waiting for charts and secrets.
		limit = 4 * runtime.GOMAXPROCS(0)
	}
	results, errs := make([]T, len(releases)), make([]error, len(releases))
	var group errgroup.Group
	group.SetLimit(limit)
	for i, release := range releases {
		group.Go(func() (err error) {
			if err := context.Cause(ctx); err != nil {
				return err
			}
			if results[i], err = work(release); err != nil {
				errs[i] = fmt.Errorf("release %s: %w", release.ID, err)
			}
			return nil
		})
	}
	if err := cmp.Or(group.Wait(), context.Cause(ctx)); err != nil {
		return nil, err
	}
	return results, errors.Join(errs...)
}

// fetchEach calls work for each item, at most limit at a time if that is positive, and returns the errors in order.
func fetchEach[T any](items []T, limit int, work func(i int, item T) error) []error {
	var group errgroup.Group
	if limit > 0 {
		group.SetLimit(limit)
	}
	errs := make([]error, len(items))
	for i, item := range items {
		group.Go(func() error {
			errs[i] = work(i, item)
			return nil
		})
	}
	_ = group.Wait()
	return errs
}
