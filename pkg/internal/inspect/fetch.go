package inspect

import (
	"context"
	"errors"
	"fmt"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"text/template"

	"github.com/Masterminds/sprig/v3"

	"github.com/helmright/helmright/pkg/internal/source/charts"
	"github.com/helmright/helmright/pkg/internal/source/download"
	"github.com/helmright/helmright/pkg/internal/spec"
)

// DefaultFetchLayout is helmfile's, which scripts rely on.
const DefaultFetchLayout = `{{ .OutputDir }}/{{ .Release.Namespace }}/{{ .Release.KubeContext }}/` +
	`{{ .Release.Name }}/{{ .ChartName }}/{{ or .Release.Version "latest" }}`

// FetchOptions says where Fetch puts the charts.
type FetchOptions struct {
	Concurrency int
	// OutputDir is where charts are unpacked. If it is empty, they are only cached.
	OutputDir string
	// Layout names each chart's folder. It comes from ParseFetchLayout.
	Layout *template.Template
	// WriteOutput prints a release file that uses the unpacked charts.
	WriteOutput bool
}

// ParseFetchLayout parses the template of a chart's folder.
func ParseFetchLayout(text string) (*template.Template, error) {
	return template.New("--output-dir-template").Funcs(sprig.TxtFuncMap()).Option("missingkey=error").Parse(text)
}

// fetchPlace is what --output-dir-template sees.
type fetchPlace struct {
	OutputDir string
	ChartName string
	Release   struct {
		Name, Namespace, KubeContext, Chart, Version string
		Labels                                       map[string]string
	}
	Environment struct{ Name string }
}

// Fetch downloads the charts of the selected releases.
func (in *Inspector) Fetch(ctx context.Context, options FetchOptions) error {
	releases := slices.DeleteFunc(slices.Clone(in.Files.Selected), func(r *spec.Release) bool { return !r.Installed })
	fetched := make([]*charts.Chart, len(releases))
	errs := inParallel(releases, options.Concurrency, func(i int, release *spec.Release) (err error) {
		fetched[i], err = in.Charts.ForRelease(ctx, release)
		return ofRelease(release, err)
	})
	if err := errors.Join(errs...); err != nil {
		return err
	}
	folders := map[*spec.Release]string{}
	header := []string{"RELEASE", "CHART", "VERSION"}
	rows := make([][]string, len(releases))
	if options.OutputDir != "" {
		header = append(header, "FOLDER")
	}
	for i, release := range releases {
		rows[i] = []string{release.String(), download.Redact(release.Chart.Name), fetched[i].Version}
		if options.OutputDir == "" {
			continue
		}
		place := fetchPlace{OutputDir: options.OutputDir}
		place.Environment.Name = in.Files.Environment
		dir, err := in.chartFolder(release, fetched[i], place, options.Layout)
		if err == nil {
			err = fetched[i].Unpack(dir)
		}
		if err != nil {
			return ofRelease(release, err)
		}
		rows[i] = append(rows[i], dir)
		folders[release] = dir
	}
	if options.WriteOutput {
		if err := in.useLockedVersions(in.Files.Matched); err != nil {
			return err
		}
		return in.printFetchedReleaseFile(ctx, folders)
	}
	in.Console.Table(header, rows)
	return nil
}

func (in *Inspector) chartFolder(release *spec.Release, chart *charts.Chart, place fetchPlace, layout *template.Template) (string, error) {
	ref := release.Chart
	version, err := in.Charts.LockedVersion(ref)
	if err != nil {
		return "", err
	}
	place.Release.Name = release.Name
	place.Release.Namespace = release.Namespace
	place.Release.KubeContext = release.Context
	place.Release.Chart = download.Redact(ref.Name)
	place.Release.Version = version
	place.Release.Labels = release.Labels
	place.ChartName = chart.Name
	if ref.Path == "" && !strings.Contains(ref.Name, ":") {
		place.ChartName = path.Clean("/" + ref.Name)[1:]
	}
	var dir strings.Builder
	if err := layout.Execute(&dir, place); err != nil {
		return "", fmt.Errorf("cannot name the chart's folder: %w", err)
	}
	if ref.Path != "" {
		return filepath.Clean(dir.String()), nil
	}
	// `helm pull --untar` adds a folder.
	return filepath.Join(dir.String(), chart.Name), nil
}
