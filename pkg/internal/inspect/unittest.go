package inspect

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync/atomic"

	"github.com/helmright/helmright/pkg/internal/helm/render"
	"github.com/helmright/helmright/pkg/internal/helmfile/values"
	"github.com/helmright/helmright/pkg/internal/source/charts"
	"github.com/helmright/helmright/pkg/internal/spec"
)

// UnitTestOptions says how UnitTest calls the plugin.
type UnitTestOptions struct {
	// PluginArgs go to the plugin as they are.
	PluginArgs  []string
	FailFast    bool
	Concurrency int
}

// UnitTest runs the helm-unittest plugin for each release that has `unitTests`.
func (in *Inspector) UnitTest(ctx context.Context, options UnitTestOptions) error {
	releases, err := in.installed()
	if err != nil {
		return err
	}
	releases = slices.DeleteFunc(releases, func(release *spec.Release) bool { return len(in.Files.UnitTests(release)) == 0 })
	if len(releases) == 0 {
		in.Log.Warn("No selected release has `unitTests`, so nothing was tested.")
		return nil
	}
	plugin, err := in.Charts.FindPlugin("unittest")
	if err != nil {
		return err
	}
	if options.FailFast {
		options.PluginArgs = append(slices.Clip(options.PluginArgs), "--failfast")
	}
	requestFor := in.offlineRequests()
	var failed atomic.Bool
	// Releases may share a chart, whose snapshots the plugin writes, so by default they take turns.
	outputs, err := forEachRelease(ctx, releases, max(options.Concurrency, 1), func(release *spec.Release) (output string, err error) {
		if options.FailFast && failed.Load() {
			return "", nil
		}
		request, err := requestFor(ctx, release)
		if err == nil {
			output, err = in.runUnitTests(ctx, plugin, release, request, options.PluginArgs)
		}
		failed.CompareAndSwap(false, err != nil)
		return output, err
	})
	for i, output := range outputs {
		if output != "" {
			fmt.Fprintf(in.Out, "==> Testing %s\n%s\n", printable(releases[i].String()), in.Masker.Mask(strings.TrimRight(output, "\n")))
		}
	}
	return err
}

func (in *Inspector) runUnitTests(
	ctx context.Context, plugin *charts.Plugin, release *spec.Release, request render.Request, extra []string,
) (string, error) {
	suites, err := suiteFlags(in.Files.UnitTests(release))
	if err != nil {
		return "", err
	}
	// Only this user can enter the folder. The values may hold secrets.
	scratch, err := os.MkdirTemp("", "helmright-unittest-")
	if err != nil {
		return "", err
	}
	defer func() { _ = os.RemoveAll(scratch) }()
	valuesFile := filepath.Join(scratch, "values.yaml")
	text, marshalErr := values.Marshal(request.Inputs.Values)
	chartDir, chartErr := folderToTest(request.Chart, release.Chart.Path, scratch)
	if err := errors.Join(marshalErr, chartErr, os.WriteFile(valuesFile, []byte(text), 0o600)); err != nil {
		return "", err
	}
	args := slices.Concat([]string{chartDir, "--values", valuesFile}, suites, extra)
	output, err := plugin.Command(ctx, request.ID.Namespace, args...).CombinedOutput()
	if err != nil {
		err = fmt.Errorf("its unit tests failed: %w", err)
	}
	return string(output), err
}

// suiteFlags spells `unitTests` for the plugin. A folder stands for its *_test.yaml files.
func suiteFlags(paths []string) ([]string, error) {
	var flags []string
	for _, path := range paths {
		if !filepath.IsLocal(path) {
			return nil, fmt.Errorf("unitTests has %q; give a relative path within the chart", path)
		}
		if ending := strings.ToLower(filepath.Ext(path)); !strings.ContainsAny(path, "*?[") && ending != ".yaml" && ending != ".yml" {
			path = strings.TrimRight(path, "/") + "/*_test.yaml"
		}
		flags = append(flags, "--file", path)
	}
	return flags, nil
}

// folderToTest is a local chart's own folder if that is complete, so that the plugin can keep its snapshots there.
// Otherwise it is a copy in scratch that has the fetched subcharts, and the tests that .helmignore hides.
func folderToTest(chart *charts.Chart, local, scratch string) (string, error) {
	info, err := os.Stat(local)
	isFolder := err == nil && info.IsDir()
	if isFolder && !slices.ContainsFunc(chart.Files, func(file charts.File) bool { return !exists(filepath.Join(local, file.Name)) }) {
		return local, nil
	}
	dir := filepath.Join(scratch, "chart")
	if err := chart.Unpack(dir); err != nil || !isFolder {
		return dir, err
	}
	return dir, fs.WalkDir(os.DirFS(local), ".", func(name string, entry fs.DirEntry, err error) error {
		switch {
		case err != nil:
			return err
		case entry.IsDir() && (name == "charts" || name == ".git"):
			return fs.SkipDir
		case !entry.Type().IsRegular() || exists(filepath.Join(dir, name)):
			return nil
		}
		content, err := os.ReadFile(filepath.Join(local, name))
		return errors.Join(err, writeOutputFile(filepath.Join(dir, name), content, 0o644))
	})
}

func exists(path string) bool {
	_, err := os.Stat(path)
	return err == nil
}
