package inspect

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/mattn/go-runewidth"

	"github.com/helmright/helmright/pkg/internal/source/charts"
	"github.com/helmright/helmright/pkg/internal/spec"
	"github.com/helmright/helmright/pkg/internal/ui"
)

// OutdatedOptions says which versions count as newer, and whether to move to them.
type OutdatedOptions struct {
	LockOptions
	Policy charts.UpdatePolicy
	Write  bool
	// Check tries each newer chart. With Write, a release that it would break is then left where it is.
	Check bool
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
	// Findings lists what the latest version would change or break. It is set by --check.
	Findings []UpgradeFinding `json:"findings,omitempty"`
}

// outdated is a release of this run with its newer version.
type outdated struct {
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
	var findings map[*spec.Release][]UpgradeFinding
	if options.Check && err == nil {
		findings, err = in.checkUpgrades(ctx, found, options.Concurrency)
	}
	var moves map[*spec.Release]move
	if options.Write && err == nil && len(found) > 0 {
		moves, err = in.writeVersions(ctx, found, findings, options.LockOptions)
	}
	rows := make([]OutdatedRelease, len(found))
	for i, f := range found {
		at := in.Files.VersionPosition(f.release)
		rows[i] = OutdatedRelease{
			Name: in.Masker.MaskName(f.release.Name), Namespace: in.Masker.MaskName(f.release.Namespace),
			Context: in.Masker.MaskName(f.release.Context),
			Chart:   in.showSource(f.release.Chart.Name), Current: f.Current, Latest: f.Latest,
			File: in.showSource(at.File), Line: at.Line, Written: moves[f.release].locked, Findings: findings[f.release],
		}
	}
	return rows, err
}

func (in *Inspector) findOutdated(ctx context.Context, options OutdatedOptions) ([]outdated, error) {
	releases := slices.DeleteFunc(slices.Clone(in.Files.Selected), func(release *spec.Release) bool { return !release.Installed })
	found := make([]outdated, len(releases))
	errs := inParallel(releases, options.Concurrency, func(i int, release *spec.Release) error {
		ref := release.Chart
		ref.SkipRefresh = options.SkipRefresh
		newer, err := in.Charts.FindNewer(ctx, ref, options.Policy)
		if newer != nil {
			found[i] = outdated{release, *newer}
		}
		return ofRelease(release, err)
	})
	if err := context.Cause(ctx); err != nil {
		return nil, err
	}
	found = slices.DeleteFunc(found, func(f outdated) bool { return f.release == nil })
	slices.SortStableFunc(found, func(a, b outdated) int {
		return cmp.Or(cmp.Compare(a.release.Namespace, b.release.Namespace), cmp.Compare(a.release.Name, b.release.Name))
	})
	return found, errors.Join(errs...)
}

const upToDate = "Every chart from a repository or registry is up to date."

// PrintOutdated prints the list as a table. To fit 80 columns it leaves out the chart, which the file has at the line shown.
func (in *Inspector) PrintOutdated(releases []OutdatedRelease) {
	if len(releases) == 0 {
		in.Log.Info(upToDate)
		return
	}
	rows := outdatedTable(releases)
	tooWide := func(line string) bool { return runewidth.StringWidth(line) > 80 }
	if slices.ContainsFunc(strings.Split(paddedColumns(cloneRows(rows), "  "), "\n"), tooWide) {
		for i := range rows {
			rows[i] = slices.Delete(rows[i], 1, 2)
		}
	}
	in.Console.Table(rows[0], rows[1:])
	for _, section := range outdatedSections(releases) {
		fmt.Fprintf(in.Out, "\n%s\n", printable(section.Heading))
		for line := range strings.SplitSeq(strings.Join(section.Lines, "\n"), "\n") {
			fmt.Fprintln(in.Out, "  "+printable(line))
		}
	}
}

// PrintOutdatedMarkdown prints the list and its findings as the text of a pull request.
func (in *Inspector) PrintOutdatedMarkdown(releases []OutdatedRelease) {
	if len(releases) == 0 {
		fmt.Fprintln(in.Out, upToDate)
		return
	}
	rows := outdatedTable(releases)
	fmt.Fprint(in.Out, ui.MarkdownList(rows[0], rows[1:], outdatedSections(releases)))
}

func (r OutdatedRelease) id() string {
	return spec.ID{Context: r.Context, Namespace: r.Namespace, Name: r.Name}.String()
}

// outdatedTable has the header as its first row.
func outdatedTable(releases []OutdatedRelease) [][]string {
	rows := [][]string{{"RELEASE", "CHART", "CURRENT", "LATEST", "FILE"}}
	for _, r := range releases {
		chart, _, _ := strings.Cut(path.Base(r.Chart), "@")
		at := spec.Position{File: r.File, Line: r.Line}
		rows = append(rows, []string{r.id(), chart, r.Current, r.Latest, at.String()})
	}
	return rows
}

func outdatedSections(releases []OutdatedRelease) []ui.Section {
	var sections []ui.Section
	for _, r := range releases {
		section := ui.Section{Heading: fmt.Sprintf("%s: %s breaks nothing that can be seen", r.id(), r.Latest)}
		if anyBreaks(r.Findings) {
			section.Heading = fmt.Sprintf("%s: %s would break it", r.id(), r.Latest)
		}
		for _, f := range r.Findings {
			section.Lines = append(section.Lines, f.Rule+": "+f.Message)
		}
		if len(section.Lines) > 0 {
			sections = append(sections, section)
		}
	}
	return sections
}

func cloneRows(rows [][]string) [][]string {
	clone := make([][]string, len(rows))
	for i, row := range rows {
		clone[i] = slices.Clone(row)
	}
	return clone
}
