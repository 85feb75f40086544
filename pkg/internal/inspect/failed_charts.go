package inspect

import (
	"context"
	"errors"
	"slices"

	"github.com/helmright/helmright/pkg/internal/spec"
)

// DeselectFailedCharts takes the releases whose charts cannot be had out of the selection, and returns why.
func (in *Inspector) DeselectFailedCharts(ctx context.Context) error {
	releases := in.Files.Selected
	errs := inParallel(releases, defaultParallelism(), func(_ int, release *spec.Release) error {
		if !release.Installed {
			return nil
		}
		_, err := in.Charts.ForRelease(ctx, release)
		return ofRelease(release, err)
	})
	failed := map[*spec.Release]bool{}
	for i, release := range releases {
		failed[release] = errs[i] != nil
	}
	in.Files.Selected = slices.DeleteFunc(slices.Clone(releases), func(release *spec.Release) bool { return failed[release] })
	return errors.Join(errs...)
}
