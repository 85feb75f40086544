package inspect

import (
	"cmp"
	"context"
	"errors"
	"path"
	"slices"
	"strings"

	"github.com/mattn/go-runewidth"

	"github.com/helmright/helmright/pkg/internal/source/charts"
	"github.com/helmright/helmright/pkg/internal/spec"
)

// OutdatedOptions says which versions count as newer, and whether to move to them.
type OutdatedOptions struct {
	LockOptions
	Policy charts.UpdatePolicy
	Write  bool
}

// OutdatedRelease is a release whose chart has a newer version.
type OutdatedRelease struct {
	Name string `json:"name"`
	// Namespace is empty if the release has that of the kubeconfig.
	Namespace string `json:"namespace"`
	Context   string `json:"context,omitempty"`
	// Chart is the chart as the release names it.
	Chart string `json:"chart"`
	// Current is the version in use. For a range it is the locked version, or else the newest in the range.
	Current string `json:"current"`
	// Latest is the newest version within --level. It may lie outside the release's range.
	Latest string `json:"latest"`
	// File and Line say where the version is written, or else the release.
	File string `json:"file"`
	Line int    `json:"line"`
	// Written is the version that --write put into the release file or the lock file, if any.
	Written string `json:"written,omitempty"`
}

// finding is a release of this run with its newer version.
type finding struct {
	release *spec.Release
	charts.Newer
}

// Outdated lists the selected releases whose chart has a newer version. If some repositories fail,
// it writes nothing, and returns what the others gave with the error.
func (in *Inspector) Outdated(ctx context.Context, options OutdatedOptions) ([]OutdatedRelease, error) {
	found, err := in.findOutdated(ctx, options)
	if err != nil && len(found) == 0 {
		return nil, err
	}
	var moves map[*spec.Release]move
	if options.Write && err == nil && len(found) > 0 {
		moves, err = in.writeVersions(ctx, found, options.LockOptions)
	}
	rows := make([]OutdatedRelease, len(found))
	for i, f := range found {
		at := in.Files.VersionPosition(f.release)
		rows[i] = OutdatedRelease{
			Name: in.Masker.MaskName(f.release.Name), Namespace: in.Masker.MaskName(f.release.Namespace),
			Context: in.Masker.MaskName(f.release.Context),
			Chart:   in.showSource(f.release.Chart.Name), Current: f.Current, Latest: f.Latest,
			File: in.showSource(at.File), Line: at.Line, Written: moves[f.release].locked,
		}
	}
	return rows, err
}

func (in *Inspector) findOutdated(ctx context.Context, options OutdatedOptions) ([]finding, error) {
	releases := slices.DeleteFunc(slices.Clone(in.Files.Selected), func(release *spec.Release) bool { return !release.Installed })
	found := make([]finding, len(releases))
	errs := inParallel(releases, options.Concurrency, func(i int, release *spec.Release) error {
		ref := release.Chart
		ref.SkipRefresh = options.SkipRefresh
		newer, err := in.Charts.FindNewer(ctx, ref, options.Policy)
		if newer != nil {
			found[i] = finding{release, *newer}
		}
		return ofRelease(release, err)
	})
	if err := context.Cause(ctx); err != nil {
		return nil, err
	}
	found = slices.DeleteFunc(found, func(f finding) bool { return f.release == nil })
	slices.SortStableFunc(found, func(a, b finding) int {
		return cmp.Or(cmp.Compare(a.release.Namespace, b.release.Namespace), cmp.Compare(a.release.Name, b.release.Name))
	})
	return found, errors.Join(errs...)
}

// PrintOutdated prints the list as a table. To fit 80 columns it leaves out the chart, which the file has at the line shown.
func (in *Inspector) PrintOutdated(releases []OutdatedRelease) {
	if len(releases) == 0 {
		in.Log.Info("Every chart from a repository or registry is up to date.")
		return
	}
	rows := [][]string{{"RELEASE", "CHART", "CURRENT", "LATEST", "FILE"}}
	for _, r := range releases {
		chart, _, _ := strings.Cut(path.Base(r.Chart), "@")
		id := spec.ID{Context: r.Context, Namespace: r.Namespace, Name: r.Name}
		at := spec.Position{File: r.File, Line: r.Line}
		rows = append(rows, []string{id.String(), chart, r.Current, r.Latest, at.String()})
	}
	tooWide := func(line string) bool { return runewidth.StringWidth(line) > 80 }
	if slices.ContainsFunc(strings.Split(paddedColumns(cloneRows(rows), "  "), "\n"), tooWide) {
		for i := range rows {
			rows[i] = slices.Delete(rows[i], 1, 2)
		}
	}
	in.Console.Table(rows[0], rows[1:])
}

func cloneRows(rows [][]string) [][]string {
	clone := make([][]string, len(rows))
	for i, row := range rows {
		clone[i] = slices.Clone(row)
	}
	return clone
}
