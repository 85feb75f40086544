package inspect

import (
	"context"
	"errors"
	"fmt"
	"runtime"

	"golang.org/x/sync/errgroup"

	"github.com/helmright/helmright/pkg/internal/spec"
	"github.com/helmright/helmright/pkg/internal/tracing"
)

// defaultParallelism is more than the CPUs, as some of the work is waiting for charts and secrets.
func defaultParallelism() int { return 4 * runtime.GOMAXPROCS(0) }

// forEachRelease does work for the releases in parallel. It returns the results in order, or every error.
func forEachRelease[T any](ctx context.Context, releases []*spec.Release, limit int, work func(*spec.Release) (T, error)) ([]T, error) {
	if limit <= 0 {
		limit = defaultParallelism()
	}
	results := make([]T, len(releases))
	errs := inParallel(releases, limit, func(i int, release *spec.Release) (err error) {
		if ctx.Err() != nil {
			return nil
		}
		_, span := tracing.Start(ctx, "release", release.String())
		results[i], err = work(release)
		span.End(err)
		if err != nil {
			return fmt.Errorf("release %s: %w", release.ID, err)
		}
		return nil
	})
	if err := context.Cause(ctx); err != nil {
		return nil, err
	}
	return results, errors.Join(errs...)
}

// inParallel calls work for each item, at most limit at a time if that is positive, and returns the errors in order.
func inParallel[T any](items []T, limit int, work func(i int, item T) error) []error {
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
	_ = group.Wait() // the errors are in errs
	return errs
}
