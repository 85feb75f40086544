package command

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
	"github.com/spf13/cobra"

	"github.com/helmright/helmright/pkg/internal/source/charts"
	"github.com/helmright/helmright/pkg/internal/source/download"
	"github.com/helmright/helmright/pkg/internal/spec"
)

// defaultFetchLayout is helmfile's, which scripts rely on.
const defaultFetchLayout = `{{ .OutputDir }}/{{ .Release.Namespace }}/{{ .Release.KubeContext }}/{{ .Release.Name }}/{{ .ChartName }}/{{ or .Release.Version "latest" }}`

type fetchOptions struct {
	concurrency int
	outputDir   string
	layout      string
	writeOutput bool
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

func (a *app) fetchCommand() *cobra.Command {
	var options fetchOptions
	cmd := &cobra.Command{
		Use:   "fetch",
		Short: "Download the charts of the selected releases, with their dependencies",
		Example: `  # Fill the cache, for a later run with --skip-refresh
  helmright fetch

  # Also unpack each chart
  helmright fetch --output-dir vendor`,
		Args: cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			layout, err := template.New("--output-dir-template").Funcs(sprig.TxtFuncMap()).Option("missingkey=error").Parse(options.layout)
			if err != nil {
				return err
			}
			if options.outputDir == "" && cmd.Flags().Changed("output-dir-template") {
				options.outputDir = "."
			}
			state, err := a.load(cmd.Context(), cmd)
			if err != nil {
				return err
			}
			if options.writeOutput && (options.outputDir == "" || len(state.Files) != 1 || state.Files[0].Skipped) {
				return errors.New("--write-output needs --output-dir, and a single release file that includes no other helmfiles")
			}
			return a.withPrepared(cmd.Context(), state, func() error { return a.fetchCharts(cmd.Context(), state, options, layout) })
		},
	}
	flags := cmd.Flags()
	flags.IntVar(&options.concurrency, "concurrency", 0, "most charts to fetch at a time; 0 is no limit")
	flags.StringVar(&options.outputDir, "output-dir", "", "folder to unpack the charts into; without it they are only cached")
	flags.StringVar(&options.layout, "output-dir-template", defaultFetchLayout, "each chart's folder, from .OutputDir, .ChartName, .Release and .Environment.Name")
	flags.BoolVar(&options.writeOutput, "write-output", false, "print a release file that uses the unpacked charts, to be saved beside the original")
	a.addShowSecrets(cmd)
	return cmd
}

func (a *app) fetchCharts(ctx context.Context, state *spec.State, options fetchOptions, layout *template.Template) error {
	releases := slices.DeleteFunc(slices.Clone(state.Selected), func(r *spec.Release) bool { return !r.Installed })
	fetched := make([]*charts.Chart, len(releases))
	errs := fetchEach(releases, options.concurrency, func(i int, release *spec.Release) (err error) {
		fetched[i], err = a.charts().ForRelease(ctx, release)
		return ofRelease(release, err)
	})
	if err := errors.Join(errs...); err != nil {
		return err
	}
	folders := map[*spec.Release]string{}
	header, rows := []string{"RELEASE", "CHART", "VERSION"}, make([][]string, len(releases))
	if options.outputDir != "" {
		header = append(header, "FOLDER")
	}
	for i, release := range releases {
		rows[i] = []string{release.String(), download.Redact(release.Chart.Name), fetched[i].Version}
		if options.outputDir == "" {
			continue
		}
		place := fetchPlace{OutputDir: options.outputDir}
		place.Environment.Name = state.Environment
		dir, err := a.chartFolder(release, fetched[i], place, layout)
		if err == nil {
			err = fetched[i].Unpack(dir)
		}
		if err != nil {
			return ofRelease(release, err)
		}
		rows[i], folders[release] = append(rows[i], dir), dir
	}
	if options.writeOutput {
		if err := a.useLockedVersions(a.loaded.Matched); err != nil {
			return err
		}
		return a.printFetchedState(ctx, folders)
	}
	a.console.Table(header, rows)
	return nil
}

func (a *app) chartFolder(release *spec.Release, chart *charts.Chart, place fetchPlace, layout *template.Template) (string, error) {
	ref := release.Chart
	version, err := a.charts().LockedVersion(ref)
	if err != nil {
		return "", err
	}
	place.Release.Name, place.Release.Namespace, place.Release.KubeContext = release.Name, release.Namespace, release.Context
	place.Release.Chart, place.Release.Version, place.Release.Labels = download.Redact(ref.Name), version, release.Labels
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
