package inspect

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"os"
	"slices"

	"github.com/helmright/helmright/pkg/internal/atomicfile"
	"github.com/helmright/helmright/pkg/internal/helmfile"
	"github.com/helmright/helmright/pkg/internal/helmfile/textfile"
	"github.com/helmright/helmright/pkg/internal/source/charts"
	"github.com/helmright/helmright/pkg/internal/spec"
)

// versionEdits collects what outdated --write is to change.
type versionEdits struct {
	*Inspector
	// all holds the releases of every environment.
	all    []environmentRelease
	latest map[*spec.Release]string

	literals map[helmfile.Literal]string
	moves    map[*spec.Release]move
}

// writeVersions moves the releases to their newer versions, in the release files and the lock files.
// It changes all of those files or none, and returns the moves that it made.
func (in *Inspector) writeVersions(ctx context.Context, found []outdated, findings map[*spec.Release][]UpgradeFinding,
	options LockOptions,
) (map[*spec.Release]move, error) {
	others := options.LoadOthers(ctx)
	e := versionEdits{
		Inspector: in, all: in.releasesOfAll(others),
		latest: map[*spec.Release]string{}, literals: map[helmfile.Literal]string{}, moves: map[*spec.Release]move{},
	}
	for _, f := range found {
		e.latest[f.release] = f.Latest
		if anyBreaks(findings[f.release]) {
			e.latest[f.release] = f.Current // which also holds back whoever shares its line
		}
	}
	for _, f := range found {
		err := errors.New("that would break it")
		if !anyBreaks(findings[f.release]) {
			err = e.add(f)
		}
		if err != nil {
			in.Log.With("release", f.release.String()).Warn(fmt.Sprintf("%s: not moved to %s, as %v.",
				in.Files.VersionPosition(f.release), f.Latest, err))
		}
	}
	locked := maps.Clone(e.moves)
	maps.DeleteFunc(locked, func(release *spec.Release, _ move) bool { return !hasLockFile(release) })
	locks, err := in.planLocks(ctx, locked, others, options)
	if err == nil {
		err = e.write(locks)
	}
	if err != nil {
		return nil, fmt.Errorf("no version was written: %w", err)
	}
	return e.moves, nil
}

func hasLockFile(release *spec.Release) bool {
	_, err := os.Stat(release.Chart.LockFile)
	return err == nil && charts.IsLockable(release.Chart)
}

// add plans the edits for one release. An error says why it does not get the latest version.
func (e *versionEdits) add(f outdated) error {
	switch f.Pinning {
	case charts.ByTag:
		return errors.New("its version is the tag in `chart`; move that to `version`")
	case charts.ByDigest:
		return errors.New("a digest pins it; change the version and the digest together")
	case charts.ByRange:
		if f.InRange != "" && hasLockFile(f.release) {
			e.moves[f.release] = move{written: f.release.Chart.Version, locked: f.InRange}
		}
		if f.InRange != f.Latest {
			return fmt.Errorf("that is outside its range %q, which is left for you to widen", cmp.Or(f.release.Chart.Version, "*"))
		}
		return nil
	}
	literal, err := e.Files.VersionLiteral(f.release)
	if _, planned := e.literals[literal]; err != nil || planned {
		return err
	}
	sharing := e.sharing(literal)
	for _, other := range sharing {
		if !e.agrees(other, f) {
			return fmt.Errorf("%s shares that line and is not to get this version; select both, or give each a version of its own", other)
		}
	}
	e.literals[literal] = f.Latest
	for _, other := range sharing {
		e.moves[other.Release] = move{written: f.Latest, locked: f.Latest}
	}
	return nil
}

// sharing returns the releases, of every environment, that take their version from literal.
func (e *versionEdits) sharing(literal helmfile.Literal) []environmentRelease {
	return slices.DeleteFunc(slices.Clone(e.all), func(r environmentRelease) bool {
		if r.Chart.Version != literal.Text {
			return true
		}
		own, err := r.files.VersionLiteral(r.Release)
		return err != nil || own != literal
	})
}

// agrees tells whether other is to get the same version as f. A release that this run has not looked up
// gets it if it has the same chart, unless selectors leave it out.
func (e *versionEdits) agrees(other environmentRelease, f outdated) bool {
	if latest, ok := e.latest[other.Release]; ok {
		return latest == f.Latest
	}
	if other.Chart.Name != f.release.Chart.Name {
		return false
	}
	return !e.Files.Narrowed || other.files != e.Files && slices.ContainsFunc(e.Files.Selected, func(selected *spec.Release) bool {
		return selected.Source == other.Source
	})
}

// write replaces each file in one step, and puts the earlier ones back if one fails.
func (e *versionEdits) write(locks map[string][]charts.Pin) (err error) {
	edited, err := e.editedFiles()
	if err != nil {
		return err
	}
	paths := slices.Sorted(maps.Keys(edited))
	before := map[string][]byte{}
	for _, path := range slices.AppendSeq(slices.Clone(paths), maps.Keys(locks)) {
		if before[path], err = os.ReadFile(path); err != nil {
			return err
		}
	}
	for _, path := range paths {
		if err = atomicfile.Replace(path, edited[path]); err != nil {
			return errors.Join(err, restore(before))
		}
	}
	if err = e.writeLocks(locks); err != nil {
		return errors.Join(err, restore(before))
	}
	for _, path := range paths {
		e.Log.Info(fmt.Sprintf("Wrote %s.", textfile.Display(path)))
	}
	return nil
}

// editedFiles returns the new content of each release file.
func (e *versionEdits) editedFiles() (map[string][]byte, error) {
	edited := map[string][]byte{}
	// Going backwards keeps the offsets of the other edits.
	lastFirst := func(a, b helmfile.Literal) int { return cmp.Compare(b.Offset, a.Offset) }
	for _, literal := range slices.SortedFunc(maps.Keys(e.literals), lastFirst) {
		content, ok := edited[literal.Path]
		if !ok {
			var err error
			if content, err = os.ReadFile(literal.Path); err != nil {
				return nil, err
			}
		}
		if !bytes.HasPrefix(content[min(literal.Offset, len(content)):], []byte(literal.Text)) {
			return nil, fmt.Errorf("%s has changed since it was read; run the command again", textfile.Display(literal.Path))
		}
		edited[literal.Path] = slices.Replace(content, literal.Offset, literal.Offset+len(literal.Text), []byte(e.literals[literal])...)
	}
	return edited, nil
}

func restore(contents map[string][]byte) error {
	var errs []error
	for path, content := range contents {
		if now, err := os.ReadFile(path); err != nil || !bytes.Equal(now, content) {
			errs = append(errs, atomicfile.Replace(path, content))
		}
	}
	return errors.Join(errs...)
}
