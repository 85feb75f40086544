package inspect

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"

	"github.com/helmright/helmright/pkg/internal/helmfile"
	"github.com/helmright/helmright/pkg/internal/helmfile/textfile"
	"github.com/helmright/helmright/pkg/internal/source/charts"
	"github.com/helmright/helmright/pkg/internal/spec"
)

// LockOptions says how chart versions are looked up and locked.
type LockOptions struct {
	Concurrency int
	// SkipRefresh chooses from cached indexes. A file's own skipRefresh does not count, as it would keep the lock from ever moving.
	SkipRefresh bool
	// LoadOthers loads the other environments, which share the release files and their lock files.
	LoadOthers func(context.Context) helmfile.OtherEnvironments
}

// move is a new version for a release. The zero value asks for the newest in its present range.
type move struct {
	// written is the release's version or range, as it will stand in its file.
	written string
	// locked is the version or range to lock the newest of.
	locked string
}

// environmentRelease is a release with the load that it is part of.
type environmentRelease struct {
	*spec.Release
	files *helmfile.Result
}

func (in *Inspector) releasesOfAll(others helmfile.OtherEnvironments) []environmentRelease {
	var all []environmentRelease
	for _, files := range slices.Concat([]*helmfile.Result{in.Files}, others.Loaded) {
		for _, release := range files.Releases {
			all = append(all, environmentRelease{release, files})
		}
	}
	return all
}

func (r environmentRelease) String() string {
	if r.files.Environment == helmfile.DefaultEnvironment {
		return "release " + r.ID.String()
	}
	return fmt.Sprintf("release %s of %s", r.ID, r.files.Environment)
}

// planLocks returns the entries of each lock file that a moving release uses. All other releases, of every environment,
// keep the version that they get now: the locked one, or else the newest.
func (in *Inspector) planLocks(
	ctx context.Context, moves map[*spec.Release]move, others helmfile.OtherEnvironments, options LockOptions,
) (map[string][]charts.Pin, error) {
	inUse := map[string]bool{}
	for release := range moves {
		inUse[release.Chart.LockFile] = true
	}
	releases := slices.DeleteFunc(in.releasesOfAll(others), func(r environmentRelease) bool {
		return !inUse[r.Chart.LockFile] || !charts.IsLockable(r.Chart)
	})
	uses := make([]charts.LockUse, len(releases))
	errs := inParallel(releases, options.Concurrency, func(i int, r environmentRelease) (err error) {
		m, moving := moves[r.Release]
		implied := others.DefaultIsImplied && r.files.Environment == helmfile.DefaultEnvironment
		use := charts.LockUse{
			Release: r.String(), Ref: r.Chart, Moves: moving, MayFollow: !moving && (r.files == in.Files || implied || !r.Enabled),
		}
		ref := r.Chart
		use.Ref.Version = cmp.Or(m.written, ref.Version)
		ref.Version = cmp.Or(m.locked, ref.Version)
		ref.SkipRefresh = options.SkipRefresh
		use.Pin, _, err = in.Charts.Pin(ctx, ref, !moving)
		uses[i] = use
		return err
	})
	byFile := map[string][]charts.LockUse{}
	keepOld := len(others.Unknown) > 0
	failures := []error{context.Cause(ctx)}
	for i, r := range releases {
		switch {
		case errs[i] == nil:
			byFile[r.Chart.LockFile] = append(byFile[r.Chart.LockFile], uses[i])
		case uses[i].Moves:
			failures = append(failures, ofRelease(r.Release, errs[i]))
		default:
			keepOld = keepOld || r.files != in.Files
			in.Log.Warn(fmt.Sprintf("The lock file leaves out %s: %v.", r, errs[i]))
		}
	}
	if err := errors.Join(failures...); err != nil || len(byFile) == 0 {
		return nil, err
	}
	for _, reason := range others.Unknown {
		in.Log.Warn(fmt.Sprintf("No entry is dropped from the lock file, as %v.", reason))
	}
	return in.arrangeLocks(byFile, keepOld)
}

func (in *Inspector) arrangeLocks(byFile map[string][]charts.LockUse, keepOld bool) (map[string][]charts.Pin, error) {
	locks := map[string][]charts.Pin{}
	for _, path := range slices.Sorted(maps.Keys(byFile)) {
		var err error
		if locks[path], err = in.Charts.ArrangeLock(path, byFile[path], keepOld); err != nil {
			return nil, err
		}
	}
	return locks, nil
}

func (in *Inspector) writeLocks(locks map[string][]charts.Pin) error {
	for _, path := range slices.Sorted(maps.Keys(locks)) {
		changed, err := charts.WriteLock(path, locks[path])
		if err != nil {
			return err
		}
		if changed {
			in.Log.Info(fmt.Sprintf("Wrote %s.", textfile.Display(path)))
		} else {
			in.Log.Info(textfile.Display(path) + " is up to date.")
		}
	}
	return nil
}
