// Package charts turns a chart reference into the chart's files, wherever they are kept.
package charts

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"sync"

	"helm.sh/helm/v3/pkg/chart"
	"helm.sh/helm/v3/pkg/chart/loader"
)

// Chart is a complete chart in memory. It is shared between releases, so treat it as read-only.
type Chart struct {
	Name       string
	Version    string
	AppVersion string
	// Files holds subcharts too, under charts/.
	Files []File

	parse    sync.Once
	parsed   *chart.Chart
	parseErr error
}

// File is a file of a chart, named by its slash path from the chart's root.
type File struct {
	Name string
	Data []byte
}

// Load returns a Helm chart for one render. Helm rewrites the values, metadata and subcharts
// of a chart that it renders, so those are copies; the files' content is shared.
func (c *Chart) Load() (*chart.Chart, error) {
	parsed, err := c.Parsed()
	if err != nil {
		return nil, err
	}
	return cloneChart(parsed), nil
}

// Parsed returns the Helm chart that all releases share. It must not be changed or rendered.
func (c *Chart) Parsed() (*chart.Chart, error) {
	c.parse.Do(func() { c.parsed, c.parseErr = parseFiles(c.Files) })
	return c.parsed, c.parseErr
}

// IsKustomization reports whether the chart was made from one, and so has had some values built in.
func (c *Chart) IsKustomization() bool {
	return slices.ContainsFunc(c.Files, func(file File) bool { return file.Name == "files/kustomized.yaml" })
}

// newChart wraps a parsed chart once it is known to be one that can be installed whole.
func newChart(parsed *chart.Chart) (*Chart, error) {
	if err := checkComplete(parsed); err != nil {
		return nil, err
	}
	c := &Chart{Name: parsed.Name(), Version: parsed.Metadata.Version, AppVersion: parsed.AppVersion(), Files: filesOf(parsed)}
	c.parse.Do(func() { c.parsed = parsed })
	return c, nil
}

func filesOf(parsed *chart.Chart) []File {
	files := make([]File, len(parsed.Raw))
	for i, f := range parsed.Raw {
		files[i] = File{Name: f.Name, Data: f.Data}
	}
	return files
}

func parseFiles(files []File) (*chart.Chart, error) {
	buffered := make([]*loader.BufferedFile, len(files))
	for i, f := range files {
		buffered[i] = &loader.BufferedFile{Name: f.Name, Data: f.Data}
	}
	return loader.LoadFiles(buffered)
}

// checkComplete refuses what Helm 3 would load and then render wrongly.
func checkComplete(c *chart.Chart) error {
	if v := c.Metadata.APIVersion; v != chart.APIVersionV1 && v != chart.APIVersionV2 {
		return fmt.Errorf("%s has apiVersion %q in its Chart.yaml; only v1 and v2 charts are supported", c.Name(), v)
	}
	var missing []string
	for _, dep := range c.Metadata.Dependencies {
		if !slices.ContainsFunc(c.Dependencies(), func(sub *chart.Chart) bool { return sub.Name() == dep.Name }) {
			missing = append(missing, dep.Name)
		}
	}
	if len(missing) > 0 {
		return fmt.Errorf("%s depends on %s, which its charts/ folder lacks", c.Name(), strings.Join(missing, ", "))
	}
	var errs []error
	for _, sub := range c.Dependencies() {
		errs = append(errs, checkComplete(sub))
	}
	return errors.Join(errs...)
}

func cloneChart(c *chart.Chart) *chart.Chart {
	metadata := *c.Metadata
	metadata.Annotations = maps.Clone(metadata.Annotations)
	metadata.Dependencies = slices.Clone(metadata.Dependencies)
	for i, dep := range metadata.Dependencies {
		copied := *dep
		copied.ImportValues = cloneList(dep.ImportValues)
		metadata.Dependencies[i] = &copied
	}
	clone := &chart.Chart{
		Raw: slices.Clip(c.Raw), Metadata: &metadata, Lock: c.Lock, Templates: slices.Clone(c.Templates),
		Values: CloneValues(c.Values), Schema: c.Schema, Files: slices.Clone(c.Files),
	}
	for _, sub := range subcharts(c) {
		clone.AddDependency(cloneChart(sub))
	}
	return clone
}

// subcharts gives a stable order, where Helm's loader gives that of a map.
func subcharts(c *chart.Chart) []*chart.Chart {
	return slices.SortedFunc(slices.Values(c.Dependencies()), func(a, b *chart.Chart) int {
		return cmp.Or(cmp.Compare(a.Name(), b.Name()), cmp.Compare(b.Metadata.Version, a.Metadata.Version))
	})
}

// CloneValues copies chart values at every depth.
func CloneValues(table map[string]any) map[string]any {
	clone := maps.Clone(table)
	for key, value := range table {
		switch value.(type) {
		case map[string]any, []any:
			clone[key] = cloneValue(value)
		}
	}
	return clone
}

func cloneList(list []any) []any {
	clone := slices.Clone(list)
	for i, value := range list {
		clone[i] = cloneValue(value)
	}
	return clone
}

func cloneValue(value any) any {
	switch v := value.(type) {
	case map[string]any:
		return CloneValues(v)
	case []any:
		return cloneList(v)
	}
	return value
}
